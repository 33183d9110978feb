"""From a file to a table that is ready to analyse.

Reading: `source` -> `delimited` or `workbook` -> a `grid` of text -> `layout` (header, names, footer,
totals) -> `columns` (units, numerals, durations, dates, codes, categories, roles) -> `hidden_codes`.
SPSS and Stata files come typed, through `labelled`.
Every stage tells and asks the user through one `review`.

Preparing: `steps`, `derive`, `items` and `reshape`, applied by `preparation`.
"""

from bfa_core.intake.counting import CountCases
from bfa_core.intake.dates import date_numbers
from bfa_core.intake.derive import OPERATIONS, Bands, Derive, derived_name
from bfa_core.intake.encoding import ENCODINGS
from bfa_core.intake.export import to_csv
from bfa_core.intake.items import NumberItems, Score
from bfa_core.intake.limits import MAX_BYTES, MAX_CELLS, MAX_COLUMNS, MAX_ROWS, MAX_UNPACKED_BYTES
from bfa_core.intake.numerals import DECIMALS
from bfa_core.intake.preparation import Prepared, prepare
from bfa_core.intake.previews import Preview, preview
from bfa_core.intake.profiles import profile
from bfa_core.intake.reader import read_table
from bfa_core.intake.reshape import Reshape, ToLong, ToWide
from bfa_core.intake.scales import scale_codes
from bfa_core.intake.separators import SEPARATORS
from bfa_core.intake.steps import (
    AsCategory,
    AsNumber,
    DeclareMissing,
    KeepComplete,
    KeepLevels,
    KeepRange,
    NumberLevels,
    OrderLevels,
    RenameColumn,
    RenameLevels,
    Step,
)
from bfa_core.intake.table import Choice, Format, Question, SetAside, Table

__all__ = [
    "DECIMALS",
    "ENCODINGS",
    "MAX_BYTES",
    "MAX_CELLS",
    "MAX_COLUMNS",
    "MAX_ROWS",
    "MAX_UNPACKED_BYTES",
    "OPERATIONS",
    "SEPARATORS",
    "AsCategory",
    "AsNumber",
    "Bands",
    "Choice",
    "CountCases",
    "DeclareMissing",
    "Derive",
    "Format",
    "KeepComplete",
    "KeepLevels",
    "KeepRange",
    "NumberItems",
    "NumberLevels",
    "OrderLevels",
    "Prepared",
    "Preview",
    "Question",
    "RenameColumn",
    "RenameLevels",
    "Reshape",
    "Score",
    "SetAside",
    "Step",
    "Table",
    "ToLong",
    "ToWide",
    "date_numbers",
    "derived_name",
    "prepare",
    "preview",
    "profile",
    "read_table",
    "scale_codes",
    "to_csv",
]
