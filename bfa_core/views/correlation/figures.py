"""The two halves of Bååth's figure: the posterior of rho, and the data under the fitted model."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import betaln, poch

from bfa_core.arrays import Floats, RowNamer
from bfa_core.fits.correlation.fit import CorrelationFit
from bfa_core.fits.interval import Interval
from bfa_core.models.correlation.model import RhoPrior, Variable
from bfa_core.plots.posterior import DENSITY_AXIS, density_traces
from bfa_core.plots.theme import (
    DATA,
    POSTERIOR,
    PRIOR,
    Plot,
    Trace,
    area,
    axis,
    figure,
    label,
    line,
    many_lines,
    piles,
    points,
    rows_to_draw,
    thinning_note,
    translucent,
    zero_line,
)
from bfa_core.views.axes import column_axis
from bfa_core.work.names import PLAIN_NAMES, Names

MARGINAL_CURVES = 15


def prior_curve(prior: RhoPrior) -> tuple[Floats, Floats]:
    a, b = prior
    unit = np.linspace(0.002, 0.998, 200)
    return 2 * unit - 1, np.exp((a - 1) * np.log(unit) + (b - 1) * np.log1p(-unit) - betaln(a, b)) / 2


def rho_figure(fits: Mapping[str, CorrelationFit], interval: Interval, height: int = 220) -> Plot:
    """The prior and each fit's posterior."""
    draws = {name: fit.draws["rho"].to_numpy() for name, fit in fits.items()}
    traces = density_traces(draws, interval)
    prior = line(*prior_curve(next(iter(fits.values())).prior), PRIOR, "Prior", dash="dash")

    span, title = [-1.0, 1.0], "Correlation ρ"
    low, high = min(map(np.min, draws.values())), max(map(np.max, draws.values()))
    if high - low < 0.04:
        # On the whole range such a posterior would be a hairline.
        span, title = [max(-1, 2 * low - high), min(1, 2 * high - low)], "Correlation ρ (zoomed in)"
    x_axis = axis(title, range=span)
    return figure([prior, *traces], height=height, xaxis=x_axis, yaxis=DENSITY_AXIS, shapes=[zero_line()])


def scatter_figure(
    fit: CorrelationFit, name_rows: RowNamer, height: int = 370, names: Names = PLAIN_NAMES
) -> Plot:
    x, y = fit.x, fit.y
    inner, outer = fit.predictive_ellipses((0.5, 0.95))
    shown = rows_to_draw(x.values, y.values)
    piled = piles(x.values, y.values, lambda rows: name_rows(fit.rows.used[rows]))
    x_span, y_span = _span(x.values, outer[0]), _span(y.values, outer[1])
    traces = [
        area(outer[0], outer[1], POSTERIOR, 0.18, "95% of new data"),
        area(inner[0], inner[1], POSTERIOR, 0.32, "50%"),
        piled or points(x.values[shown], y.values[shown], name_rows(fit.rows.used[shown])),
        *(trace | {"yaxis": "y2"} for trace in _marginal(fit, "x", x_span)),
        *(trace | {"x": trace["y"], "y": trace["x"], "xaxis": "x2"} for trace in _marginal(fit, "y", y_span)),
    ]
    return figure(
        traces,
        height=height,
        xaxis=variable_axis(x, names, domain=[0, 0.85], range=x_span),
        yaxis=variable_axis(y, names, domain=[0, 0.83], range=y_span),
        xaxis2=DENSITY_AXIS | {"domain": [0.86, 1]},
        yaxis2=DENSITY_AXIS | {"domain": [0.84, 1]},
        title={} if piled else thinning_note(len(shown), fit.n),
    )


def variable_axis(variable: Variable, names: Names = PLAIN_NAMES, **options: Any) -> dict[str, Any]:
    """A worded scale shows its words."""
    if labels := variable.labels:
        options |= {"tickvals": list(labels), "ticktext": [label(one, 24) for one in labels.values()]}
    return column_axis(variable.name, names, **options)


def spread_out(values: Floats, seed: int) -> Floats:
    """A coarse column's values, each moved a little so that equal rows can be told apart."""
    levels = np.unique(values)
    if len(levels) < 2 or len(levels) > min(20, len(values) / 3):
        return values
    return values + np.diff(levels).min() * np.random.default_rng(seed).uniform(-0.25, 0.25, len(values))


def _span(values: Floats, ellipse: Floats) -> tuple[float, float]:
    """All the data, and the ellipse too unless it would dwarf them."""
    low, high = values.min(), values.max()
    width = high - low
    low, high = np.clip(ellipse.min(), low - width, low), np.clip(ellipse.max(), high, high + width)
    # A rating's bar and its piles of points reach half a step beyond it.
    room = width / (25 if len(levels := np.unique(values[:5000])) > 12 else 2 * max(len(levels) - 1, 1))
    return float(low - room), float(high + room)


def _marginal(fit: CorrelationFit, which: str, span: tuple[float, float]) -> list[Trace]:
    """A histogram of one column, under the marginal densities of a few posterior draws."""
    variable = fit.x if which == "x" else fit.y
    counts, edges = np.histogram(variable.values - variable.centre, _bins(variable.values - variable.centre))
    heights = counts / (fit.n * np.diff(edges))
    histogram = area(np.repeat(edges + variable.centre, 2), np.r_[0, np.repeat(heights, 2), 0], DATA, 0.45)

    if variable.ranks:
        return [histogram]
    some = slice(None, None, len(fit.draws) // MARGINAL_CURVES)
    mu, sigma, nu = (
        fit.draws[name].to_numpy()[some, None] for name in (f"mu_{which}", f"sigma_{which}", "nu")
    )
    nu = np.minimum(nu, 1e6)
    # Extra points near the centre keep the peak smooth when outliers stretch the axis.
    core = np.clip(np.median(mu) + np.median(sigma) * np.linspace(-3, 3, 31), *span)
    grid = np.union1d(np.linspace(*span, 21), core)
    peak = poch(nu / 2, 0.5) / (np.sqrt(nu * np.pi) * sigma)
    curves = peak * (1 + ((grid - mu) / sigma) ** 2 / nu) ** (-(nu + 1) / 2)
    return [histogram, line(*many_lines(grid, curves), translucent(POSTERIOR, 0.45), width=1)]


def _bins(values: Floats) -> Floats:
    levels = np.unique(values[:5000])
    gap = np.diff(levels).min() if len(levels) > 1 else np.inf
    if len(levels) <= 20 and np.ptp(values) < 40 * gap < np.inf:
        # One bar for each point of a rating scale.
        return np.arange(values.min() - gap / 2, values.max() + gap, gap)
    return np.linspace(values.min(), values.max(), 1 + int(np.clip(1.5 * np.sqrt(len(values)), 5, 40)))
