"""The results table, as a journal wants it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from math import isnan

import pandas as pd

from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.fits.regression.results_table import Row, Wording, as_frame, result_rows
from bfa_core.models.families.base import Link
from bfa_core.models.families.binary import LOGIT
from bfa_core.views.numbers import Estimate, as_table, decimals_for, fixed, plain, probability
from bfa_core.views.parts import Folded, Parts, Table
from bfa_core.views.regression.multiple import MultipleRegression
from bfa_core.views.regression.quantities import capitalised
from bfa_core.views.regression.references import chosen_references, reference_controls
from bfa_core.views.regression.subject import Regressed
from bfa_core.views.regression.units import size_of
from bfa_core.views.tables import DIRECTION_NOTE, interval_note
from bfa_core.views.view import Context, view
from bfa_core.wording import listed
from bfa_core.work.names import Names


def wording(names: Names) -> Wording:
    return Wording(
        name=names,
        rise=lambda name, size: names.change(name)(plain(size)),
        value=lambda name, value: names.value(name, value, plain(value, _digits(value))),
    )


def _digits(value: float) -> int:
    """A round number is shown whole, and a mean to four digits."""
    return 8 if float(f"{value:.7g}") == value else 4


@view("Results table", MultipleRegression, place=5, tab="Results", has_results=True)
def results_table(subject: Regressed, context: Context) -> Parts:
    fit, names, interval = subject.fit, context.names, context.interval
    bases = chosen_references(fit, context)
    rows = result_rows(fit, subject.effects(context), interval, wording(names))
    outcome = names(fit.outcome.column.name) if fit.outcome.levels else names.outcome(fit.outcome)
    # An unordered outcome's levels share a scale. Any other further part has its own, and so its own table.
    further = [] if fit.outcome.levels else [one for one in rows if one.part]
    own = [one for one in rows if not one.part] if further else rows
    link = LOGIT if fit.outcome.levels else fit.family.link
    estimate = capitalised(link.scale) or names.change(fit.outcome).titled("Estimate")
    note = _note(fit, own, bases, names, interval)
    table = _table(own, estimate, link, interval, outcome)
    yield Table(table, f"Regression of {outcome}.", note=note, numbers=partial(as_frame, own))
    for part, some in ((part, list(some)) for part, some in groupby(further, lambda one: one.part)):
        note = f"The same predictors, for the odds of {part}. {interval_note(interval)}"
        table = _table(some, "Log odds", LOGIT, interval)
        yield Table(table, f"{capitalised(part)}.", note=note, numbers=partial(as_frame, some))
    if controls := list(reference_controls(fit, context).values()):
        yield Folded("Reference levels", controls, icon="swap_vert")


def _table(
    rows: Sequence[Row], estimate: str, link: Link, interval: Interval, parts: str = ""
) -> pd.DataFrame:
    """`parts` is the title of the rows' parts, if they are to be shown."""
    ratio = [capitalised(link.ratio_name), f"{interval.percent} interval"] if link.ratio else []
    shows_parts = bool(parts and rows[0].part)
    lines, above = [], ("", "")
    # The levels of a predictor are read against each other, so they share their decimal places.
    decimals: dict[str, int] = {}
    for row in rows:
        if row.kind == "level" and not isnan(row.lower):
            decimals[row.term] = max(decimals.get(row.term, 0), min(decimals_for(row.upper - row.lower), 3))
    for row in rows:
        # A name stands once, at the head of its rows.
        part, term = row.part * (row.part != above[0]), row.term * ((row.part, row.term) != above)
        above = row.part, row.term
        direction = "" if isnan(row.p_direction) else probability(row.p_direction)
        least = max(2 * bool(ratio), decimals.get(row.term, 0))
        numbers = [*_estimate(row, least), *(_ratio(row) if ratio else ()), direction]
        lines.append([*[part] * shows_parts, term, row.comparison, *numbers])
    titles = ["Predictor", "Level or change", estimate, str(interval), *ratio, "P(direction)"]
    return as_table(lines, [f"Level of {parts}"] * shows_parts + titles)


def _estimate(row: Row, min_decimals: int) -> tuple[str, str]:
    if isnan(row.lower):
        return ("0" if row.kind == "reference" else "not estimable"), ""
    shown = Estimate.of_summary(row.estimate, row.lower, row.upper, row.p_direction, min_decimals)
    if row.kind == "sd":  # it has no side of 0 that a further digit could show
        shown = replace(shown, decimals=max(decimals_for(row.upper - row.lower), min_decimals))
    return shown.value, shown.span


def _ratio(row: Row) -> tuple[str, str]:
    if isnan(row.ratio_lower):
        return "1" * (row.kind == "reference"), ""
    lower, upper = row.ratio_lower, row.ratio_upper
    decimals = decimals_for(upper - lower)
    # An end that rounds to 1 would hide which side of it the interval stops on.
    decimals += 1 in (round(lower, max(decimals, 2)), round(upper, max(decimals, 2)))

    def shown(value: float) -> str:
        if value >= 1e6:
            return f"{value:.1e}"
        return fixed(value, max(decimals, decimals_for(value), 2 if value < 10 else 1 if value < 100 else 0))

    return shown(row.ratio), f"{shown(lower)} to {shown(upper)}"


def _note(
    fit: RegressionFit, rows: Sequence[Row], bases: dict[str, str], names: Names, interval: Interval
) -> str:
    y = fit.outcome
    modelled = names.axis(y)
    if y.column.name in bases:
        modelled = f"each level of {names(y.column.name)} against {bases[y.column.name]}"
    model, tables = "multilevel regression" if fit.varying else "regression", fit.diagnostics.imputations
    sentences = [
        f"{size_of(fit, names)}{' rows' * bool(y.size and not fit.clusters)}.",
        f"Bayesian {model} of {modelled}, with a {fit.family.likelihood} likelihood.",
        f"Missing values were imputed {tables} times." if tables else "",
        f"Errors could be alike in neighbouring rows of {names(fit.time)}." if fit.time else "",
        interval_note(interval),
        DIRECTION_NOTE,
        *_readings(fit, rows),
    ]
    return " ".join(filter(None, sentences))


def _readings(fit: RegressionFit, rows: Sequence[Row]) -> Iterator[str]:
    """How to read the kinds of row that this table has."""
    kinds, ratio = {one.kind for one in rows}, "odds" if fit.outcome.levels else fit.family.link.ratio
    has_numbers = any(not one.two_valued for one in fit.numerics.values())
    where = listed(["the reference levels"] * ("reference" in kinds) + ["the numbers' means"] * has_numbers)
    if "threshold" in kinds:
        yield "Odds ratios are of a higher level."
        yield f"A threshold is the log odds of the lower levels{f', at {where}' * bool(where)}."
    elif "intercept" in kinds and where:
        yield f"The intercept is at {where}{f', and its ratio is the {ratio} there' * bool(ratio)}."
    if ratio:
        yield "A ratio and its interval are the exponentials of those beside them."
    if ratio and fit.varying:
        yield "Ratios hold within a unit, and SDs are on the log scale."
    if "change" in kinds:
        yield "For a curve, a row is the whole change from one value to another."
    if "interaction" in kinds:
        yield f"An interaction is {'a ratio of ratios' if ratio else 'a difference between effects'}."
    if any(isnan(one.estimate) for one in rows):
        yield "Not estimable: the data cannot separate it from the other terms."
