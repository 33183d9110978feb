"""Each level's mean, and each contrast."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
import pandas as pd

from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.contrasts import Contrast, level_counts
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.variables import Setting
from bfa_core.views.groups.subject import Groups
from bfa_core.views.numbers import Estimate, as_table, plain, probability
from bfa_core.views.parts import Parts, Table, words
from bfa_core.views.regression.contrasts import spread_sentence
from bfa_core.views.regression.quantities import capitalised, quantity, ratio_text
from bfa_core.views.tables import interval_note
from bfa_core.views.view import Context, view
from bfa_core.work.names import PLAIN_NAMES, Names


@view(
    "Means and contrasts",
    Groups,
    place=10,
    tab="Results",
    has_results=True,
    applies=lambda one, _: not one.fit.family.has_heavy_tails,
)
@view(
    "Centres and contrasts",
    Groups,
    place=10,
    tab="Results",
    has_results=True,
    applies=lambda one, _: one.fit.family.has_heavy_tails,
)
def means(subject: Groups, context: Context) -> Parts:
    contrasts, interval = subject.contrasts, context.interval
    levels = means_table(
        subject.fit, subject.name, subject.means, subject.conditions, interval, context.names
    )
    note = f"{capitalised(quantity(subject.fit, context.names))}. {interval_note(interval)}"
    yield Table(levels, f"Each level's {subject.fit.family.quantity}.", note=note)
    if contrasts:
        yield Table(contrasts_table(contrasts, interval, subject.margin, context.names), "Contrasts.")
    if len(contrasts) == 1:
        yield words("note", spread_sentence(contrasts[0], interval, context.names))


def means_table(
    fit: RegressionFit,
    name: str,
    means: pd.DataFrame,
    settings: Mapping[str, Setting],
    interval: Interval,
    names: Names = PLAIN_NAMES,
) -> pd.DataFrame:
    rows, counts = [], level_counts(fit, name, settings)
    title = names.unit(fit.outcome).titled(fit.family.quantity.capitalize())
    for level, draws in means.items():
        mean = Estimate.of(draws, interval)
        row = {"Level": level, "n": counts[str(level)]}
        rows.append(row | {title: mean.value, str(interval): mean.span})
    if rows and fit.family.spread:
        spreads = np.median(fit.spread_at({**settings, name: list(means)}), axis=0)
        for row, spread in zip(rows, cycle(spreads)):
            row[f"{capitalised(fit.family.spread)} of individuals"] = plain(spread)
    return as_table(rows)


def _size_cell(contrast: Contrast, interval: Interval) -> dict[str, str]:
    family = contrast.fit.family
    if family.spread:
        return {"Standardised": Estimate.of(contrast.standardised, interval, min_decimals=2).value}
    return {capitalised(family.link.ratio_name): ratio_text(contrast.log_ratio, interval)}


def contrasts_table(
    contrasts: Sequence[Contrast], interval: Interval, margin: float | None, names: Names = PLAIN_NAMES
) -> pd.DataFrame:
    rows = []
    for contrast in contrasts:
        estimate = Estimate.of(contrast.difference, interval)
        rows.append(
            {
                "Contrast": contrast.name,
                names.change(contrast.fit.outcome).titled("Difference"): estimate.value,
                str(interval): estimate.span,
                "Probability of direction": estimate.direction_with_sign,
                **_size_cell(contrast, interval),
                **(
                    {f"Within ±{plain(margin)}": probability(contrast.share_within(margin))} if margin else {}
                ),
            }
        )
    return as_table(rows)
