"""A matrix of correlations in words and as a table."""

import pandas as pd

from bfa_core.fits.correlation.matrix import CorrelationMatrix
from bfa_core.fits.interval import Interval
from bfa_core.report.numbers import Estimate, as_table, probability
from bfa_core.wording import listed

WHOLE_TABLE = "Groups and excluded rows do not apply to the matrix."


def matrix_estimates(matrix: CorrelationMatrix, interval: Interval) -> dict[tuple[str, str], Estimate]:
    """For the pairs that could be fitted."""
    summary = matrix.summary(interval.prob, interval.kind)
    numbers = summary[["median", "lower", "upper", "p_positive"]].to_numpy().tolist()
    return {
        pair: Estimate.of_summary(median, lower, upper, positive, min_decimals=2)
        for (pair, cell), (median, lower, upper, positive) in zip(matrix.cells.items(), numbers, strict=True)
        if cell.rho is not None
    }


def matrix_sentence(matrix: CorrelationMatrix, interval: Interval) -> str:
    estimates = matrix_estimates(matrix, interval)
    if not estimates:
        return "No pair can be fitted. The table says why."
    pair = max(estimates, key=lambda pair: abs(estimates[pair].median))
    rho, what = estimates[pair], "partial correlation" if matrix.given else "correlation"
    lead = f"Adjusted for {listed(matrix.given)}, the" if matrix.given else "The"
    if len(estimates) > 1:
        what = f"strongest of {len(estimates):,} {what}s, that"
    return (
        f"{lead} {what} between {pair[0]} and {pair[1]}{',' if len(estimates) > 1 else ''} is "
        f"{rho.with_interval(interval, f'n = {matrix.cells[pair].n:,}')}."
    )


def matrix_rows_sentence(matrix: CorrelationMatrix) -> str:
    """Which rows and models were used, and how many pairs have no result."""
    cells, total = matrix.cells.values(), matrix.total_rows
    fewest, most = min(cell.n for cell in cells), max(cell.n for cell in cells)
    if fewest == total:
        text = f"Every pair has all {total:,} rows."
    elif matrix.deletion == "listwise":
        text = f"Every pair has the same {most:,} of {total:,} rows: those with no gap in any chosen column."
    else:
        count = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
        text = f"Each pair has the rows with no gap in the columns that it needs: {count} of {total:,}."
    models = [cell.model for cell in cells]
    kinds = {"robust": "robust", "normal": "normal", "": "not fitted"}
    counts = [f"{models.count(model):,} {name}" for model, name in kinds.items() if model in models]
    return f"{text} Pairs: {', '.join(counts)}."


def matrix_table(matrix: CorrelationMatrix, interval: Interval) -> pd.DataFrame:
    estimates, rows = matrix_estimates(matrix, interval), []
    for pair, cell in matrix.cells.items():
        rho = estimates.get(pair)
        rows.append(
            {
                "First": pair[0],
                "Second": pair[1],
                "n": cell.n,
                "Median partial ρ" if matrix.given else "Median ρ": rho.value if rho else "",
                str(interval): rho.span if rho else "",
                "P(ρ > 0)": probability(rho.above_zero) if rho else "",
                "Model": cell.model or "not fitted",
                "Note": cell.note,
            }
        )
    table = as_table(rows)
    return table if table["Note"].any() else table.drop(columns="Note")
