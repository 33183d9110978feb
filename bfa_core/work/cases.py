"""Whether a data set's rows each stand for several cases. The answer is a step, so it holds on every page."""

import re

import numpy as np
import pandas as pd

from bfa_core.errors import InputError
from bfa_core.intake import CountCases
from bfa_core.models.counts import row_labels
from bfa_core.work.dataset import Dataset
from bfa_core.work.declared import EXPOSURE, FAILURES, FAMILY, TRIALS
from bfa_core.work.setting import Flag, Settings, declare
from bfa_core.work.workspace import Workspace

ONE_CASE_EACH = declare("data.one_case_each", Flag, default=False)  # the visitor was asked, and said so

_COUNT_NAME = re.compile(
    r"freq(?:s|uency|uencies|uence)?|counts?|n|tally|anzahl|häufigkeit|effectifs?|fréquence|frecuencia"
    r"|(?:n|no|num|number)(?: of)? ?(?:cases|obs|people|persons|respondents)|(?:cell|case) (?:count|freq)"
)
# A few slips must not keep the question from being asked. Its answer then points them out.
MIN_WHOLE_SHARE = 0.8


def counting_step(data: Dataset) -> CountCases | None:
    return next((step for step in data.steps if isinstance(step, CountCases)), None)


def counting_step_for(data: Dataset, name: str) -> CountCases:
    if counting_step(data):
        raise InputError("The rows are counted already. Undo that step first.")
    return CountCases(name, tuple(one for one in row_labels(data.frame) if one != name))


def possible_counts(data: Dataset, settings: Settings) -> list[str]:
    """The columns to ask about. One that has been given another job needs no question."""
    if settings[ONE_CASE_EACH] or counting_step(data) or data.frame.shape[1] < 2:
        return []
    sizes = [name for one in (TRIALS, EXPOSURE, FAILURES) for name in settings.each(one).values()]
    found = data.remembered(
        "counts", None, lambda: [name for name in data.measures if _looks_like_counts(data.frame[name])]
    )
    return [name for name in found if name not in (*sizes, *settings.each(FAMILY))]


def _looks_like_counts(values: pd.Series) -> bool:
    if not _COUNT_NAME.fullmatch(" ".join(re.findall(r"[^\W_]+", str(values.name).casefold()))):
        return False
    known = values.dropna().to_numpy(dtype=float)
    numbers_the_rows = len(known) > 5 and (np.diff(known) == 1).all()
    if numbers_the_rows or (known == 1).all():
        return False
    return bool(((known >= 0) & (known == known.round())).mean() >= MIN_WHOLE_SHARE)


def count_by(workspace: Workspace, name: str | None) -> None:
    """Replace any earlier answer. None is for one case a row."""
    before = workspace.data, list(workspace.undone)
    try:
        if step := counting_step(workspace.data):
            workspace.undo(workspace.data.steps.index(step))
        if name is not None:
            workspace.add_step(counting_step_for(workspace.data, name))
    except InputError:
        workspace.data, workspace.undone = before
        raise
    workspace.settings[ONE_CASE_EACH], workspace.touched = name is None, True
