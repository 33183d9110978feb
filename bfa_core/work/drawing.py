"""What a visitor does to a DAG on the canvas, with Undo and Redo."""

from dataclasses import dataclass, field, replace
from typing import Annotated

from pydantic import BaseModel, Field

from bfa_core.causal import Dag
from bfa_core.causal.layout import placed, tidied
from bfa_core.errors import InputError
from bfa_core.wording import quoted
from bfa_core.work.dags import has_question, question_of
from bfa_core.work.dataset import Dataset
from bfa_core.work.declared import DAG
from bfa_core.work.renaming import Swap

MAX_UNDO = 200

Share = Annotated[float, Field(ge=0, le=1)]


class Pieces(BaseModel):
    nodes: list[str] = []
    arrows: list[tuple[str, str]] = []
    confounded: list[tuple[str, str]] = []


class Edit(BaseModel):
    """One action. It names only what changes, so it still applies if others were made on its way here."""

    remove: Pieces = Pieces()
    add: Pieces = Pieces()
    latent: dict[str, bool] = {}
    places: dict[str, tuple[Share, Share]] = {}
    exposure: str | None = None
    outcome: str | None = None
    tidy: bool = False


def as_drawn(data: Dataset, dag: Dag) -> Dag:
    """With the question that the page asks, and a place for every variable."""
    if has_question(dag):
        dag = dag.with_roles(*question_of(data, dag)[:2])
    return data.remembered("placed", dag, lambda: placed(dag))


def edited(data: Dataset, edit: Edit, before: Dag) -> Dag:
    dag = as_drawn(data, before)
    dag = dag.with_roles(before.exposure or dag.exposure, before.outcome or dag.outcome)
    for arrow in edit.remove.arrows:
        dag = dag.without_arrow(*arrow)
    for pair in edit.remove.confounded:
        dag = dag.without_confounding(*pair)
    for name in edit.remove.nodes:
        dag = dag.without_node(name)
    dag = replace(
        dag,
        nodes=(*dag.nodes, *edit.add.nodes),
        arrows=(*dag.arrows, *edit.add.arrows),
        confounded=(*dag.confounded, *edit.add.confounded),
    )
    for name, hidden in edit.latent.items():
        if hidden and name in data.frame and name not in before.nodes:
            raise InputError(
                f"{quoted(name)} is a column of your data. Give the unobserved one another name."
            )
        dag = dag.with_node(name, hidden)
    for name in set(dag.observed) - set(before.observed) - set(data.variables):
        raise InputError(f"The data have no usable column {quoted(name)}, so it can only be unobserved.")
    dag = replace(_with_roles(dag, edit, before), positions=(*dag.positions, *edit.places.items()))
    return tidied(dag) if edit.tidy else placed(dag)


def _with_roles(dag: Dag, edit: Edit, before: Dag) -> Dag:
    x, y = (name if name in dag.observed else None for name in (dag.exposure, dag.outcome))
    if edit.exposure:
        x, y = edit.exposure, x if y == edit.exposure else y
    if edit.outcome:
        x, y = y if x == edit.outcome else x, edit.outcome
    if not has_question(before) and edit.add.arrows and dag.latent.isdisjoint(first := edit.add.arrows[0]):
        # The first arrow is the question, unless one was marked.
        x = x or (first[0] if first[0] != y else None)
        y = y or (first[1] if first[1] != x else None)
    return dag.with_roles(x, y)


@dataclass
class History:
    """The DAG's text before each change, and after each one that was undone."""

    past: list[str] = field(default_factory=list)
    future: list[str] = field(default_factory=list)

    def record(self, before: str) -> None:
        self.past, self.future = [*self.past, before][-MAX_UNDO:], []

    def step(self, now: str, back: bool) -> str:
        source, target = (self.past, self.future) if back else (self.future, self.past)
        if not source:
            return now
        target.append(now)
        return source.pop()

    def rename(self, swap: Swap) -> None:
        try:
            self.past, self.future = (
                [DAG.checked(one, swap) for one in texts] for texts in (self.past, self.future)
            )
        except ValueError:  # an earlier drawing gave the new name to another variable
            self.past, self.future = [], []
