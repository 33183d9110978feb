"""The paths that light up on the canvas, and what they mean for the answer."""

from collections.abc import Mapping, Sequence

from bfa_core.causal import Dag, Edge, Role
from bfa_core.work.names import Names


def lit_paths(dag: Dag, held: Sequence[str], names: Names) -> tuple[Mapping[Edge, Role], str]:
    x, y = dag.exposure, dag.outcome
    if x is None or y is None:
        return {}, ""
    held = [name for name in held if name not in (x, y)]
    roles = dag.cut(held).path_roles(x, y, held)
    causal = "Blue paths carry the effect." if "causal" in roles.values() else "No path carries an effect."
    if "biasing" not in roles.values():
        return roles, f"{causal} No biasing path is open."
    if sets := dag.cut(held).adjustment_sets(x, y, limit=1):
        closers = names.listed(sets[0]) if len(sets[0]) < 4 else f"{len(sets[0])} variables"
        return roles, f"{causal} Orange ones would bias it; allowing for {closers} closes them."
    way = ""
    if not held and dag.front_door(x, y):
        way = " The front door gets round them."
    elif not held and (instruments := dag.instruments(x, y)):
        way = f" The instrument {names(instruments[0].name)} gets round them."
    return roles, f"{causal} Orange ones bias it, and no adjustment closes them.{way}"
