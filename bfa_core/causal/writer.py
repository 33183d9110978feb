"""Write a DAG as text that dagitty reads."""

import re
from decimal import Decimal
from urllib.parse import quote

from bfa_core.causal.graph import Graph

_CONTROL = r"\x00-\x1f\x7f"
_RESERVED = ("graph", "node")


def write_text(dag: Graph) -> str:
    aliases = _aliases(dag.nodes)
    written = {name: _name(aliases.get(name, name)) for name in dag.nodes}
    positions = dict(dag.positions)
    lines = []
    for name in dag.nodes:
        marks = {
            "exposure": name == dag.exposure,
            "outcome": name == dag.outcome,
            "latent": name in dag.latent,
            "adjusted": name in dag.adjusted,
        }
        attributes = [mark for mark, applies in marks.items() if applies]
        if name in positions:
            # dagitty misreads exponents.
            x, y = (Decimal(repr(value)) for value in positions[name])
            attributes.append(f'pos="{x:f},{y:f}"')
        if name in aliases:
            encoded = re.sub(rf'[{_CONTROL}%"\\]', lambda match: quote(match.group()), name)
            attributes.append(f'column="{encoded}"')
        lines.append(written[name] + (f" [{','.join(attributes)}]" if attributes else ""))
    lines += [f"{written[cause]} -> {written[effect]}" for cause, effect in dag.arrows]
    lines += [f"{written[a]} <-> {written[b]}" for a, b in dag.confounded]
    return "\n".join(["dag {", *lines, "}"])


def _aliases(names: tuple[str, ...]) -> dict[str, str]:
    """Stand-ins for names that dagitty refuses even in quotes. A `column` attribute holds the real one."""
    aliases: dict[str, str] = {}
    for name in names:
        alias = re.sub(rf"[{_CONTROL}]+", " ", name)
        if alias != name or name in _RESERVED:
            while alias in names or alias in aliases.values():
                alias += "_"
            aliases[name] = alias
    return aliases


def _name(name: str) -> str:
    if re.fullmatch(r"[0-9a-zA-Z_.]+", name):
        return name
    escaped = name.replace('"', '\\"')
    # dagitty has no escape for a backslash. A continued line keeps a final one off the closing quote.
    return f'"{escaped}\\\n"' if name.endswith("\\") else f'"{escaped}"'
