"""Why the robust and the normal answer differ, and what excluding rows has done."""

import numpy as np
import pandas as pd

from bfa_core.arrays import Integers, RowNamer
from bfa_core.fits.correlation.fit import CorrelationFit
from bfa_core.fits.correlation.influence import BothModels
from bfa_core.fits.interval import Interval
from bfa_core.models.columns import row_name
from bfa_core.report.correlation import rho_estimate
from bfa_core.report.numbers import as_table, fixed, plain
from bfa_core.wording import listed

LOW_WEIGHT = 0.5
ROWS_NAMED, ROWS_LISTED = 3, 8


def numbered(rows: pd.Index) -> list[str]:
    return [row_name(row) for row in rows]


def lightest(models: BothModels, count: int) -> Integers:
    """Positions among the rows used, from the least weight up."""
    return np.argsort(models.weights.to_numpy(), kind="stable")[:count]


def weight_text(weight: float) -> str:
    return "< 0.01" if weight < 0.01 else fixed(weight, 2)


def influence_sentence(models: BothModels, interval: Interval, name_rows: RowNamer = numbered) -> str:
    if models.other is None:
        return f"There is only the {models.asked.model} answer. {models.reason}"
    robust, normal = (rho_estimate(fit, interval).with_interval(interval) for fit in models.fits.values())
    text = f"The robust model gives {robust} and the normal model {normal}."
    low = int((models.weights < LOW_WEIGHT).sum())
    least = models.weights.iloc[lightest(models, min(max(low, 1), ROWS_NAMED))]
    names = listed(name_rows(least.index))
    if not low:
        weight = weight_text(least.iloc[0])
        return f"{text} Every row gets at least half the usual weight; {names} gets the least, {weight}."
    if low > ROWS_NAMED:
        names = f"{low:,} rows, least of all {names}"
    return f"{text} The robust model gives under half the usual weight to {names}."


def weights_table(models: BothModels, name_rows: RowNamer = numbered) -> pd.DataFrame:
    """The rows that count least. Needs the robust model."""
    fit, least = models.asked, lightest(models, ROWS_LISTED)
    return as_table(
        {
            "Row": name_rows(fit.rows.used[least]),
            f"x: {fit.x.name}": [plain(value, 6) for value in fit.x.values[least]],
            f"y: {fit.y.name}": [plain(value, 6) for value in fit.y.values[least]],
            "Weight": [weight_text(weight) for weight in models.weights.iloc[least]],
        }
    )


def excluded_sentence(rows: pd.Index, name_rows: RowNamer = numbered, most: int = 8) -> str:
    count = "1 row is" if len(rows) == 1 else f"{len(rows):,} rows are"
    return f"{count} excluded by choice: {listed(name_rows(rows), most=most)}."


def exclusion_effect_sentence(fit: CorrelationFit, with_all: CorrelationFit, interval: Interval) -> str:
    def told(one: CorrelationFit) -> str:
        model = [] if fit.model == with_all.model else [f"{one.model} model"]
        return rho_estimate(one, interval).with_interval(interval, f"n = {one.n:,}", *model)

    return (
        f"With the exclusions the correlation is {told(fit)}. With nothing excluded it is {told(with_all)}."
    )
