"""The estimates, standardised or in own units."""

import pandas as pd

from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.terms.departures import Bend
from bfa_core.plots.intervals import coefficient_figure
from bfa_core.views.numbers import plain
from bfa_core.views.parts import Figure, Parts, Table, words
from bfa_core.views.regression.quantities import names_in
from bfa_core.views.regression.subject import Regressed
from bfa_core.views.tables import summary_table
from bfa_core.views.view import Context, view
from bfa_core.wording import listed
from bfa_core.work.declared import OUTCOME
from bfa_core.work.names import PLAIN_NAMES, Names
from bfa_core.work.setting import declare_choice

MAX_DRAWN = 60
SCALE = {
    page: declare_choice(f"{page}.scale", {"fitted": "Standardised", "own": "Own units"}, label="Scale")
    for page in OUTCOME
}


@view("Coefficients", Regressed, place=20, tab="Results")
def coefficients(subject: Regressed, context: Context) -> Parts:
    fit, scales = subject.fit, ["own"]
    if fit.outcome.standardised:
        yield (scale := context.switch(SCALE[subject.request.page], label_visibility="collapsed"))
        scales = list(context.each(scale))
    for one in scales:
        yield from coefficient_table(fit, context, own=one == "own")
    # Only on the fitted scale can different coefficients share an axis.
    count = sum(term.size for term in fit.terms if not isinstance(term, Bend))
    drawn = _without_bends(fit, fit.draws).iloc[:, : min(count + 1, MAX_DRAWN)]
    title = "Standardised value" if fit.outcome.standardised else "Value"
    if count > MAX_DRAWN:
        title += f" (the first {MAX_DRAWN} coefficients)"
    names = names_in(fit, context.names)
    draws = {names.parameter(str(name)): values.to_numpy() for name, values in drawn.items()}
    yield Figure("coefficients", coefficient_figure(draws, context.interval, title))


def coefficient_table(fit: RegressionFit, context: Context, own: bool) -> Parts:
    names, draws = names_in(fit, context.names), _without_bends(fit, fit.own_draws if own else fit.draws)
    table = summary_table(draws.rename(columns=names.parameter), context.interval, {})
    # A printed page has no room for the quantiles.
    shown = table.drop(columns=["2.5%", "25%", "75%", "97.5%"]) if context.for_report else table
    yield Table(shown, "In own units." if own else "Standardised.")
    yield words("note", scale_sentence(fit, own, names))


def _without_bends(fit: RegressionFit, draws: pd.DataFrame) -> pd.DataFrame:
    """A spline's coefficients mean nothing one by one."""
    return draws.drop(columns=[name for term in fit.terms if isinstance(term, Bend) for name in term.names()])


def scale_sentence(fit: RegressionFit, own_units: bool, names: Names = PLAIN_NAMES) -> str:
    """What the numbers in a summary table are measured in, and where alpha is taken."""
    y, standardised, scale = names.outcome(fit.outcome), fit.outcome.standardised, fit.family.link.scale
    per, changed = "SD" if standardised and not own_units else "unit", f"the {scale}" if scale else y
    sentences, where = [], ""
    if fit.numerics:
        means = listed(
            [
                f"{names(name)} is {names.value(name, one.mean, plain(one.mean, 4))}"
                for name, one in fit.numerics.items()
            ],
            most=6,
        )
        where = " where the numeric predictors are " + (f"at their means ({means})" if standardised else "0")
        sentences.append(f"A beta is the change in {changed} per {per} of its predictor.")
    counted_in = {names.outcome(fit.outcome): names.change(fit.outcome)} if not scale else {}
    counted_in |= {names(name): names.change(name) for name in fit.numerics}
    if per == "unit" and (
        units := [f"{name} in {one.symbol}" for name, one in counted_in.items() if one.symbol]
    ):
        sentences.append(f"Changes count {listed(units)}.")
    if fit.curves:
        sentences.append(
            f"For {names.listed(fit.curves)} that is only the straight part of a curve: read the plot."
        )
    sentences.append(
        f"The alphas add up to {changed}{where}."
        if scale
        else f"An alpha is the {fit.family.quantity} of {y}{where}."
    )
    if per == "SD" and not scale:
        sentences.append(f"All values are in SDs of {y}.")
    if sum(term.holds_levels for term in fit.terms) > 1 and not scale:
        sentences.append("A row adds one alpha per category, so single alphas mean little: read differences.")
    if fit.varying:
        sentences.append(
            "An sd is how much the units differ, and a cor how two of their effects go together."
        )
    return " ".join([*sentences, fit.family.sigma_meaning]).strip()
