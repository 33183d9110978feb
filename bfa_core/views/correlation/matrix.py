"""Many columns correlated at once, under the model and the prior of the pair above."""

import textwrap
from typing import Any

import pandas as pd

from bfa_core.fits.correlation.matrix import MAX_COLUMNS, CorrelationMatrix, correlate_matrix
from bfa_core.fits.interval import Interval
from bfa_core.plots.theme import DATA, HIGHLIGHT, POSTERIOR, Plot, axis, figure, label, translucent
from bfa_core.views.correlation.sentences import kind_of_correlation, size_text
from bfa_core.views.correlation.subject import Pair
from bfa_core.views.numbers import Estimate, as_table, fixed, probability
from bfa_core.views.parts import Changes, Columns, Figure, Parts, Table, words
from bfa_core.views.view import Context, view
from bfa_core.wording import counted
from bfa_core.work.declared import TAB, X, Y
from bfa_core.work.names import PLAIN_NAMES, Names
from bfa_core.work.setting import Column, declare, declare_choice

# Up to these numbers of columns, a cell has room for its interval and n, and for its estimate.
ROOM_FOR_ALL, ROOM_FOR_ESTIMATE = 7, 20
# Translucent, so that zero is the colour of the page and the page's text colour stays legible.
SCALE = [
    [0, translucent(HIGHLIGHT, 0.8)],
    [0.5, translucent(HIGHLIGHT, 0.03)],
    [0.5, translucent(POSTERIOR, 0.03)],
    [1, translucent(POSTERIOR, 0.8)],
]
# Where models are mixed, all but the first of these that occurs are marked.
MARKS = {"robust": "", "normal": "*", "rank": "†", "polychoric": "‡"}
WHOLE_TABLE = "Groups and excluded rows do not apply to the matrix."
# Large data start with fewer pairs, as each takes seconds.
FIRST_COLUMNS, FIRST_COLUMNS_IF_LARGE, LARGE = 6, 3, 20_000
COLUMNS = declare("correlation.matrix", list[Column], label="Columns", sticky=True)
GIVEN = declare(
    "correlation.given",
    list[Column],
    label="Adjust for",
    help="Gives partial correlations: how two columns go together once the straight-line effects of these "
    "columns are taken out of both. A column that is adjusted for leaves the matrix.",
)
DELETION = declare_choice(
    "correlation.deletion",
    {"pairwise": "Pairwise", "listwise": "Listwise"},
    label="Missing values",
    help="Pairwise: each pair uses every row that has both values. Listwise: all pairs use the same rows, "
    "those with no gap in any chosen column.",
)


# Only a matrix that the visitor has looked at belongs in their report.
@view("Matrix", Pair, place=70, is_slow=True, in_report=lambda _, context: COLUMNS in context.settings)
def matrix(subject: Pair, context: Context) -> Parts:
    data, interval, request = context.data, context.interval, subject.request
    offered, names = data.correlatable, context.names
    first = offered[: FIRST_COLUMNS if len(data.frame) < LARGE else FIRST_COLUMNS_IF_LARGE]
    yield (chosen := context.several(COLUMNS, offered, first, max_selections=MAX_COLUMNS))
    given, deletion = context.several(GIVEN, data.variables, placeholder="Nothing"), context.switch(DELETION)
    yield Columns([[given], [deletion]], (3, 1))
    columns = tuple(name for name in chosen.value[:MAX_COLUMNS] if name not in given.value)
    if len(columns) < 2:
        yield words("prompt", "Choose at least two columns, besides any that you adjust for.")
        return

    asked = {
        "given": tuple(given.value),
        "deletion": deletion.value,
        "prior": request.prior,
        "model": request.model,
        "clusters": request.clusters,
        "time": request.time,
    }
    found = context.worked_out(
        "matrix",
        (columns, *asked.values()),
        lambda progress: correlate_matrix(data.frame, columns, **asked, progress=progress),
    )

    def opened(position: int) -> Changes:
        # A click can come from a larger matrix that was still on the screen.
        pairs = list(found.cells)[position : position + 1]
        return {X: pairs[0][0], Y: pairs[0][1], TAB["correlation"]: "Matrix"} if pairs else {}

    yield words("answer", matrix_sentence(found, interval, names))
    figure = matrix_figure(found, interval, () if context.for_report else (request.x, request.y), names)
    yield Figure("the correlation of every pair", figure, on_click=opened, leads_to_top=True, wide=True)
    whole = f" {WHOLE_TABLE}" if request.by or request.exclude else ""
    yield words("note", matrix_rows_sentence(found, names) + whole)
    hint = "Click a cell to open that pair at the top of the page."
    if given.value or deletion.value == "listwise":
        hint += " There it has all its own rows and no adjustment, so its number may differ."
    yield words("hint", hint)
    yield Table(matrix_table(found, interval, names), "Every pair.")


def matrix_estimates(matrix: CorrelationMatrix, interval: Interval) -> dict[tuple[str, str], Estimate]:
    """For the pairs that could be fitted."""
    summary = matrix.summary(interval.prob, interval.kind)
    numbers = summary[["median", "lower", "upper", "p_positive"]].to_numpy().tolist()
    return {
        pair: Estimate.of_summary(median, lower, upper, positive, min_decimals=2)
        for (pair, cell), (median, lower, upper, positive) in zip(matrix.cells.items(), numbers, strict=True)
        if cell.rho is not None
    }


def matrix_sentence(matrix: CorrelationMatrix, interval: Interval, names: Names = PLAIN_NAMES) -> str:
    estimates = matrix_estimates(matrix, interval)
    if not estimates:
        return "No pair can be fitted. The table says why."
    pair = max(estimates, key=lambda pair: abs(estimates[pair].median))
    rho, models = estimates[pair], {matrix.cells[one].model for one in estimates}
    what = "partial " * bool(matrix.given) + kind_of_correlation(models.pop() if len(models) == 1 else "")
    lead = f"Adjusted for {names.listed(matrix.given)}, the" if matrix.given else "The"
    if len(estimates) > 1:
        what = f"strongest of {len(estimates):,} {what}s, that"
    return (
        f"{lead} {what} between {names.listed(pair)}{',' if len(estimates) > 1 else ''} is "
        f"{rho.with_interval(interval, size_text(matrix.cells[pair].n, matrix.cells[pair].basis, names))}."
    )


def matrix_rows_sentence(matrix: CorrelationMatrix, names: Names = PLAIN_NAMES) -> str:
    """Which rows and models were used, and how many pairs have no result."""
    cells, total = matrix.cells.values(), matrix.total_rows
    fewest, most = min(cell.rows for cell in cells), max(cell.rows for cell in cells)
    if fewest == total:
        text = f"Every pair has all {total:,} rows."
    elif matrix.deletion == "listwise":
        text = f"Every pair has the same {most:,} of {total:,} rows: those with no gap in any chosen column."
    else:
        count = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
        text = f"Each pair has the rows with no gap in the columns that it needs: {count} of {total:,}."
    models = [cell.model for cell in cells]
    kinds = {model: model for model in MARKS} | {"": "not fitted"}
    counts = [f"{models.count(model):,} {name}" for model, name in kinds.items() if model in models]
    text += f" Pairs: {', '.join(counts)}."
    if units := list(dict.fromkeys(name for cell in cells for name in cell.basis.clusters)):
        text += f" Each allows for repeated rows per {names.listed(units, 'or')}."
    if changed := [cell.basis.time for cell in cells if cell.basis.of_changes]:
        pairs = counted(len(changed), "pair")
        time = names(changed[0])
        text += f" Levels would mislead for {pairs}, so there the changes over {time} are correlated."
    return text


def matrix_table(matrix: CorrelationMatrix, interval: Interval, names: Names = PLAIN_NAMES) -> pd.DataFrame:
    estimates, rows = matrix_estimates(matrix, interval), []
    for pair, cell in matrix.cells.items():
        rho = estimates.get(pair)
        rows.append(
            {
                "First": names(pair[0]),
                "Second": names(pair[1]),
                "n": cell.n,
                "Median partial ρ" if matrix.given else "Median ρ": rho.value if rho else "",
                str(interval): rho.span if rho else "",
                "P(ρ > 0)": probability(rho.above_zero) if rho else "",
                "Model": cell.model or "not fitted",
                "Note": names(cell.note),
            }
        )
    table = as_table(rows)
    return table if table["Note"].any() else table.drop(columns="Note")


def matrix_figure(
    matrix: CorrelationMatrix, interval: Interval, marked: tuple[str, ...] = (), names: Names = PLAIN_NAMES
) -> Plot:
    """Each cell's `customdata` is the position of its pair in `matrix.cells`. `marked` is outlined."""
    columns, size = matrix.columns, len(matrix.columns) - 1
    estimates = matrix_estimates(matrix, interval)
    grids: dict[str, list[list[Any]]] = {
        name: [[None] * size for _ in range(size)] for name in ("z", "hovertext", "customdata")
    }
    written: dict[str, list[Any]] = {"x": [], "y": [], "text": []}
    used = {cell.model for cell in matrix.cells.values()}
    shapes, marks = [], dict([(model, mark) for model, mark in MARKS.items() if model in used][1:])
    for position, ((x, y), cell) in enumerate(matrix.cells.items()):
        across, down, rho = columns.index(x), columns.index(y) - 1, estimates.get((x, y))
        if rho:
            hover = [
                rho.with_interval(interval),
                f"{size_text(cell.n, cell.basis, names)}, {cell.model} model",
            ]
            short = rho.value if len(columns) <= ROOM_FOR_ALL else _short(rho.median, len(columns))
            short += marks.get(cell.model, "")
            text = (
                f"<b>{short}</b><br>{rho.span}<br>n = {cell.n:,}" if len(columns) <= ROOM_FOR_ALL else short
            )
        else:
            hover, text = (
                textwrap.wrap(names(cell.note), 55),
                "not fitted" if len(columns) <= ROOM_FOR_ALL else "×",
            )
        grids["z"][down][across] = rho.median if rho else 0
        grids["hovertext"][down][across] = "<br>".join(
            label(one, 90) for one in [names.listed((x, y)), *hover]
        )
        grids["customdata"][down][across] = position
        if len(columns) <= ROOM_FOR_ESTIMATE or not rho:
            for name, value in {"x": across, "y": down, "text": text}.items():
                written[name].append(value)
        if {x, y} == set(marked):
            corners = {"x0": across - 0.5, "x1": across + 0.5, "y0": down - 0.5, "y1": down + 0.5}
            shapes.append({"type": "rect", "line": {"color": DATA, "width": 2.5}, **corners})

    bar = {"title": {"text": "Partial ρ" if matrix.given else "ρ"}, "thickness": 12, "outlinewidth": 0}
    colours = {"colorscale": SCALE, "zmin": -1, "zmax": 1, "colorbar": bar | {"tickvals": [-1, 0, 1]}}
    heat = {"type": "heatmap", "xgap": 2, "ygap": 2, "hoverinfo": "text", "hoverongaps": False}
    font = {"size": 12 if len(columns) <= 14 else 10}
    words = {"type": "scatter", "mode": "text", "hoverinfo": "skip", "textfont": font, "showlegend": False}
    title = f"Median, {interval} and rows" if len(columns) <= ROOM_FOR_ALL else "Median"
    if marks and len(columns) <= ROOM_FOR_ESTIMATE:
        title += f" ({', '.join(f'{mark} {model} model' for model, mark in marks.items())})"
    # Slanting the other way would push the last name off the chart.
    slant = {} if len(columns) <= ROOM_FOR_ALL else {"tickangle": -40}
    # `meta` is the title for an export whose cells have room for one line only.
    return figure(
        [heat | colours | grids, words | written | {"meta": "Median"}],
        height=130 + 58 * size if len(columns) <= ROOM_FOR_ALL else 170 + max(20 * size, 380),
        xaxis=_named_axis(title, list(map(names, columns[:-1])), [-0.5, size - 0.5]) | slant,
        yaxis=_named_axis("", list(map(names, columns[1:])), [size - 0.5, -0.5]),
        shapes=shapes,
    )


def _short(rho: float, columns: int) -> str:
    text = fixed(rho, 2)
    return text.replace("0.", ".") if columns > 14 else text


def _named_axis(title: str, names: list[str], span: list[float]) -> dict[str, Any]:
    ticks: dict[str, Any] = {
        "tickvals": list(range(len(names))),
        "ticktext": [label(name) for name in names],
    }
    return axis(title, range=span, showgrid=False, fixedrange=True, **ticks)
