"""Whether the data object to the DAG, or prefer a rival."""

from collections.abc import Collection, Sequence

import pandas as pd

from bfa_core.causal import Dag, Independency
from bfa_core.causal.reliance import could_bias
from bfa_core.fits.causal.implications import MAX_TESTS, NEGLIGIBLE, Implication, Implications
from bfa_core.fits.interval import Interval
from bfa_core.plots.dag import dag_dot
from bfa_core.views.causal.subject import Graph
from bfa_core.views.numbers import Estimate, as_table
from bfa_core.views.parts import Columns, Diagram, Parts, Slot, Table, words
from bfa_core.views.view import Context, view
from bfa_core.wording import listed
from bfa_core.work.dags import stored_dag
from bfa_core.work.declared import RIVAL
from bfa_core.work.names import PLAIN_NAMES, Names

FINDINGS = {
    "contradicted": "Contradicted",
    "doubtful": "Doubtful, but could be chance among these tests",
    "undecided": "Undecided: the data cannot tell",
    "negligible": f"Holds: any linear link is under {NEGLIGIBLE}",
    "untestable": "Cannot be tested",
}
_MEANING = (
    "Two variables are independent, given others, if one says nothing more about the other once those are "
    "known. The tests see linear links only. For a category with over two levels, the correlation is a size "
    "with no sign."
)


@view("Test the DAG", Graph, place=40, tab="The DAG")
def tests(subject: Graph, context: Context) -> Parts:
    checked, names = subject.tested(context, subject.dag), context.names
    if (is_right := subject.relies_on) is None:
        yield words("answer", implications_sentence(checked, names=names))
        groups = {"Implied independencies": list(checked.tests)}
    else:
        pairs = {one.claim[:2] for one in checked.tests}
        harmless = {pair for pair in pairs if not could_bias(subject.dag, *pair, is_right)}
        yield words("answer", implications_sentence(checked, harmless, names))
        groups = {
            "A link here could bias this answer": [
                one for one in checked.tests if one.claim[:2] not in harmless
            ],
            "A link here would leave this answer alone": [
                one for one in checked.tests if one.claim[:2] in harmless
            ],
        }
    for title, some in groups.items():
        if some:
            yield words("heading", title)
            yield Table(implications_table(some, context.interval, context.names))
    if checked.tests:
        yield words("note", f"{_MEANING} {names(checked.variables.rows)}")


@view("Rival DAG", Graph, place=50, tab="The DAG")
def rivalry(subject: Graph, context: Context) -> Parts:
    dag, rival = subject.dag, stored_dag(context.data, context.settings[RIVAL])
    yield Slot("rival editor", (dag, rival))
    if not rival.nodes:
        yield words(
            "prompt",
            "Keep your DAG as the rival, then change an arrow above to see whether the data prefer one.",
        )
        return
    yours, theirs = subject.tested(context, dag, rival.observed), subject.tested(context, rival, dag.observed)
    own = distinctive(yours, rival), distinctive(theirs, dag)
    yield words("answer", rivalry_sentence(*own, yours.shortened or theirs.shortened))
    graphs = {"Your DAG": dag, "The rival": rival}
    yield Columns(
        [
            [Diagram(title, dag_dot(context.names.dag(one).with_roles(None, None)), title)]
            for title, one in graphs.items()
        ]
    )
    for whose, only in zip(("your DAG", "the rival"), own, strict=True):
        if only:
            yield words("heading", f"What only {whose} implies")
            yield Table(implications_table(only, context.interval, context.names))
    yield words("note", f"Both are tested on the same rows. {context.names(yours.variables.rows)}")


def claim_in_words(claim: Independency, names: Names) -> str:
    given = f", given {listed(map(names, claim.given), most=40)}" if claim.given else ""
    return f"{names(claim.a)} is independent of {names(claim.b)}{given}"


def implications_sentence(
    checked: Implications, harmless: Collection[tuple[str, str]] | None = None, names: Names = PLAIN_NAMES
) -> str:
    """`harmless` has the pairs that could be linked without biasing the answer, if there is one."""
    tests = checked.tests
    if not tests:
        return "This DAG implies no independence, so no data could contradict it. That is no support for it."
    contradicted = [one.claim for one in tests if one.finding == "contradicted"]
    failed = [claim_in_words(claim, names) for claim in contradicted if claim[:2] not in (harmless or ())]
    spare = len(contradicted) - len(failed)
    count = f"{len(tests)} implied {'independence' if len(tests) == 1 else 'independencies'}"
    more = f" The DAG implies more; only {MAX_TESTS} are listed and tested." if checked.shortened else ""
    if failed:
        named = "; that ".join(failed[:4]) + ("; and more" if len(failed) > 4 else "")
        risk = "" if harmless is None else " That can bias this answer: look for a missing arrow."
        others = f" They also contradict {spare} that cannot bias it." if spare else ""
        return f"The data contradict {len(failed)} of {count}: that {named}.{risk}{others}{more}"
    if spare:
        return (
            f"No contradiction can bias this answer. The data contradict {spare} of {count}, but only "
            f"between variables whose link, whichever way it runs, would leave the estimate right.{more}"
        )
    still_open = sum(one.finding != "negligible" for one in tests)
    rest = (
        f" For {still_open} the data cannot rule out a link that matters either, so this is no "
        "support for the DAG."
    )
    return (
        f"The data contradict none of {count}.{rest if still_open else ' Other DAGs may fit as well.'}{more}"
    )


def implications_table(tests: Sequence[Implication], interval: Interval, names: Names) -> pd.DataFrame:
    rows = []
    for one in sorted(tests, key=lambda one: list(FINDINGS).index(one.finding)):
        size = None if one.strength is None else Estimate.of(one.strength, interval, 2)
        finding = f"{FINDINGS[one.finding]}. {one.reason}" if one.reason else FINDINGS[one.finding]
        rows.append([claim_in_words(one.claim, names), size.with_span if size else "", finding])
    return as_table(rows, columns=["Implied", f"Partial correlation ({interval})", "Finding"])


def distinctive(checked: Implications, other: Dag) -> list[Implication]:
    """The claims of one DAG that the other does not make."""
    return [
        one
        for one in checked.tests
        if not {one.claim.a, one.claim.b, *one.claim.given} <= set(other.observed)
        or not other.separated(*one.claim)
    ]


def rivalry_sentence(yours: Sequence[Implication], rivals: Sequence[Implication], shortened: bool) -> str:
    if not yours and not rivals:
        if shortened:
            return "The two DAGs agree on the independencies that were tested, but the list is shortened."
        return "The two DAGs imply the same independencies, so no such test can choose between them."
    failed = [any(one.finding == "contradicted" for one in tests) for tests in (yours, rivals)]
    if all(failed):
        return "Where the two DAGs differ, the data contradict both."
    if any(failed):
        loser, other = ("your DAG", "the rival") if failed[0] else ("the rival", "your DAG")
        return f"Where the two DAGs differ, the data contradict {loser}, and not {other}."
    return (
        "Where the two DAGs differ, the data contradict neither. Each claim's interval shows how "
        "large a link may remain."
    )
