"""Read dagitty text. Groups are kept on a stack, so no depth of braces can exhaust Python's."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product
from typing import Any
from urllib.parse import unquote

from bfa_core.causal import wording
from bfa_core.causal.cycles import first_cycle
from bfa_core.causal.limits import MAX_NODES
from bfa_core.causal.tokens import Token, error_at, tokenize
from bfa_core.errors import InputError
from bfa_core.wording import quoted, quoted_list

_SPELLINGS = {
    "exposure": ("exposure", "e", "source"),
    "outcome": ("outcome", "o", "target"),
    "latent": ("latent", "l", "unobserved", "u"),
    "adjusted": ("adjusted", "a"),
    "selected": ("selected", "s"),
}
_MARKS = {spelling: mark for mark, spellings in _SPELLINGS.items() for spelling in spellings}
_OTHER_GRAPHS = ("pdag", "mag", "pag")
_GRAPHS = ("dag", "digraph", "graph", *_OTHER_GRAPHS)


def read_fields(text: str, known: Iterable[str] | None) -> dict[str, Any]:
    """The fields of the Dag that the text describes."""
    parser = _Parser(text)
    parser.read_graph()
    return parser.fields(known)


@dataclass
class _Group:
    """An open pair of braces, and the chain of arrows that is being read inside it."""

    opening: Token | None
    members: dict[str, None] = field(default_factory=dict)
    previous: tuple[str, ...] | None = None
    arrow: Token | None = None


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = tokenize(text)
        self.cursor = 0
        # Each of these keeps the token of the first mention, for messages.
        self.nodes: dict[str, Token] = {}
        self.arrows: dict[tuple[str, str], Token] = {}
        self.marked: dict[str, dict[str, Token]] = {mark: {} for mark in _SPELLINGS}
        self.confounded: dict[tuple[str, str], None] = {}
        self.positions: dict[str, tuple[float, float]] = {}
        self.columns: dict[str, str] = {}
        self.notices: dict[str, None] = {}

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[min(self.cursor + ahead, len(self.tokens) - 1)]

    def take(self) -> Token:
        token = self.peek()
        self.cursor += 1
        return token

    def error(self, token: Token, message: str) -> InputError:
        return error_at(self.text, token.offset, message)

    def read_header(self) -> Token | None:
        """Pass over `dag {`, if the text starts so, and return its brace."""
        start = int(self.peek().value.lower() == "strict")
        kind = self.peek(start)
        brace = start + (2 if self.peek(start + 1).is_name else 1)
        if kind.kind != "word" or kind.value.lower() not in _GRAPHS or self.peek(brace).kind != "{":
            return None
        if kind.value.lower() in _OTHER_GRAPHS:
            raise self.error(
                kind,
                f"A {quoted(kind.value)} stands for many possible DAGs. "
                "Give every arrow a direction and start the text with “dag”.",
            )
        self.cursor = brace
        return self.take()

    def read_graph(self) -> None:
        groups = [_Group(self.read_header())]
        while True:
            token, group = self.take(), groups[-1]
            if token.is_name:
                self.read_statement(token, group)
            elif token.kind == "{":
                groups.append(_Group(token))
            elif group.arrow:
                raise self.error(group.arrow, "This arrow needs a variable after it.")
            elif token.kind == "arrow":
                if group.previous is None:
                    raise self.error(token, "This arrow needs a variable before it.")
                group.arrow = token
            elif token.kind == "}" and len(groups) > 1:
                groups.pop()
                self.extend_chain(groups[-1], tuple(group.members))
            elif token.kind == "," and len(groups) > 1:
                group.previous = None
            elif token.kind == "}" and group.opening:
                if self.peek().kind != "end":
                    raise self.error(self.peek(), "The DAG has ended here. Move this inside its braces.")
                return
            elif token.kind == "end":
                if group.opening:
                    raise self.error(group.opening, "This “{” is never closed. Add a “}”.")
                return
            else:
                raise self.error(token, _MISPLACED[token.kind])

    def read_statement(self, name: Token, group: _Group) -> None:
        if group.arrow is None and self.peek().kind == "=":
            self.read_value()
            group.previous = None
        elif (
            group.arrow is None
            and name.kind == "word"
            and name.value == "graph"
            and self.peek().kind == "["
            and self.peek(2).kind == "="
        ):
            self.read_attributes()
            group.previous = None
        else:
            self.add_node(name)
            if group.arrow is None:
                for key, value in self.read_attributes():
                    self.apply(name.value, key, value)
            self.extend_chain(group, (name.value,))

    def add_node(self, name: Token) -> None:
        if not name.value:
            raise self.error(name, wording.EMPTY_NAME)
        self.nodes.setdefault(name.value, name)
        if len(self.nodes) > MAX_NODES:
            raise self.error(name, wording.TOO_MANY_NODES)

    def extend_chain(self, group: _Group, names: tuple[str, ...]) -> None:
        if arrow := group.arrow:
            for left, right in product(group.previous or (), names):
                if arrow.value != "<->":
                    self.arrows.setdefault((left, right) if arrow.value == "->" else (right, left), arrow)
                elif left == right:
                    raise self.error(arrow, wording.self_confounding_message(left))
                else:
                    self.confounded[left, right] = None
            for key, _ in self.read_attributes():
                if mark := _MARKS.get(key.value):
                    notice = f"[{mark}] after an arrow marks nothing. Give the variable a line of its own."
                    self.notices[notice] = None
        group.members |= dict.fromkeys(names)
        group.previous, group.arrow = names, None

    def read_value(self) -> Token:
        equals = self.take()
        if not self.peek().is_name:
            raise self.error(equals, "This “=” needs a value after it.")
        return self.take()

    def read_attributes(self) -> list[tuple[Token, Token | None]]:
        attributes = []
        while self.peek().kind == "[":
            opening = self.take()
            while (token := self.take()).kind != "]":
                if token.is_name:
                    attributes.append((token, self.read_value() if self.peek().kind == "=" else None))
                elif token.kind != ",":
                    raise self.error(opening, "This “[” is never closed. Add a “]”.")
        return attributes

    def apply(self, name: str, key: Token, value: Token | None) -> None:
        if mark := _MARKS.get(key.value.lower() if len(key.value) > 1 else key.value):
            self.marked[mark].setdefault(name, key)
        elif key.value == "pos":
            self.positions[name] = self.position(value or key)
        elif value is None:
            hint = wording.did_you_mean(key.value, _SPELLINGS)
            self.notices[f"The mark {quoted(key.value)} on {quoted(name)} was ignored.{hint}"] = None
        elif key.value == "column" and value.value:
            self.columns[name] = unquote(value.value)

    def position(self, token: Token) -> tuple[float, float]:
        try:
            x, y = map(float, token.value.rstrip("!").split(","))
        except ValueError:
            x = y = math.nan
        if not (math.isfinite(x) and math.isfinite(y)):
            raise self.error(token, 'A position is two numbers in quotes, as in pos="0.5,1".')
        return x, y

    def only(self, role: str) -> str | None:
        names = list(self.marked[role])
        if len(names) > 1:
            self.notices[f"{quoted_list(names)} are each marked as the {role}. Choose one at a time."] = None
        return names[0] if len(names) == 1 else None

    def real_names(self) -> dict[str, str]:
        real: dict[str, str] = {}
        for name, token in self.nodes.items():
            column = self.columns.get(name, name)
            if column in real.values():
                raise self.error(token, f"Two variables stand for the column {quoted(column)}. Keep one.")
            real[name] = column
        return real

    def check_columns(self, real: dict[str, str], known: Iterable[str]) -> None:
        columns = dict.fromkeys(map(str, known))
        for name, token in self.nodes.items():
            # A name with spaces that lacks its quotes falls apart into words, which may be columns too.
            spaced = [
                one for one in columns if " " in one.strip() and self.text.startswith(one, token.offset)
            ]
            advice = spaced and f'A name with spaces goes in double quotes: "{max(spaced, key=len)}".'
            if real[name] in columns or name in self.marked["latent"]:
                if advice:
                    self.notices[f"{quoted(name)} was read as a variable by itself. {advice}"] = None
            else:
                hint = f" {advice}" if advice else wording.did_you_mean(real[name], columns)
                raise self.error(
                    token,
                    f"The data have no column {quoted(real[name])}.{hint} If it was not measured, "
                    "add a line with its name followed by [latent].",
                )

    def fields(self, known: Iterable[str] | None) -> dict[str, Any]:
        real = self.real_names()
        if cycle := first_cycle(self.arrows):
            message = wording.cycle_message([real[name] for name in cycle])
            raise self.error(self.arrows[cycle[-2], cycle[-1]], message)
        for name, token in self.marked["selected"].items():
            # Ignoring the mark would hide the very bias that it declares.
            raise self.error(
                token,
                f"{quoted(name)} is marked as selected, and bias from the selection of rows is not analysed "
                "here. Remove the mark to analyse the DAG as if there were no selection.",
            )
        exposure, outcome = self.only("exposure"), self.only("outcome")
        if outcome is not None and outcome == exposure:
            raise self.error(self.marked["outcome"][outcome], wording.both_roles_message(outcome))
        if known is not None:
            self.check_columns(real, known)
        return {
            "nodes": tuple(real.values()),
            "arrows": tuple((real[a], real[b]) for a, b in self.arrows),
            "confounded": tuple((real[a], real[b]) for a, b in self.confounded),
            "latent": frozenset(real[name] for name in self.marked["latent"]),
            "exposure": exposure and real[exposure],
            "outcome": outcome and real[outcome],
            "positions": tuple((real[name], place) for name, place in self.positions.items()),
            "adjusted": frozenset(real[name] for name in self.marked["adjusted"]),
            "notices": tuple(self.notices),
        }


_MISPLACED = {
    "}": "This “}” has no “{” before it. Remove it.",
    "]": "This “]” has no “[” before it. Remove it.",
    "[": "Marks in square brackets go straight after one name, as in U [latent].",
    "=": "“=” is not an arrow. Write -> for a cause.",
    ",": "To give several variables the same arrow, put them in braces, as in {A B} -> C.",
}
