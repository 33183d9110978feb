"""Small pieces of sentences, and the messages that several stages share."""

import numpy as np
import pandas as pd

EMPTY_FILE = "The file is empty. Check that it was saved with its data."
NO_DATA = "The file has column names but no data rows. Check that it was saved with its data."


def number_text(value: float) -> str:
    """The shortest text that gives the value back: 1.0 is '1'."""
    return repr(float(value) + 0.0).removesuffix(".0")


def numbers_as_text(values: np.ndarray) -> pd.Series:
    return pd.Series(values).map(number_text, na_action="ignore").astype("str")
