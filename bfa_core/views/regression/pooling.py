"""How much the units vary, and each one's own estimate: raw, and pooled with the others."""

from functools import partial

import numpy as np
import pandas as pd

from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.fits.regression.units import Units
from bfa_core.plots.intervals import row_layout
from bfa_core.plots.theme import DATA, POSTERIOR, Plot, axis, figure, label, line, many_lines, translucent
from bfa_core.views.axes import column_axis
from bfa_core.views.numbers import as_table, plain
from bfa_core.views.parts import Columns, Figure, Line, Parts, Table, words
from bfa_core.views.regression.subject import Regressed
from bfa_core.views.regression.units import variation_sentence, variation_table
from bfa_core.views.view import Context, view
from bfa_core.work.names import Names
from bfa_core.work.setting import Column, declare

MAX_DRAWN, MAX_LISTED = 40, 2000
GROUPING = declare("data.grouping", Column, label="Units of", quiet=True)
ALONG = declare("data.along", Column, label="Lines along", quiet=True)
_POOLING = (
    "A raw estimate uses only the unit's own rows. A pooled one also learns from the other units, so it is "
    "drawn towards them, most where the unit has few rows or lies far out."
)


@view("Units", Regressed, place=25, tab="Results", applies=lambda subject, _: subject.fit.varies_by)
def units_of_regression(subject: Regressed, context: Context) -> Parts:
    yield from pooling(subject.fit, context)


def pooling(fit: RegressionFit, context: Context) -> Parts:
    grouping, interval = context.one(GROUPING, fit.varies_by, width=260), context.interval
    names = context.names
    for name in context.each(grouping):
        units = fit.units(name)
        # Under a link, a straight line would run outside what the outcome can be.
        along = context.one(ALONG, [] if fit.family.link.scale else units.changing_numerics, width=260)
        yield Line([one for one in (grouping, along) if len(one.choice.options) > 1])
        yield words("answer", variation_sentence(fit, name, interval, names))
        means = context.data.remembered("unit means", (fit, name, interval), partial(units.means, interval))
        drawn = _spread_out(means.sort_values("raw"))
        shown = Figure(
            f"each unit's {fit.family.quantity}, raw and pooled", _means_figure(fit, drawn, interval, names)
        )
        yield Columns([[shown], _lines(fit, units, along.value, names)]) if along.value else shown
        some = f" {len(drawn)} of the {units.count:,} units are drawn." if len(drawn) < units.count else ""
        some += " Raw values include one set of imputed ones." if fit.diagnostics.imputations else ""
        yield words("note", _POOLING + some)
        if not context.for_report:
            yield Table(_means_table(names(name), fit.family.quantity, means.head(MAX_LISTED), interval))
    yield Table(variation_table(fit, interval, names), "Variation between units.")


def _spread_out(ordered: pd.DataFrame) -> pd.DataFrame:
    return ordered.iloc[np.unique(np.linspace(0, len(ordered) - 1, MAX_DRAWN).round().astype(int))]


def _means_figure(fit: RegressionFit, means: pd.DataFrame, interval: Interval, names: Names) -> Plot:
    places, (raw, pooled, lower, upper) = (
        np.arange(len(means)),
        means[["raw", "pooled", "lower", "upper"]].to_numpy().T,
    )
    dots = {"type": "scatter", "mode": "markers", "y": places, "text": [label(one) for one in means.index]}
    dots["hovertemplate"] = "%{text}: %{x:.4~g}<extra></extra>"
    traces = [
        line(*many_lines(np.c_[lower, upper], places[:, None].astype(float)), translucent(POSTERIOR, 0.5)),
        dots | {"x": raw, "name": "Raw", "marker": {"color": DATA, "size": 8, "symbol": "circle-open"}},
        dots | {"x": pooled, "name": f"Pooled, {interval}", "marker": {"color": POSTERIOR, "size": 8}},
    ]
    return figure(traces, xaxis=axis(names.axis(fit.outcome)), **row_layout(list(means.index), 16, 380))


def _lines(fit: RegressionFit, units: Units, x: str, names: Names) -> Parts:
    lines = _spread_out(units.lines(x).dropna().sort_values("raw_slope"))
    ends, traces = lines[["low", "high"]].to_numpy(), []
    for kind, colour, dash in (("raw", DATA, "dot"), ("pooled", POSTERIOR, "solid")):
        rise = lines[[f"{kind}_slope"]].to_numpy() * (ends - lines[["centre"]].to_numpy())
        heights = lines[[f"{kind}_mean"]].to_numpy() + rise
        traces.append(line(*many_lines(ends, heights), colour, kind.capitalize(), width=1.3, dash=dash))
    drawn = figure(traces, height=380, xaxis=column_axis(x, names), yaxis=axis(names.axis(fit.outcome)))
    yield Figure("each unit's line, raw and pooled", drawn)


def _means_table(name: str, quantity: str, means: pd.DataFrame, interval: Interval) -> pd.DataFrame:
    rows = [
        [unit, f"{count:,}", plain(raw, 4), plain(pooled, 4), f"{plain(low, 4)} to {plain(high, 4)}"]
        for unit, count, raw, pooled, low, high in means[
            ["rows", "raw", "pooled", "lower", "upper"]
        ].itertuples()
    ]
    return as_table(rows, [f"Unit ({name})", "Rows", "Raw mean", f"Pooled {quantity}", str(interval)])
