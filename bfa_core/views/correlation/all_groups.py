"""Each group's correlation, and the differences between them."""

from itertools import combinations

import pandas as pd

from bfa_core.fits.correlation.groups import GroupedCorrelation
from bfa_core.fits.interval import Interval
from bfa_core.plots.posterior import density_figure
from bfa_core.views.correlation.results import model_note
from bfa_core.views.correlation.sentences import rho_estimate, unlike_pearson
from bfa_core.views.correlation.subject import Correlated
from bfa_core.views.numbers import (
    Estimate,
    as_table,
    fixed,
    probability,
)
from bfa_core.views.parts import Columns, Figure, Parts, Table, words
from bfa_core.views.view import Context, view


@view(
    "All groups",
    Correlated,
    place=10,
    tab="Results",
    has_results=True,
    applies=lambda subject, _: len(subject.levels) > 1,
)
def all_groups(subject: Correlated, context: Context) -> Parts:
    groups, level, interval = subject.groups, subject.levels[0], context.interval
    assert groups
    yield Table(
        groups_table(groups, interval), "Each group's correlation.", note=model_note(subject, context)
    )
    compared = (fit for fit in groups.fits.values() if fit.pairs_are_independent)
    yield words("note", max(map(unlike_pearson, compared), key=len, default=""))
    reasons = {one: groups.why_not_compared(level, one) for one in groups.fits if one != level}
    differences = {f"{level} − {one}": groups.difference(level, one) for one in reasons if not reasons[one]}
    if any(reasons.values()):
        yield words("note", *map(context.names, dict.fromkeys(reasons.values())))
    if not differences:
        return
    figure = Figure("differences between groups", density_figure(differences, interval, "Difference in ρ"))
    yield Columns(
        [[figure], [Table(differences_table(groups, interval), "Differences between groups.")]], (2, 3)
    )


def groups_table(groups: GroupedCorrelation, interval: Interval) -> pd.DataFrame:
    rows = []
    for level, fit in groups.fits.items():
        rho = rho_estimate(fit, interval)
        rows.append(
            {
                "Group": level,
                "n": fit.n,
                "Model": fit.model,
                "Median ρ": rho.value,
                str(interval): rho.span,
                "P(ρ > 0)": probability(rho.above_zero),
                "P(ρ < 0)": probability(1 - rho.above_zero),
                "Pearson's r": fixed(fit.classical().r, 4) if fit.pairs_are_independent else "",
            }
        )
    return as_table(rows)


def differences_table(groups: GroupedCorrelation, interval: Interval) -> pd.DataFrame:
    rows = []
    for first, second in combinations(groups.fits, 2):
        if groups.why_not_compared(first, second):
            continue
        difference = Estimate.of(groups.difference(first, second), interval, min_decimals=2)
        rows.append(
            {
                "First": first,
                "Second": second,
                "Difference in ρ": difference.value,
                str(interval): difference.span,
                "P(first is lower)": probability(1 - difference.above_zero),
            }
        )
    return as_table(rows)
