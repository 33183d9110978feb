"""What an estimate takes from the graph, and whether a link that the graph lacks could spoil that."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from bfa_core.causal.adjustment import Criterion
from bfa_core.causal.dag import Dag
from bfa_core.causal.graph import Names
from bfa_core.causal.identification import FrontDoor, Instrument, is_front_door, is_instrument
from bfa_core.errors import InputError

type Reliance = Callable[[Dag], bool]  # whether the estimate would be right under this graph


def could_bias(dag: Dag, a: str, b: str, is_right: Reliance) -> bool:
    """Whether an arrow either way between a and b, or a hidden cause of both, would make it wrong."""
    return not all(map(is_right, _linked(dag, a, b)))


def _linked(dag: Dag, a: str, b: str) -> Iterator[Dag]:
    yield dag.with_confounding(a, b)
    for arrow in ((a, b), (b, a)):
        with suppress(InputError):  # a cycle
            yield dag.with_arrow(*arrow)


def on_no_path(x: str, y: str) -> Reliance:
    return lambda dag: y not in dag.descendants(x)


def on_adjustment(x: str, y: str, given: Names) -> Reliance:
    return lambda dag: Criterion(dag, x, y, "total").holds(given)


def on_front_door(x: str, y: str, door: FrontDoor) -> Reliance:
    return lambda dag: is_front_door(dag, x, y, door)


def on_instruments(x: str, y: str, used: Sequence[Instrument]) -> Reliance:
    return lambda dag: all(is_instrument(Criterion(dag, x, y, "total"), one) for one in used)


def on_equations(fixed: Sequence[str], predictors: Mapping[str, Names]) -> Reliance:
    """For a chain of regressions from the variables that are set."""
    changed = {*fixed, *predictors}

    def is_right(dag: Dag) -> bool:
        affected = frozenset().union(*map(dag.cut(fixed).descendants, fixed))
        for node, parents in predictors.items():
            moved = changed.intersection(parents)
            rest = replace(dag, arrows=tuple((a, b) for a, b in dag.arrows if b != node or a not in moved))
            if affected & (set(parents) - changed) or not all(
                rest.separated(one, node, set(parents) - {one}) for one in moved
            ):
                return False
        return True

    return is_right
