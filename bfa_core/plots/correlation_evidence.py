"""The estimate and the Bayes factor across priors or sample sizes, and a range of practical equivalence."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from bfa_core.arrays import Floats
from bfa_core.fits.correlation.fit import CorrelationFit
from bfa_core.fits.correlation.sweeps import Sweep
from bfa_core.fits.interval import Interval
from bfa_core.plots.intervals import row_layout
from bfa_core.plots.posterior import density_figure
from bfa_core.plots.theme import DATA, POSTERIOR, Trace, axis, figure, label, shaded, translucent, zero_line
from bfa_core.report.correlation_evidence import HYPOTHESES, power_of_ten, step_name, sweep_table

LEFT, RIGHT = [0, 0.45], [0.56, 1]
WEAK = float(np.log10(3))


def equivalence_figure(fit: CorrelationFit, low: float, high: float, interval: Interval) -> go.Figure:
    title = "Correlation ρ, with your range in grey"
    return density_figure({"Posterior": fit.draws["rho"]}, interval, title, 260, [shaded(low, high)])


def sweep_figure(sweep: Sweep, interval: Interval) -> go.Figure:
    """The estimate on the left and the Bayes factor on the right. Priors run down, and rows across."""
    numbers, words = sweep.summary(interval.prob, interval.kind), sweep_table(sweep, interval).to_numpy()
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
