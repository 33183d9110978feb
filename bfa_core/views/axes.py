"""An axis that carries a column's values."""

from typing import Any

from bfa_core.plots.theme import axis
from bfa_core.work.names import Names


def column_axis(column: str, names: Names, remark: str = "", **options: Any) -> dict[str, Any]:
    """Titled with its display name and unit, and then the `remark`. Dates are shown as dates."""
    kind = {"type": "date"} if column in names.dates else {}
    return axis(names.axis(column) + remark, **kind, **options)
