"""A one-line summary of each column."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from bfa_core.wording import listed

_BINS = 12
_MOST_BARS = 30


def profile(frame: pd.DataFrame, roles: Mapping[str, str] | None = None) -> pd.DataFrame:
    """One row per column: `name`, `kind`, `missing`, `values` (range or levels) and `histogram` (counts).

    The kind is "number", "category" or "text", unless the column has the role "id" or "date".
    """
    rows = []
    for name, column in frame.items():
        kind, values, histogram = _summarise(column)
        rows.append(
            (name, (roles or {}).get(str(name), kind), len(column) - column.count(), values, histogram)
        )
    return pd.DataFrame(rows, columns=["name", "kind", "missing", "values", "histogram"])


def _summarise(column: pd.Series) -> tuple[str, str, list[int]]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, levels = column.cat.codes.to_numpy(), column.cat.categories
        counts = np.bincount(codes[codes >= 0], minlength=len(levels))
        return "category", listed(levels.tolist(), most=6), counts[:_MOST_BARS].tolist()
    if pd.api.types.is_numeric_dtype(column):
        return "number", *_summarise_numbers(column.to_numpy(dtype=float, na_value=np.nan))
    if pd.api.types.is_datetime64_any_dtype(column):
        return "date", f"{column.min().date()} to {column.max().date()}" if column.count() else "", []
    examples = [str(text)[:30] for text in column.dropna().head(100).unique()]
    return "text", ", ".join(examples[:3]) + (", …" if len(examples) > 3 else ""), []


def _summarise_numbers(values: np.ndarray) -> tuple[str, list[int]]:
    values = values[np.isfinite(values)]
    if not len(values):
        return "", []
    low, high = values.min(), values.max()
    if low == high:
        return _short(low), [len(values)]
    if high / 2 - low / 2 < _MOST_BARS / 2 and (np.rint(values) == values).all():
        bins = values - low  # One bar per point of a scale; even bins would leave false gaps.
    else:
        bins = np.minimum((values / 2 - low / 2) / (high / 2 - low / 2) * _BINS, _BINS - 1)
    return f"{_short(low)} to {_short(high)}", np.bincount(bins.astype(np.intp)).tolist()


def _short(value: float) -> str:
    return f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.6g}"
