"""The two models' posteriors, and the data shaded by the weight of each row."""

import numpy as np
import plotly.graph_objects as go

from bfa_core.arrays import Integers, RowNamer
from bfa_core.fits.correlation.influence import BothModels
from bfa_core.fits.interval import Interval
from bfa_core.plots.posterior import DENSITY_AXIS, density_traces
from bfa_core.plots.theme import DATA, HIGHLIGHT, Trace, axis, figure, points, rows_to_draw, thinning_note
from bfa_core.report.correlation_influence import lightest, numbered, weight_text

HEIGHT = 350
LIGHTEST_DRAWN = 100


def both_models_figure(models: BothModels, interval: Interval) -> go.Figure:
    draws = {f"{name.capitalize()} model": fit.draws["rho"] for name, fit in models.fits.items()}
    return figure(
        density_traces(draws, interval), height=HEIGHT, xaxis=axis("Correlation ρ"), yaxis=DENSITY_AXIS
    )


def drawn_rows(models: BothModels) -> Integers:
    """Positions among the rows used. Thinning never drops those that count least."""
    shown = rows_to_draw(models.asked.x.values, models.asked.y.values)
    return np.union1d(shown, lightest(models, LIGHTEST_DRAWN)) if "robust" in models.fits else shown


def weights_figure(models: BothModels, name_rows: RowNamer = numbered) -> go.Figure:
    """Each point's `customdata` is its row's index label. Excluded rows are crosses."""
    fit, shown = models.asked, drawn_rows(models)
    x, y, rows = fit.x, fit.y, fit.rows.used[shown]
    names = name_rows(rows)
    marker: Trace = {"color": DATA, "size": 6 if len(shown) > 300 else 10}
    if "robust" in models.fits:
        weights = models.weights.to_numpy()[shown]
        names = [f"{name}: weight {weight_text(weight)}" for name, weight in zip(names, weights, strict=True)]
        ticks = {"tickvals": [0, 0.5, 1], "ticktext": ["0", "0.5", "≥ 1"]}
        bar = {"title": {"text": "Weight"}, "thickness": 12, "outlinewidth": 0, **ticks}
        scale = [[0, HIGHLIGHT], [0.3, HIGHLIGHT], [0.9, DATA], [1, DATA]]
        marker |= {"color": weights, "cmin": 0, "cmax": 1, "colorscale": scale, "colorbar": bar}
    traces = [points(x.values[shown], y.values[shown], names, marker=marker, customdata=rows.tolist())]
    if len(excluded := fit.excluded):
        cross = {"symbol": "x-thin", "size": 10, "line": {"color": HIGHLIGHT, "width": 2}}
        names = [f"{name}: excluded" for name in name_rows(excluded.index)]
        xs, ys = excluded.to_numpy().T
        traces.append(
            points(xs, ys, names, name="Excluded", marker=cross, customdata=excluded.index.tolist())
        )
    note = thinning_note(len(shown), fit.n)
    # A click on the legend would hide the crosses, which looks as if nothing were excluded.
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False}
    return figure(
        traces, height=HEIGHT, xaxis=axis(x.name), yaxis=axis(y.name), annotations=note, legend=legend
    )
