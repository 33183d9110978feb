"""Types shared by every layer."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Integers = NDArray[np.intp]
type Mask = NDArray[np.bool_]
type RowNamer = Callable[[pd.Index], list[str]]  # from index labels to what a reader is shown


def median(values: Floats) -> float:
    """Of a row of numbers with no NaN. NumPy's takes several times as long."""
    half = len(values) // 2
    split = np.partition(values, half)
    return float(split[half] if len(values) % 2 else (split[:half].max() + split[half]) / 2)
