"""The cells of a text file or a sheet, before anything is known about their meaning."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_ROWS_WORTH_THREADS = 50_000


@dataclass(frozen=True)
class Cells:
    """One column's text, trimmed; a blank cell is ''."""

    text: pa.StringArray
    # Marks the cells that a workbook stores as numbers: their text always has a decimal point.
    stored: np.ndarray | None = None

    def take(self, rows: np.ndarray) -> "Cells":
        """The cells of some rows, given in ascending order."""
        unbroken = len(rows) and rows[-1] - rows[0] == len(rows) - 1
        text = self.text.slice(rows[0], len(rows)) if unbroken else self.text.take(rows)
        return Cells(text, None if self.stored is None else self.stored[rows])


@dataclass(frozen=True)
class Grid:
    columns: list[Cells]
    lines: np.ndarray  # Where each row starts in the file, counted from 1.
    widths: np.ndarray  # How many fields each row had before it was padded.
    separator: str | None  # None for a sheet.
    quotes_first_column: bool = False

    @property
    def place(self) -> str:
        """What the user calls the thing that `lines` counts."""
        return "row" if self.separator is None else "line"

    @cached_property
    def filled(self) -> np.ndarray:
        """Rows by columns: whether the cell holds anything."""
        filled = np.empty((len(self.lines), len(self.columns)), dtype=bool, order="F")
        for position, cells in enumerate(self.columns):
            np.greater(pc.binary_length(cells.text).to_numpy(), 0, out=filled[:, position])
        return filled

    def rows(self, rows: np.ndarray) -> list[tuple[str, ...]]:
        return list(zip(*(cells.take(rows).text.to_pylist() for cells in self.columns), strict=True))

    def row(self, row: int) -> tuple[str, ...]:
        return self.rows(np.array([row]))[0]


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    """Whether each cell holds the pattern, in any letter case."""
    return pc.match_substring_regex(text, pattern, ignore_case=True).to_numpy(zero_copy_only=False)


def map_columns[Column, Result](
    work: Callable[[Column], Result], columns: Iterable[Column], rows: int
) -> list[Result]:
    """Long columns are worked on side by side, as Arrow and NumPy release the interpreter's lock."""
    if rows < _ROWS_WORTH_THREADS:
        return list(map(work, columns))
    with ThreadPoolExecutor(min(pa.cpu_count(), 4)) as pool:
        return list(pool.map(work, columns))
