"""A DAG as a setting, and the question that it asks."""

from bfa_core.causal import Dag
from bfa_core.work.dataset import Dataset
from bfa_core.work.outcome import levels, two_values


def stored_dag(data: Dataset, source: str) -> Dag:
    return data.remembered("parsed", source, lambda: Dag.parse(source)) if source else Dag()


def can_watch(data: Dataset, name: str) -> bool:
    return name in data.numbers or (
        name in data.categories and bool(two_values(data, name) or levels(data, name))
    )


def question_of(data: Dataset, dag: Dag) -> tuple[str, str, list[str]]:
    """What is set, what is watched, and what could be watched."""
    ordered = [name for name in dag.order if name in dag.observed]
    x = dag.exposure if dag.exposure in ordered else next(one for one in ordered if one != dag.outcome)
    others = [name for name in ordered if name != x]
    others = [name for name in others if can_watch(data, name)] or others
    return x, dag.outcome if dag.outcome in others else others[-1], others


def has_question(dag: Dag) -> bool:
    return len(dag.observed) > 1 and bool(dag.arrows + dag.confounded)


def with_question_kept(data: Dataset, before: Dag, dag: Dag) -> Dag:
    """An edit leaves the question on the screen as it is, unless it names another or removes its ends."""
    x, y = dag.exposure, dag.outcome
    if has_question(before):
        was_x, was_y, _ = question_of(data, before)
        x = x or (was_x if was_x in dag.observed and was_x != y else None)
        y = y or (was_y if was_y in dag.observed and was_y != x else None)
    return dag.with_roles(x, y)
