"""The steps that add a column computed from others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

import numpy as np
import pandas as pd

from bfa_core.errors import InputError
from bfa_core.intake.limits import MAX_CELLS
from bfa_core.intake.steps import Step, Tell, numbers_of, require_new_name, with_column
from bfa_core.intake.wording import number_text
from bfa_core.wording import counted, listed, quoted, quoted_list

MAX_CUTS = 29


@dataclass(frozen=True)
class Operation:
    label: str
    arity: int | None  # How many columns it takes. None is two or more.
    name: str  # Templates that take the columns' names.
    phrase: str
    compute: Callable[..., pd.Series]
    undefined: str = "too large to hold"

    def filled(self, template: str, names: Sequence[str]) -> str:
        """For any number of columns, what joins the template's two places is repeated."""
        if self.arity:
            return template.format(*names)
        lead, joint, _ = template.split("{}")
        return lead + joint.join(names)


def _zscore(values: pd.Series) -> pd.Series:
    if not values.min() < values.max():
        raise InputError(f"{quoted(values.name)} does not vary, so it has no z-score")
    return (values - values.mean()) / values.std(ddof=1)


OPERATIONS = {
    "log": Operation("Natural log", 1, "log({})", "the natural log of {}", np.log, "at or below 0"),
    "log1p": Operation(
        "Natural log of (x + 1)", 1, "log({} + 1)", "the natural log of ({} + 1)", np.log1p, "at or below −1"
    ),
    "sqrt": Operation("Square root", 1, "sqrt({})", "the square root of {}", np.sqrt, "below 0"),
    "zscore": Operation("z-score", 1, "z({})", "the z-score of {}", _zscore),
    "square": Operation("Square", 1, "{}²", "the square of {}", np.square),
    "sum": Operation("Sum", None, "{} + {}", "{} plus {}", lambda *each: reduce(np.add, each)),
    "product": Operation("Product", None, "{} * {}", "{} times {}", lambda *each: reduce(np.multiply, each)),
    "difference": Operation("Difference", 2, "{} − {}", "{} minus {}", np.subtract),
    "ratio": Operation("Ratio", 2, "{} / {}", "{} divided by {}", np.divide, "with a divisor of 0"),
}


def _operation(key: str, columns: Sequence[str]) -> Operation:
    if key not in OPERATIONS:
        raise InputError(f"{quoted(key)} is not one of the operations {quoted_list(OPERATIONS, most=20)}.")
    arity = OPERATIONS[key].arity
    if len(columns) != (arity or max(len(columns), 2)):
        takes = counted(arity, "column") if arity else "at least 2 columns"
        raise InputError(f"The operation {quoted(key)} takes {takes}.")
    return OPERATIONS[key]


def derived_name(operation: str, columns: Sequence[str]) -> str:
    """The name to suggest for a derived column, such as 'log(mass)'."""
    chosen = _operation(operation, columns)
    return chosen.filled(chosen.name, columns)


def require_room_for(frame: pd.DataFrame, name: str) -> None:
    require_new_name(frame, name)
    if frame.size + len(frame) > 2 * MAX_CELLS:
        raise InputError(f"the table would grow past {2 * MAX_CELLS:,} cells")


@dataclass(frozen=True)
class Derive(Step):
    name: str
    operation: str
    columns: tuple[str, ...]

    def _phrase(self) -> str:
        operation = _operation(self.operation, self.columns)
        return operation.filled(operation.phrase, [quoted(name) for name in self.columns])

    def describe(self) -> str:
        return f"Add {quoted(self.name)}, {self._phrase()}"

    def apply(self, frame: pd.DataFrame, tell: Tell) -> pd.DataFrame:
        operation = _operation(self.operation, self.columns)
        require_room_for(frame, self.name)
        inputs = [numbers_of(frame, column) for column in self.columns]
        with np.errstate(all="ignore"):
            values = operation.compute(*inputs)
        defined = np.isfinite(values)
        if lost := int((np.all([column.notna() for column in inputs], axis=0) & ~defined).sum()):
            tell(
                f"{quoted(self.name)} is missing in {counted(lost, 'more row')}: {self._phrase()} "
                f"is undefined for {counted(lost, 'value')} {operation.undefined}."
            )
        return with_column(frame, self.name, values.where(defined))


@dataclass(frozen=True)
class Bands(Step):
    """An ordered category. Each cut is the lowest value of a band."""

    name: str
    column: str
    cuts: tuple[float, ...]

    def describe(self) -> str:
        cuts = listed(map(number_text, self.cuts), most=MAX_CUTS)
        return f"Add {quoted(self.name)}, bands of {quoted(self.column)} cut at {cuts}"

    def apply(self, frame: pd.DataFrame, tell: Tell) -> pd.DataFrame:
        require_room_for(frame, self.name)
        cuts = sorted(set(self.cuts))
        texts = [number_text(cut) for cut in cuts]
        if not 1 <= len(set(texts)) == len(cuts) <= MAX_CUTS or not np.isfinite(cuts).all():
            raise InputError(f"it needs from 1 to {MAX_CUTS} different numbers to cut at")
        between = (f"{low} to under {high}" for low, high in pairwise(texts))
        labels = pd.Index([f"under {texts[0]}", *between, f"{texts[-1]} and over"], dtype="str")
        values = numbers_of(frame, self.column)
        codes = np.where(values.isna(), -1, np.searchsorted(cuts, values, side="right"))
        bands = pd.Categorical.from_codes(codes, labels, ordered=True).remove_unused_categories()
        if empty := [label for label in labels if label not in bands.categories]:
            tell(f"In {quoted(self.name)}, no row is {quoted_list(empty, 'or')}.")
        return with_column(frame, self.name, bands)
