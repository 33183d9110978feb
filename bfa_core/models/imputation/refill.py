"""The same model on another completed table. Its scales, knots and priors stay, so draws can be pooled."""

from collections.abc import Mapping
from copy import copy
from dataclasses import fields, is_dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from bfa_core.arrays import Integers
from bfa_core.models.design import Design
from bfa_core.models.families.base import Family
from bfa_core.models.families.leveled import Leveled
from bfa_core.models.families.positive import Positive
from bfa_core.models.imputed_rows import ImputedRows
from bfa_core.models.model import RegressionModel
from bfa_core.models.outcome import Outcome
from bfa_core.models.parameters import Groups
from bfa_core.models.terms.varying import UnitMean
from bfa_core.models.variables import Category, Numeric, TwoNumbers, cell_codes


def on_table(model: RegressionModel, rows: ImputedRows, table: int) -> RegressionModel:
    """The model as it is fitted, which may have one row for each unit."""
    unit = model.measured_once_in
    counted: Integers | slice = np.unique(unit.codes, return_index=True)[1] if unit else slice(None)
    values = {
        one.name: rows.completed(one.name, one.observed(slice(None))[0], table)[counted]
        for one in model.columns
        if one.name in rows.filled
    }
    model = model.as_fitted
    moved = _Refill(values, model.family).of(model)
    family = copy(model.family)
    # Whatever else it has worked out, such as its reference level, must stay.
    if isinstance(family, Leveled) and moved.outcome.levels:
        family.levels = moved.outcome.levels
    if isinstance(family, Positive):
        dispersion = family.settled["dispersion"].at(moved.design.observed())[0]
        family = replace(family, row_weights=1 / np.broadcast_to(dispersion, moved.design.n))
    return replace(moved, family=family, least_squares=family.first_fit(moved.design, moved.outcome))


class _Refill:
    """Copies whatever holds a column whose values change. Parts that were one object remain one."""

    def __init__(self, values: Mapping[str, np.ndarray], family: Family) -> None:
        self.values, self.family = values, family
        self.done: dict[int, Any] = {}

    def of(self, part: Any) -> Any:
        if id(part) not in self.done:
            self.done[id(part)] = self._changed(part)
        return self.done[id(part)]

    def _changed(self, part: Any) -> Any:
        match part:
            case Outcome():
                fresh = self.family.outcome(
                    self.of(part.column), self.of(part.size), part.event, part.standardised
                )
                return replace(fresh, mean=part.mean, sd=part.sd)
            case UnitMean():
                coding, codes = self.of(part.of), part.unit.codes
                seen = coding.column.observed(slice(None))[0]
                own = seen == coding.level if isinstance(coding.column, Category) else seen
                by_unit = np.bincount(codes, own) / np.bincount(codes)
                return replace(part, values=by_unit[codes], of=coding, by_unit=by_unit)
            case Numeric() if part.name in self.values:
                return replace(part, values=self.values[part.name].astype(float))
            case TwoNumbers() if part.name in self.values:
                return replace(part, codes=1 * (self.values[part.name] == part.numbers[1]))
            case Category() if part.name in self.values:
                return replace(part, codes=self.values[part.name])
            case Groups():
                categories = self.of(part.categories)
                codes = pd.Index(part.cells).get_indexer(pd.Index(cell_codes(categories)))
                # A row that lands in a cell with no spread of its own keeps the spread that it had.
                codes = np.where(codes < 0, part.codes, codes)
                is_whole = len(np.unique(codes)) == len(part.cells)
                return replace(part, categories=categories, codes=codes if is_whole else part.codes)
            case Design():
                design = copy(part)
                vars(design).update({name: self.of(one) for name, one in vars(part).items()})
                vars(design).pop("small_matrix", None)
                return design
            case Family() | Numeric() | Category() | ImputedRows():
                return part
        return self._with_parts(part)

    def _with_parts(self, part: Any) -> Any:
        if isinstance(part, dict):
            return {self.of(key): self.of(one) for key, one in part.items()}
        if isinstance(part, tuple | list):
            items = [self.of(one) for one in part]
            if all(new is old for new, old in zip(items, part, strict=True)):
                return part
            return type(part)(*items) if hasattr(part, "_fields") else type(part)(items)
        if is_dataclass(part) and not isinstance(part, type):
            before = {one.name: getattr(part, one.name) for one in fields(part) if one.init}
            changed = {name: new for name, old in before.items() if (new := self.of(old)) is not old}
            return replace(part, **changed) if changed else part
        return part
