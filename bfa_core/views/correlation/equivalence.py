"""Whether the correlation is too small to matter."""

import numpy as np
from scipy.special import betainc

from bfa_core.fits.correlation.fit import CorrelationFit
from bfa_core.fits.interval import Interval
from bfa_core.plots.posterior import density_figure
from bfa_core.plots.theme import Plot, shaded
from bfa_core.views.correlation.sentences import rho_estimate
from bfa_core.views.correlation.subject import Correlated
from bfa_core.views.numbers import plain, probability
from bfa_core.views.parts import Figure, Line, Parts, words
from bfa_core.views.view import Context, view
from bfa_core.work.setting import declare_number

LOW = declare_number("correlation.range_low", (-1, 1), default=-0.1, step=0.05, label="Range from")
HIGH = declare_number("correlation.range_high", (-1, 1), default=0.1, step=0.05, label="Range to")
_HINT = "Set the correlations that would be too small to matter, or any other range of interest."


@view("Equivalence", Correlated, place=40, tab="Evidence")
def equivalence(subject: Correlated, context: Context) -> Parts:
    low, high = context.number(LOW, width=170), context.number(HIGH, width=170)
    yield Line([low, high, words("hint", _HINT)])
    asked = subject.fit, low.value, high.value, context.interval
    yield words("answer", context.names(subject.lead) + equivalence_sentence(*asked))
    yield Figure("the posterior and your range", equivalence_figure(*asked))


def equivalence_sentence(fit: CorrelationFit, low: float, high: float, interval: Interval) -> str:
    inside, rho = fit.probability_within(low, high), rho_estimate(fit, interval)
    below = float((fit.draws["rho"] < low).mean())
    before = np.diff(betainc(*fit.prior, [(low + 1) / 2, (high + 1) / 2]))[0]
    if low <= rho.lower and rho.upper <= high:
        verdict = "wholly inside the range"
    elif rho.upper < low or high < rho.lower:
        verdict = "wholly outside the range"
    else:
        verdict = "partly inside the range, so the data do not settle it"
    return (
        f"The probability that ρ lies from {plain(low, 6)} to {plain(high, 6)} is {probability(inside)} "
        f"(before the data: {probability(before)}). That it lies below is {probability(below)}, and above "
        f"{probability(1 - inside - below)}. The {interval}, {rho.span}, is {verdict}."
    )


def equivalence_figure(fit: CorrelationFit, low: float, high: float, interval: Interval) -> Plot:
    title = "Correlation ρ, with your range in grey"
    return density_figure({"Posterior": fit.draws["rho"]}, interval, title, 260, [shaded(low, high)])
