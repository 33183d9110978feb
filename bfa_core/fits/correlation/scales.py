"""Ordered and worded scales, as the numbers that a correlation needs."""

from collections.abc import Iterable

import pandas as pd

from bfa_core.intake.scales import scale_numbers
from bfa_core.models.columns import column
from bfa_core.models.correlation.model import Scales


def numbered(frame: pd.DataFrame, names: Iterable[str]) -> tuple[pd.DataFrame, Scales]:
    """The frame with numbers for those of the columns that are scales, and the label of each number."""
    scales = {}
    for name in names:
        if numbers := scale_numbers(values := column(frame, name)):
            frame = frame.copy(deep=False)
            frame[name] = values.map(numbers).astype(float)
            scales[name] = {number: str(label) for label, number in numbers.items()}
    return frame, scales
