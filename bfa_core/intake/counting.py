"""The step that gives each case of a frequency table a row of its own."""

from dataclasses import dataclass

import pandas as pd

from bfa_core.cases import TooManyCases, one_row_per_case
from bfa_core.intake.steps import Step, Tell, column_of
from bfa_core.wording import counted, quoted, quoted_list


@dataclass(frozen=True)
class CountCases(Step):
    """`columns` only name the rows, and are left out. Too many cases stay as counts, which tables can use."""

    column: str
    columns: tuple[str, ...] = ()

    def describe(self) -> str:
        return f"Count each row as many times as {quoted(self.column)} says"

    def apply(self, frame: pd.DataFrame, tell: Tell) -> pd.DataFrame:
        values, labels = column_of(frame, self.column), [one for one in self.columns if one in frame]
        try:
            cases = one_row_per_case(frame.drop(columns=labels), values)
        except TooManyCases as error:
            tell(f"{error}.")
            return frame
        if unknown := int(values.isna().sum()):
            tell(f"Left out for want of a count in {quoted(self.column)}: {counted(unknown, 'row')}.")
        if labels:
            tell(f"Left out, as naming the table's rows and not its cases: {quoted_list(labels)}.")
        cases = cases.reset_index(drop=True)
        for name in cases.select_dtypes("category"):
            cases[name] = cases[name].cat.remove_unused_categories()
        return cases
