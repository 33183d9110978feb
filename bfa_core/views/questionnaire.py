"""A score's reliability, in words and item by item."""

import pandas as pd

from bfa_core.fits.interval import Interval
from bfa_core.fits.questionnaire import MIN_ROWS, Reliability, Scored, scored
from bfa_core.intake import Score, prepare
from bfa_core.views.numbers import as_table, fixed
from bfa_core.views.parts import Folded, Parts, Table, words
from bfa_core.wording import quoted
from bfa_core.work.dataset import Dataset

_MEANING = (
    "Alpha says how well the items agree: 0.7 or more is commonly asked for. Its interval is from the "
    "Bayesian bootstrap, and takes the rows as independent."
)


def reliability_parts(name: str, found: Scored, interval: Interval) -> Parts:
    if not (reliability := found.reliability):
        needed = f"{MIN_ROWS} rows that have every item, and differ in their score"
        yield words("note", f"The reliability of {quoted(name)} cannot be estimated without {needed}.")
    else:
        low, high = (fixed(end, 2) for end in interval.of(reliability.draws))
        sentence = (
            f"The reliability of {quoted(name)} is Cronbach's α = {fixed(reliability.alpha, 2)} ({interval}: "
            f"{low} to {high}; {len(reliability.items)} items, {reliability.n:,} rows with all of them)."
        )
        yield words("plain", sentence)
    yield from (words("warning", one) for one in found.notices)
    if reliability:
        yield Folded(
            "Item by item", [Table(_items(reliability), f"The items of {name}."), words("note", _MEANING)]
        )


def scores_made(data: Dataset, interval: Interval) -> Parts:
    """For each score among the steps, from the rows that there were at that step."""

    def score_all() -> list[tuple[str, Scored]]:
        return [
            (step.name, scored(prepare(data.table.frame, data.steps[:place]).frame, step))
            for place, step in enumerate(data.steps)
            if isinstance(step, Score)
        ]

    for name, found in data.remembered("scores", None, score_all):
        yield from reliability_parts(name, found, interval)


def _items(reliability: Reliability) -> pd.DataFrame:
    rows = [
        [name, *("" if pd.isna(one) else fixed(one, 2) for one in numbers)]
        for name, *numbers in reliability.items.itertuples()
    ]
    return as_table(rows, columns=["Item", "Correlation with the rest", "α without it"])
