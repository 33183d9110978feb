"""Every level of an ordinal or unordered outcome, where the answer tells only of a mean or of one level."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.chances import levels_of
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.families.unordered import Unordered
from bfa_core.models.variables import Numeric, Setting
from bfa_core.views.numbers import Estimate, as_table, plain
from bfa_core.views.parts import Parts, Table, words
from bfa_core.views.regression.quantities import ratio_text
from bfa_core.views.regression.subject import Regressed
from bfa_core.views.view import Context, view
from bfa_core.work.names import Names

DRAWS, MAX_PLACES = 1000, 40


class Place(NamedTuple):
    predictor: str
    value: Setting
    settings: Mapping[str, Setting]

    def title(self, names: Names) -> str:
        at = (
            self.value
            if isinstance(self.value, str)
            else names.value(self.predictor, self.value, plain(self.value, 4))
        )
        return f"{names(self.predictor)} = {at}"


@view(
    "Probabilities",
    Regressed,
    place=11,
    tab="Results",
    applies=lambda subject, _: subject.fit.family.has_levels,
)
def probabilities(subject: Regressed, context: Context) -> Parts:
    fit, interval = subject.fit, context.interval
    names = context.names
    places, y = list(_places(fit)), names(fit.outcome.column.name)
    shown = places[:MAX_PLACES]
    cells = context.data.remembered("probabilities", (fit, interval), lambda: _cells(fit, shown, interval))
    rows = [
        [title, *row]
        for title, row in zip(["All rows", *(one.title(names) for one in shown)], cells, strict=True)
    ]
    table = as_table(rows, ["Where", *_headings(fit, levels_of(fit).names, names)])
    yield Table(table, f"The probability of each {y}, with its {interval}.")
    notes = ["Each row is an average over the observed values of the other predictors."] * (
        len(fit.predictors) > 1
    )
    notes += ["A number is set to its 10th and 90th percentiles."] * bool(fit.numerics)
    notes += [f"Only the first {MAX_PLACES} rows are shown."] * (len(places) > MAX_PLACES)
    yield words("note", " ".join([f"Probabilities, each with its {interval}.", *notes]))
    if isinstance(fit.family, Unordered) and places:
        reference = levels_of(fit).names[fit.family.reference]
        caption = f"Odds ratios of each {y} against {reference}, with the other predictors at their average."
        yield Table(_odds_table(fit, shown, reference, interval, names), caption)
        yield words("note", caption)


def _places(fit: RegressionFit) -> Iterator[Place]:
    for name, column in fit.predictors.items():
        if isinstance(column, Numeric):
            low, high = np.quantile(column.values, [0.1, 0.9], method="nearest")
            yield from (
                Place(name, one, {name: one}) for one in ((low, high) if low < high else column.range)
            )
        else:
            mix = fit.averaged_over(name)
            yield from (Place(name, one, {**mix, name: one}) for one in fit.known_levels(name))


def _cells(fit: RegressionFit, places: list[Place], interval: Interval) -> list[list[str]]:
    """For all rows, and then for each place."""
    return [
        [Estimate.of(draws, interval, 2).with_span for _, draws in fit.probabilities(at, DRAWS).items()]
        for at in [{}, *(one.settings for one in places)]
    ]


def _odds_table(
    fit: RegressionFit, places: list[Place], reference: str, interval: Interval, names: Names
) -> pd.DataFrame:
    """Each place against its predictor's first."""
    levels, rows = [one for one in levels_of(fit).names if one != reference], []
    firsts = {one.predictor: one for one in reversed(places)}
    for place in places:
        if place is not (first := firsts[place.predictor]):
            here, there = (
                np.array([fit.log_odds(level, reference, one.settings)[:, 0] for level in levels])
                for one in (place, first)
            )
            rows.append(
                [
                    f"{place.title(names)}, over {first.title(names)}",
                    *(ratio_text(one, interval) for one in here - there),
                ]
            )
    return as_table(rows, ["Odds ratio", *_headings(fit, levels, names)])


def _headings(fit: RegressionFit, levels: list[str] | tuple[str, ...], names: Names) -> list[str]:
    return [f"{names(fit.outcome.column.name)} = {level}" for level in levels]
