"""PyMC code under construction. The NUTS engine runs it, and the exported script quotes it."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike


@dataclass
class Source:
    """Statements to run inside a `pm.Model`, with `np`, `pm` and `columns` defined.

    Users' text enters only remarks, which are never run.
    """

    columns: dict[str, np.ndarray]
    lines: list[tuple[str, str]] = field(default_factory=list)  # code, and a remark on it
    structure: list[str] = field(default_factory=list)  # models that agree in this share a compilation
    per_row: list[str] = field(default_factory=list)
    rows: str = ""  # code for the rows that count, if not all do

    def prepare(self, code: str, remark: str = "") -> None:
        """Add a line that only works out data."""
        self.lines.append((code, remark))

    def add(self, code: str, remark: str = "") -> None:
        self.prepare(code, remark)
        self.structure.append(code)

    def data(self, name: str, code: str, per_row: bool = False) -> str:
        code = f"({code})[{self.rows}]" if per_row and self.rows else code
        self.prepare(f'{name} = pm.Data("{name}", {code})')
        if per_row:
            self.per_row.append(name)
        return name

    def numbers(self, name: str, values: ArrayLike) -> str:
        return self.data(name, f"np.array({np.asarray(values, dtype=float).tolist()})")

    @property
    def code(self) -> str:
        return "\n".join(code for code, _ in self.lines)

    def __str__(self) -> str:
        return "\n".join(f"{code}  # {remark}" if remark else code for code, remark in self.lines)
