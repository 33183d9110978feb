"""Names in sentences, and the messages that the parser and the editor share."""

import difflib
from collections.abc import Iterable, Sequence

from bfa_core.causal.limits import MAX_NODES
from bfa_core.wording import quoted

TOO_MANY_NODES = (
    f"A DAG can have at most {MAX_NODES} variables. Leave out those that matter least to your question."
)
EMPTY_NAME = "A variable needs a name."


def did_you_mean(name: object, candidates: Iterable[str]) -> str:
    """A question with a leading space, or nothing if no name is close."""
    # Matching is quadratic in a name's length.
    by_key = {candidate.casefold()[:120]: candidate for candidate in candidates}
    close = difflib.get_close_matches(str(name).casefold()[:120], by_key, n=1)
    return f" Did you mean {quoted(by_key[close[0]])}?" if close else ""


def cycle_message(cycle: Sequence[str]) -> str:
    return (
        f"The arrows form a cycle: {' → '.join(cycle)}. A variable cannot cause itself, "
        f"so remove {'this arrow' if len(cycle) == 2 else 'or reverse one of them'}."
    )


def self_confounding_message(name: str) -> str:
    return f"{quoted(name)} cannot share a hidden cause with itself. Choose two different variables."


def both_roles_message(name: str) -> str:
    return f"{quoted(name)} cannot be both the exposure and the outcome. Choose two different variables."
