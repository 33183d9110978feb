"""The result under other priors, and as the rows accumulate."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import log
from typing import Any

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats
from bfa_core.errors import InputError
from bfa_core.fits.correlation.fit import CorrelationFit
from bfa_core.fits.correlation.sweeps import Step, Sweep, prior_sensitivity, sequential
from bfa_core.fits.interval import Interval
from bfa_core.models.correlation.model import PRIOR_RANGE, RhoPrior
from bfa_core.plots.intervals import row_layout
from bfa_core.plots.theme import DATA, POSTERIOR, Plot, Trace, axis, figure, label, translucent, zero_line
from bfa_core.views.correlation.bayes_factor import (
    ALTERNATIVE,
    HYPOTHESES,
    _error_text,
    factor_text,
    reading,
)
from bfa_core.views.correlation.sentences import prior_name, rho_estimate
from bfa_core.views.correlation.subject import FLAT, Correlated
from bfa_core.views.factors import MODERATE, power_of_ten
from bfa_core.views.numbers import Estimate, as_table, fixed, probability
from bfa_core.views.parts import Figure, Parts, Table, words
from bfa_core.views.tables import PRIOR_WIDTHS
from bfa_core.views.view import Context, view
from bfa_core.work.names import PLAIN_NAMES, Names

LEFT, RIGHT = [0, 0.45], [0.56, 1]
WEAK = float(np.log10(3))
_PRIORS = (
    "Beta(1, 1) is flat. Larger equal numbers expect ρ nearer to 0. Beta(10, 2) expects a positive "
    "correlation, and Beta(2, 10) a negative one."
)
_ORDER = "Rows enter in the order of your file. If it is sorted, the early steps are not a fair sample."


@view("Sensitivity", Correlated, place=50, is_slow=True, tab="Sensitivity")
def sensitivity(subject: Correlated, context: Context) -> Parts:
    asked = replace(subject.request, prior=FLAT), tuple(subject.levels), context.settings[ALTERNATIVE]
    run = partial(prior_sensitivity, _known=context.data.remembered("other priors", asked, dict))
    yield from _swept(subject, context, run, name="the result under other priors", note=_PRIORS)
    if context.for_report:
        for lead, fit in subject.fits(context).items():
            caption = f"{lead}The result under a wider and a narrower prior."
            yield Table(_wider_and_narrower(fit, context.interval), caption)


@view("Sequence", Correlated, place=55, is_slow=True, tab="Sensitivity")
def sequence(subject: Correlated, context: Context) -> Parts:
    yield from _swept(subject, context, sequential, name="the result as rows accumulate", note=_ORDER)


def _swept(subject: Correlated, context: Context, run: Callable[..., Sweep], name: str, note: str) -> Parts:
    yield (side := context.switch(ALTERNATIVE))
    fit, interval = subject.fit, context.interval
    sweep = context.worked_out(
        name, (fit, side.value), lambda progress: run(fit, alternative=side.value, progress=progress)
    )
    yield words("answer", context.names(subject.lead) + context.names(sweep_sentence(sweep, interval)))
    yield Figure(name, sweep_figure(sweep, interval, context.names), wide=True)
    yield words("note", f"{fit.model.capitalize()} model. {note}")
    yield Table(sweep_table(sweep, interval, context.names))


def _wider_and_narrower(fit: CorrelationFit, interval: Interval) -> pd.DataFrame:
    rows = []
    for name, width in PRIOR_WIDTHS.items():
        # A Beta's a + b is the number of observations that it is worth.
        prior = RhoPrior(*np.clip(np.divide(fit.prior, width), *PRIOR_RANGE))
        try:
            refit = fit if width == 1 else fit.with_prior(prior)
        except InputError:
            rows.append([name, prior_name(prior), "Could not be fitted", "", ""])
            continue
        rho = rho_estimate(refit, interval)
        rows.append([name, prior_name(prior), rho.value, rho.span, probability(rho.above_zero)])
    return as_table(rows, columns=["Prior", "For (ρ + 1) / 2", "Median ρ", str(interval), "P(ρ > 0)"])


def step_name(sweep: Sweep, step: Step) -> str:
    if sweep.varies == "n":
        return f"{step.n:,}"
    return prior_name(step.prior) + (", yours" if step is sweep.own else "")


def sweep_sentence(sweep: Sweep, interval: Interval) -> str:
    return _sensitivity_sentence(sweep, interval) if sweep.varies == "prior" else _sequence_sentence(sweep)


def _sensitivity_sentence(sweep: Sweep, interval: Interval) -> str:
    estimates = [Estimate.of(step.rho, interval, 2) for step in sweep.steps if step.rho is not None]
    medians, decimals = [one.median for one in estimates], min(one.decimals for one in estimates)
    span = f"{fixed(min(medians), decimals)} to {fixed(max(medians), decimals)}"
    text = f"Across {len(estimates)} priors, the estimate runs from {span}."
    factors = sorted((step.bayes_factor for step in sweep.steps if step.bayes_factor), key=lambda f: f.log)
    if not factors:
        return text
    low, high = factors[0], factors[-1]
    verdict = (
        f"always {reading(low)}"
        if reading(low) == reading(high)
        else f"from {reading(low)} to {reading(high)}"
    )
    return f"{text} BF₁₀ runs from {factor_text(low)} to {factor_text(high)}: {verdict}."


def _sequence_sentence(sweep: Sweep) -> str:
    last = sweep.own.bayes_factor
    if last is None:
        return sweep.own.note
    text = f"With all {sweep.own.n:,} rows there is {reading(last)} (BF₁₀ = {factor_text(last)})."
    since = sweep.own.n
    for step in reversed(sweep.steps):
        if step.bayes_factor is None or np.sign(last.log) * step.bayes_factor.log < log(MODERATE):
            break
        since = step.n
    if since == sweep.own.n:
        return text
    return f"{text} At every step shown from {since:,} rows on, the evidence is at least moderate that way."


def sweep_table(sweep: Sweep, interval: Interval, names: Names = PLAIN_NAMES) -> pd.DataFrame:
    rows = []
    for step in sweep.steps:
        rho = None if step.rho is None else Estimate.of(step.rho, interval, 2)
        factor = step.bayes_factor
        rows.append(
            {
                "Prior" if sweep.varies == "prior" else "First rows": step_name(sweep, step),
                "Median ρ": rho.value if rho else "",
                str(interval): rho.span if rho else "",
                "BF₁₀": factor_text(factor) if factor else "",
                "Simulation error": _error_text(factor) if factor else "",
                "Reading": reading(factor) if factor else names(step.note),
            }
        )
    return as_table(rows)


def sweep_figure(sweep: Sweep, interval: Interval, names: Names = PLAIN_NAMES) -> Plot:
    """The estimate on the left and the Bayes factor on the right. Priors run down, and rows across."""
    numbers, words = (
        sweep.summary(interval.prob, interval.kind),
        sweep_table(sweep, interval, names).to_numpy(),
    )
    median, lower, upper = numbers[["median", "lower", "upper"]].to_numpy().T
    log10 = numbers["log_bayes_factor"].to_numpy() / np.log(10)
    by_prior = sweep.varies == "prior"
    along, value = ("y", "x") if by_prior else ("x", "y")
    places = np.arange(len(median)) if by_prior else numbers["n"].to_numpy()

    def marks(values: Floats, texts: list[str], name: str, **extra: Any) -> Trace:
        sizes = [12 if step is sweep.own else 7 for step in sweep.steps]
        return {
            "type": "scatter",
            "mode": "markers" if by_prior else "lines+markers",
            along: places,
            value: values,
            "marker": {"color": POSTERIOR, "size": sizes, "opacity": 1, "line": {"width": 0}},
            "text": [label(text, 120) for text in texts],
            "hoverinfo": "text",
            "name": name,
            "showlegend": False,
        } | extra

    bars = {"array": upper - median, "arrayminus": median - lower, "color": POSTERIOR, "width": 0}
    errors: dict[str, Any] = {f"error_{value}": bars}
    second: dict[str, Any] = {"xaxis": "x2", "yaxis": "y" if by_prior else "y2"}
    traces = [
        marks(median, [f"{row[0]}: {row[1]} ({row[2]})" for row in words], "Estimate", **errors),
        marks(log10, [f"{row[0]}: {row[3]}, {row[5]}" for row in words], "Bayes factor", **second),
    ]
    estimate = axis(f"ρ: median and {interval}")
    factor = axis(f"BF₁₀ for {HYPOTHESES[sweep.alternative]} (grey: weak)", **_factor_ticks(log10))
    weak: Trace = {
        "type": "rect",
        "fillcolor": translucent(DATA, 0.22),
        "line": {"width": 0},
        "layer": "below",
    }
    weak |= {f"{value}0": -WEAK, f"{value}1": WEAK, f"{along}0": 0, f"{along}1": 1}
    if by_prior:
        layout = row_layout([step_name(sweep, step) for step in sweep.steps], 28)
        layout |= {"xaxis": estimate | {"domain": LEFT}, "xaxis2": factor | {"domain": RIGHT}}
        weak |= {"xref": "x2", "yref": "y domain"}
    else:
        ticked = places[:: -2 if len(places) > 6 else -1]
        rows = axis("Rows so far (log scale)", type="log", tickvals=ticked, tickformat=",d")
        layout = {"xaxis": rows | {"domain": LEFT}, "xaxis2": rows | {"domain": RIGHT, "anchor": "y2"}}
        layout |= {"yaxis": estimate, "yaxis2": factor | {"anchor": "x2"}}
        weak |= {"xref": "x2 domain", "yref": "y2"}
    return figure(traces, shapes=[zero_line(value), weak], **layout)


def _factor_ticks(log10: Floats) -> dict[str, Any]:
    """The axis holds logs, since the factors themselves may be too large for a float."""
    low, high = np.nanmin([*log10, -1]), np.nanmax([*log10, 1])
    rough = (high - low) / 5
    step = next(int(m * 10**power) for power in range(12) for m in (1, 2, 5) if m * 10**power >= rough)
    ticks = [step * k for k in range(int(np.ceil(low / step)), int(high // step) + 1)]
    texts = [f"{10.0**tick:g}" if abs(tick) <= 3 else power_of_ten(tick) for tick in ticks]
    return {"tickvals": ticks, "ticktext": texts, "range": [low - rough / 3, high + rough / 3]}
