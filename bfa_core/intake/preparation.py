"""Applies preparation steps in order."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from bfa_core.errors import InputError
from bfa_core.intake.steps import Step


@dataclass(frozen=True, eq=False)
class Prepared:
    frame: pd.DataFrame  # Unless reshaped, it keeps the original index labels, so that a row can be named.
    notices: tuple[str, ...]
    rows_after: tuple[int, ...]  # One count per step.
    made: tuple[tuple[str, ...], ...]  # The new columns of each step.


def prepare(frame: pd.DataFrame, steps: Iterable[Step]) -> Prepared:
    """The frame after the steps. The given frame is left unchanged."""
    notices: list[str] = []
    rows_after, made = [], []
    for number, step in enumerate(steps, 1):
        description, before = step.describe(), set(frame.columns)
        try:
            frame = step.apply(frame, notices.append)
        except InputError as error:
            raise InputError(f"Step {number} ({description}) cannot be applied: {error}.") from error
        rows_after.append(len(frame))
        made.append(tuple(name for name in frame.columns if name not in before))
    return Prepared(frame, tuple(notices), tuple(rows_after), tuple(made))
