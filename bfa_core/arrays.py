"""Types shared by every layer."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Integers = NDArray[np.intp]
type Mask = NDArray[np.bool_]
type RowNamer = Callable[[pd.Index], list[str]]  # from index labels to what a reader is shown
