"""Which variables a regression has to adjust for, and which it must not."""

from collections.abc import Iterator, Sequence

from bfa_core.causal import Dag
from bfa_core.causal.layout import is_wide, placed
from bfa_core.plots.dag import LEGEND, dag_dot
from bfa_core.views.causal.subject import Graph
from bfa_core.views.parts import Button, Columns, Diagram, Parts, words
from bfa_core.views.view import Context, view
from bfa_core.wording import listed
from bfa_core.work import declared
from bfa_core.work.names import Names
from bfa_core.work.setting import Column, declare, declare_choice

EFFECT = declare_choice("counterfactuals.effect", {"total": "Total", "direct": "Direct"}, label="Effect")
GIVEN = {
    effect: declare(f"counterfactuals.given.{effect}", list[Column], label="Check a set: adjust for")
    for effect in EFFECT.captions
}


@view("What to adjust for", Graph, place=60, tab="The DAG")
def adjustment(subject: Graph, context: Context) -> Parts:
    names = context.names
    dag, drawn = subject.dag, names.dag(subject.dag)
    x, y, effect = str(dag.exposure), str(dag.outcome), context.switch(EFFECT)
    yield words("answer", *(adjustment_sentence(drawn, names(x), names(y), one) for one in EFFECT.captions))
    yield words("plain", *other_ways(drawn, names(x), names(y)))
    sets = dag.adjustment_sets(x, y, effect.value, limit=1)
    others = [name for name in dag.observed if name not in (x, y)]
    given = context.several(GIVEN[effect.value], others, sets[0] if sets else (), placeholder="Nothing")
    adjusted = list(map(names, given.value))

    def check() -> Parts:
        yield from (effect, given)
        verdict = drawn.check_adjustment(names(x), names(y), adjusted, effect.value)
        if verdict.valid:
            works = f"Adjusting for {listed(adjusted) or 'nothing'} gives the {effect.value} effect."
            yield words("success", " ".join([works, *verdict.notes]))
        else:
            yield words("warning", " ".join(verdict.reasons))
        if verdict.valid or sets:
            yield _regression_button(subject, y, [x, *(given.value if verdict.valid else sets[0])], names)

    paths = Diagram("causal and biasing paths", dag_dot(names.dag(placed(dag)), given=adjusted), LEGEND)
    yield from (Columns([check()]), paths) if is_wide(dag) else (Columns([check(), [paths]]),)


def other_ways(dag: Dag, x: str, y: str) -> Iterator[str]:
    def described(names: Sequence[str], given: Sequence[str]) -> str:
        return listed(names) + (f" (given {listed(given)})" if given else "")

    if y not in dag.descendants(x):
        return
    if door := dag.front_door(x, y):
        yield f"The front door identifies the total effect, through {described(*door)}."
    if found := dag.instruments(x, y):
        each = (described([name], given) for name, given in found)
        yield f"Instruments for the total effect: {listed(each)}."


def _regression_button(subject: Graph, y: str, predictors: list[str], names: Names) -> Button:
    changes = {
        declared.OUTCOME["regression"]: y,
        declared.PREDICTORS: predictors,
        declared.INTERACTIONS["regression"]: [],
        declared.CODES["regression"]: list(subject.coded),
        declared.PLOTTED: predictors[0],
    }
    label = f"Open the regression that adjusts for {names.listed(predictors[1:]) or 'nothing'}"
    return Button(label, changes, then_open="regression", looks={"icon": ":material/arrow_forward:"})


def adjustment_sentence(dag: Dag, x: str, y: str, effect: str) -> str:
    sets, lead = dag.adjustment_sets(x, y, effect, limit=8), f"For the {effect} effect of {x} on {y},"
    if not sets:
        return f"{lead} no adjustment works: no set of observed variables closes every biasing path."
    if sets == [()]:
        return f"{lead} adjust for nothing."
    more = " There are more such sets; this list is shortened." if sets.shortened else ""
    return f"{lead} adjust for {'; or for '.join(listed(one, most=40) for one in sets)}.{more}"
