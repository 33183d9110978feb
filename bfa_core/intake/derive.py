"""The step that adds a column computed from others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bfa_core.errors import InputError
from bfa_core.intake.limits import MAX_CELLS
from bfa_core.intake.steps import Step, Tell, numbers_of, require_new_name, with_column
from bfa_core.wording import counted, quoted, quoted_list


@dataclass(frozen=True)
class Operation:
    label: str
    arity: int  # How many columns it takes.
    name: str  # Templates that take the columns' names.
    phrase: str
    compute: Callable[..., pd.Series]
    undefined: str = "too large to hold"


def _zscore(values: pd.Series) -> pd.Series:
    if not values.min() < values.max():
        raise InputError(f"{quoted(values.name)} does not vary, so it has no z-score")
    return (values - values.mean()) / values.std(ddof=1)


OPERATIONS = {
    "log": Operation("Natural log", 1, "log({})", "the natural log of {}", np.log, "at or below 0"),
    "sqrt": Operation("Square root", 1, "sqrt({})", "the square root of {}", np.sqrt, "below 0"),
    "zscore": Operation("z-score", 1, "z({})", "the z-score of {}", _zscore),
    "square": Operation("Square", 1, "{}²", "the square of {}", np.square),
    "difference": Operation("Difference", 2, "{} − {}", "{} minus {}", np.subtract),
    "ratio": Operation("Ratio", 2, "{} / {}", "{} divided by {}", np.divide, "with a divisor of 0"),
}


def _operation(key: str, columns: Sequence[str]) -> Operation:
    if key not in OPERATIONS:
        raise InputError(
            f"{quoted(key)} is not one of the operations {quoted_list(list(OPERATIONS), most=9)}."
        )
    if len(columns) != OPERATIONS[key].arity:
        raise InputError(f"The operation {quoted(key)} takes {counted(OPERATIONS[key].arity, 'column')}.")
    return OPERATIONS[key]


def derived_name(operation: str, columns: Sequence[str]) -> str:
    """The name to suggest for a derived column, such as 'log(mass)'."""
    return _operation(operation, columns).name.format(*columns)


@dataclass(frozen=True)
class Derive(Step):
    name: str
    operation: str
    columns: tuple[str, ...]

    def _phrase(self) -> str:
        return _operation(self.operation, self.columns).phrase.format(*map(quoted, self.columns))

    def describe(self) -> str:
        return f"Add {quoted(self.name)}, {self._phrase()}"

    def apply(self, frame: pd.DataFrame, tell: Tell) -> pd.DataFrame:
        operation = _operation(self.operation, self.columns)
        require_new_name(frame, self.name)
        if frame.size + len(frame) > 2 * MAX_CELLS:
            raise InputError(f"the table would grow past {2 * MAX_CELLS:,} cells")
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
