"""Say in plain words whether a set of variables is the right one to adjust for."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import networkx as nx

from bfa_core.causal.adjustment import Criterion
from bfa_core.causal.graph import Names
from bfa_core.causal.paths import Path, open_paths
from bfa_core.wording import quoted, quoted_list

MAX_PATHS_NAMED = 4


@dataclass(frozen=True)
class Verdict:
    valid: bool
    reasons: tuple[str, ...] = ()  # why an invalid set fails
    notes: tuple[str, ...] = ()  # what else to know about a valid one


def judge(criterion: Criterion, given: Names) -> Verdict:
    if criterion.holds(given):
        return Verdict(True, notes=tuple(_notes(criterion, given)))
    return Verdict(False, reasons=tuple(_reasons(criterion, given)))


def _reasons(criterion: Criterion, given: Names) -> Iterator[str]:
    for name in given:
        if name in criterion.dag.latent:
            yield f"{quoted(name)} is unobserved, so it cannot be adjusted for."
    search = open_paths(criterion.without_effect, criterion.x, criterion.y, given)
    paths = list(islice(search, MAX_PATHS_NAMED))
    colliders = {name for path in paths for name in path.colliders}
    mediators = criterion.dag.mediators(criterion.x, criterion.y)
    for name in given:
        if name in criterion.forbidden and name in mediators:
            yield _mediator(criterion, name)
        elif name in criterion.forbidden and name not in colliders:
            yield _descendant(criterion, name)
    for path in paths:
        yield _opened_by_collider(criterion, path, given) if path.colliders else _left_open(criterion, path)
    if next(search, None):
        yield "Further paths are open too."


def _route(criterion: Criterion, *stops: str) -> str:
    nodes = [stops[0]]
    for stop in stops[1:]:
        nodes += nx.shortest_path(criterion.dag.graph, nodes[-1], stop)[1:]
    return " → ".join(nodes)


def _mediator(criterion: Criterion, name: str) -> str:
    return (
        f"{quoted(name)} is a mediator: it lies on the causal path "
        f"{_route(criterion, criterion.x, name, criterion.y)}. "
        "Adjusting for it removes part of the total effect, so leave it out."
    )


def _descendant(criterion: Criterion, name: str) -> str:
    dag, x, y = criterion.dag, criterion.x, criterion.y
    causes = dag.ancestors(name)
    source = y if y in causes else next(one for one in reversed(dag.mediators(x, y)) if one in causes)
    return (
        f"{quoted(name)} is a descendant of the {'outcome' if source == y else 'mediator'} {quoted(source)} "
        f"({_route(criterion, source, name)}). Adjusting for it partly holds {quoted(source)} fixed, "
        "which distorts the effect, so leave it out."
    )


def _opened_by_collider(criterion: Criterion, path: Path, given: Names) -> str:
    openers, clauses = [], []
    for collider in path.colliders:
        below = criterion.without_effect.descendants(collider)
        adjusted = [collider] if collider in given else [name for name in given if name in below]
        openers += adjusted
        clause = f"{quoted(collider)} is a collider (two arrows meet there)"
        clauses.append(clause if collider in given else f"{clause} and a cause of {quoted_list(adjusted)}")
    blockers = _blockers(criterion, path)
    # Leaving out a forbidden node is the only cure, whatever else blocks this path.
    can_block = blockers and criterion.forbidden.isdisjoint(openers)
    return (
        f"Adjusting for {quoted_list(dict.fromkeys(openers))} opens the path {path}, because "
        f"{' and '.join(clauses)}. This creates an association that is not the effect."
        + (
            f" Adjusting for {quoted_list(blockers, 'or')} as well would block this path."
            if can_block
            else ""
        )
    )


def _left_open(criterion: Criterion, path: Path) -> str:
    if set(path.arrows) == {"→"}:
        problem = (
            f"The indirect path {path} is open, so what passes through a mediator would count as direct."
        )
    elif set(path.arrows) == {"←"}:
        problem = f"The back-door path {path} is open: by this DAG the outcome causes the exposure."
    else:
        problem = f"The back-door path {path} is open, so a common cause would be mistaken for the effect."
    if blockers := _blockers(criterion, path):
        return f"{problem} Adjusting for {quoted_list(blockers, 'or')} would block this path."
    return f"{problem} No measured variable on it can be adjusted for, so no adjustment works."


def _blockers(criterion: Criterion, path: Path) -> list[str]:
    unusable = {*path.colliders, *criterion.forbidden, *criterion.dag.latent}
    return [name for name in path.nodes[1:-1] if name not in unusable]


def _notes(criterion: Criterion, given: Names) -> Iterator[str]:
    dag, x, y = criterion.dag, criterion.x, criterion.y
    for name in (x, y):
        if name in dag.latent:
            yield f"{quoted(name)} is unobserved, so this effect cannot be estimated from the data."
    if y not in dag.descendants(x):
        yield f"By this DAG, {quoted(x)} has no effect on {quoted(y)}: no chain of arrows leads there."
    elif criterion.effect == "direct" and x not in dag.parents(y):
        yield f"By this DAG, {quoted(x)} has no direct effect on {quoted(y)}: no arrow joins them."
    spare = [name for name in given if criterion.holds(tuple(one for one in given if one != name))]
    if len(spare) == 1:
        yield f"{quoted(spare[0])} is not needed: the adjustment is valid without it too."
    elif spare and criterion.holds(tuple(name for name in given if name not in spare)):
        yield f"{quoted_list(spare)} are not needed: the adjustment is valid without them too."
    elif spare:
        yield f"Any one of {quoted_list(spare, 'or')} could be left out, but not all of them."
