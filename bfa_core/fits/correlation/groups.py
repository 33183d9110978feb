"""The same correlation in each group, and the differences between groups."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats
from bfa_core.errors import InputError, require_one_of
from bfa_core.fits.correlation.fit import CorrelationFit, correlate
from bfa_core.fits.fit import check_run_options
from bfa_core.inference.posterior import Progress, no_progress, part_of
from bfa_core.models.columns import categories, level_name, numbers
from bfa_core.models.correlation.exclusion import Labels, rows_labelled
from bfa_core.models.correlation.model import RhoPrior

MAX_GROUPS = 20


@dataclass(frozen=True, eq=False)
class GroupedCorrelation:
    by: str
    fits: Mapping[str, CorrelationFit]
    notices: tuple[str, ...]  # the groups and rows that were left out, and why

    def difference(self, first: object, second: object) -> Floats:
        """Draws of the first group's rho minus the second's."""
        draws = []
        for level in map(level_name, (first, second)):
            require_one_of("The group", level, tuple(self.fits))
            draws.append(self.fits[level].draws["rho"].to_numpy())
        # One group may have needed NUTS, which gives more draws.
        count = max(map(len, draws))
        return np.resize(draws[0], count) - np.resize(draws[1], count)


def correlate_groups(
    frame: pd.DataFrame,
    x: str,
    y: str,
    by: str,
    prior: tuple[float, float] = (1, 1),
    model: str = "auto",
    engine: str = "auto",
    seed: int = 0,
    progress: Progress = no_progress,
    exclude: Labels = (),
) -> GroupedCorrelation:
    """`correlate` within each level of `by`. A group that cannot be fitted stops no other."""
    check_run_options(engine, seed)
    require_one_of("model", model, ("auto", "robust", "normal"))
    RhoPrior.checked(prior)
    pair = pd.DataFrame({x: numbers(frame, x), y: numbers(frame, y)}, index=frame.index)
    codes, levels = categories(frame, by)
    if len(levels) > MAX_GROUPS:
        raise InputError(
            f"“{by}” has {len(levels):,} different values, and at most {MAX_GROUPS} groups can be "
            "compared. Choose another column, or merge levels on the Data page."
        )
    excluded = rows_labelled(frame, exclude)
    fits, notices = {}, []
    if unlabelled := int((codes < 0).sum()):
        notices.append(f"Rows with no value of “{by}” were left out: {unlabelled:,}.")
    for code, level in enumerate(levels):
        report = part_of(progress, code, len(levels))
        # A shared seed would correlate the groups' draws and make their difference look too certain.
        own_seed = zlib.crc32(f"{seed} {level}".encode())
        inside = codes == code
        left_out = frame.index[inside & excluded]
        try:
            fits[level] = correlate(pair[inside], x, y, prior, model, engine, own_seed, report, left_out)
        except InputError as error:
            notices.append(f"The group “{level}” was left out. {error}")
    if not fits:
        raise InputError(f"No group of “{by}” can be fitted. " + " ".join(notices[-1:]))
    return GroupedCorrelation(by, fits, tuple(notices))
