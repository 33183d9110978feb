"""A family's quantities that are worked out from the data before any engine runs."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.models.parameters import Groups
from bfa_core.models.variables import Ids, Numeric, Values, cell_code_source


class Trend(NamedTuple):
    """A factor whose log is straight between two values of a column, and level beyond them."""

    column: Numeric
    ends: list[float]
    log_factors: list[float]


@dataclass(frozen=True, eq=False)
class Settled:
    values: Floats  # one, or one for each group
    groups: Groups | None = None
    trends: tuple[Trend, ...] = ()

    @property
    def columns(self) -> list[str]:
        """Those that it differs by."""
        categories = self.groups.categories if self.groups else ()
        return [str(one.name) for one in categories] + [str(one.column.name) for one in self.trends]

    def at(self, values: Values) -> Floats:
        result = self.groups.at(self.values[None], values) if self.groups else self.values[None]
        for column, ends, log_factors in self.trends:
            result = result * np.exp(np.interp(values[column.name], ends, log_factors))
        return result

    def source(self, ids: Ids) -> str:
        """`at` again, as NumPy code."""
        code = repr(float(self.values[0]))
        if groups := self.groups:
            known = f"np.isin({cell_code_source(groups.categories, ids)}, {groups.cells.tolist()})"
            own = f"np.take({self.values.tolist()}, {groups.source(ids)})"
            code = f"np.where({known}, {own}, {float(groups.pooled(self.values))!r})"
        trends = (f"np.exp(np.interp({ids[one.name]}, {ends}, {logs}))" for one, ends, logs in self.trends)
        return " * ".join([code, *trends])
