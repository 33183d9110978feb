"""A family's quantities that are worked out from the data before any engine runs."""

from dataclasses import dataclass

from bfa_core.arrays import Floats
from bfa_core.models.parameters import Groups
from bfa_core.models.spread_shape import Profile, SpreadShape
from bfa_core.models.variables import Ids, Values, cell_code_source


@dataclass(frozen=True, eq=False)
class Settled:
    values: Floats  # one, or one for each group
    groups: Groups | None = None
    trends: tuple[Profile, ...] = ()

    @property
    def columns(self) -> list[str]:
        """Those that it differs by."""
        categories = self.groups.categories if self.groups else ()
        return [str(one.name) for one in categories] + [str(one.column.name) for one in self.trends]

    def at(self, values: Values) -> Floats:
        result = self.groups.at(self.values[None], values) if self.groups else self.values[None]
        return result * SpreadShape(self.trends).at(values) if self.trends else result

    def source(self, ids: Ids) -> str:
        """`at` again, as NumPy code."""
        code = repr(float(self.values[0]))
        if groups := self.groups:
            known = f"np.isin({cell_code_source(groups.categories, ids)}, {groups.cells.tolist()})"
            own = f"np.take({self.values.tolist()}, {groups.source(ids)})"
            code = f"np.where({known}, {own}, {float(groups.pooled(self.values))!r})"
        return f"{code} * {SpreadShape(self.trends).source(ids)}" if self.trends else code
