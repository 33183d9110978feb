"""Whether the rows that had one value of the cause resemble the rows that had the other."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit, logit

from bfa_core.arrays import Floats, Integers, Mask
from bfa_core.fits.causal.covariates import MAX_LEVELS, MAX_ROWS, at_most, can_afford_bends, matrix
from bfa_core.models.design import BLOCK_ROWS
from bfa_core.models.pooling import varies_within
from bfa_core.models.variables import Category, Column, Numeric, Setting
from bfa_core.wording import mention, phrase

# A row's support for a value is its chance of that value, over the average row's chance.
THIN, POOR_IF_THIN = 0.1, 0.25  # overlap is poor if this share of rows has less support than that
NONE, POOR_IF_NONE = 0.01, 0.1
FURTHEST, POOR_IF_FAR = 3, 0.5  # for an amount, in SDs of what the confounders leave of it
ROUNDS = 4
MAX_DOSES = 6
FEWEST_KEPT = 10  # with each of the two values
PRIOR_SDS = (0.05, 0.15, 0.5, 1.5, 5)


@dataclass(frozen=True, eq=False)
class Overlap:
    """Every array has one entry for each row used."""

    cause: Column
    confounders: Sequence[Column]
    groups: tuple[Mask, Mask] | None  # the rows that had each value; None for an amount
    scores: Floats  # the chance of the second value or, for an amount, its expected value
    supported: Mask  # the rows that could well have had either value
    is_poor: bool

    @property
    def can_be_trimmed(self) -> bool:
        """Whether the answer should be, and can be, for the supported rows alone."""
        return (
            self.is_poor
            and self.groups is not None
            and min(int((group & self.supported).sum()) for group in self.groups) >= FEWEST_KEPT
        )

    @cached_property
    def threshold_in(self) -> str | None:
        """A confounder that alone decides which value a row has, so that no rows overlap at all."""
        if not (self.is_poor and self.groups and all(group.any() for group in self.groups)):
            return None
        for column in self.confounders:
            if isinstance(column, Numeric):
                first, second = (column.values[group] for group in self.groups)
                if first.max() < second.min() or second.max() < first.min():
                    return column.name
        return None

    @cached_property
    def balance(self) -> pd.DataFrame:
        """Each confounder's standardised difference between the groups or, for an amount, its correlation.

        A category is represented by its least balanced level.
        """
        rows = {}
        for column in self.confounders:
            versions = {column.name: column.values} if isinstance(column, Numeric) else _indicators(column)
            gaps = {label: self._imbalance(values, np.True_) for label, values in versions.items()}
            worst = max(gaps, key=lambda label: abs(gaps[label]))
            rows[worst] = gaps[worst], self._imbalance(versions[worst], self.supported)
        return pd.DataFrame(list(rows.values()), pd.Index(list(rows), dtype=object), ["all", "overlapping"])

    def _imbalance(self, values: Floats, kept: Mask | np.bool_) -> float:
        if self.groups is None:
            amounts, kept = self.cause.observed(slice(None))[0], np.broadcast_to(kept, len(values))
            varies = kept.sum() > 2 and np.ptp(values[kept]) and np.ptp(amounts[kept])
            return float(np.corrcoef(values[kept], amounts[kept])[0, 1]) if varies else np.nan
        first, second = (values[group & kept] for group in self.groups)
        # Always the SD of all rows, so that the two columns can be compared.
        sd = np.sqrt(sum(values[group].var() for group in self.groups) / 2) or values.std() or 1
        return float((second.mean() - first.mean()) / sd) if len(first) and len(second) else np.nan


def _indicators(column: Category) -> dict[str, Floats]:
    levels = sorted(column.shown, key=lambda level: -column.counts[level])[:MAX_LEVELS]
    levels = list(column.shown[1:]) if len(levels) == 2 else levels
    return {
        phrase(f"{mention(column.name)} = {level}"): 1.0 * (column.codes == column.position(level))
        for level in levels
    }


def doses_of(cause: Numeric) -> list[float]:
    """Its values in order, if it has only a few."""
    if len(np.unique(cause.values[:200])) > MAX_DOSES:
        return []
    return doses.tolist() if 1 < len(doses := np.unique(cause.values)) <= MAX_DOSES else []


def groups_of(cause: Column, a: Setting, b: Setting) -> tuple[Mask, Mask] | None:
    """None unless rows had exactly these values, as with levels or a few doses."""
    if isinstance(cause, Category):
        if not all(isinstance(one, str | float | int | np.generic) for one in (a, b)):
            return None
        return cause.codes == cause.position(a), cause.codes == cause.position(b)
    doses = doses_of(cause)
    return (cause.values == a, cause.values == b) if a in doses and b in doses else None


def check_overlap(
    cause: Column, a: Setting, b: Setting, confounders: Sequence[Column], units: Sequence[Category]
) -> Overlap:
    groups, n = groups_of(cause, a, b), cause.observed(slice(None)).size
    if groups is None and isinstance(cause, Numeric):
        return _of_an_amount(cause, (a, b), confounders)
    if groups is None or not confounders or (groups[0] & groups[1]).any():
        return Overlap(cause, confounders, groups, np.full(n, 0.5), np.ones(n, dtype=bool), False)
    # A cause that is a fact about a unit was assigned once, however many rows the unit has.
    cases = min([n, *(len(unit.levels) for unit in units if not varies_within(cause, unit))])
    second = _chances(groups[1], confounders, cases)
    first = 1 - second if (groups[0] | groups[1]).all() else _chances(groups[0], confounders, cases)
    support = np.minimum(first / first.mean(), second / second.mean())
    is_poor = (support < THIN).mean() > POOR_IF_THIN or (support < NONE).mean() > POOR_IF_NONE
    kept = support >= THIN
    # Distant rows make one value look rare everywhere, so the rest are judged again without them.
    for _ in range(ROUNDS if is_poor and kept.any() else 0):
        fewer = kept & (np.minimum(first / first[kept].mean(), second / second[kept].mean()) >= THIN)
        kept = fewer if fewer.any() else kept
    return Overlap(cause, confounders, groups, second, kept, bool(is_poor))


def _of_an_amount(cause: Numeric, ends: tuple[float, float], confounders: Sequence[Column]) -> Overlap:
    n = len(cause.values)
    rows, bent = at_most(np.arange(n)), can_afford_bends(confounders, n)
    weights, _, rank, _ = np.linalg.lstsq(matrix(confounders, rows, bent), cause.values[rows] - cause.mean)
    expected = cause.mean + _times(confounders, weights, n, bent)
    sd = np.sqrt(((cause.values - expected)[rows] ** 2).sum() / max(len(rows) - int(rank), 1))
    # How far the values lie beyond most of the data is another matter, which the page tells apart.
    inside = np.clip(ends, cause.mean - 2 * cause.sd, cause.mean + 2 * cause.sd)
    supported = np.abs(inside[:, None] - expected).max(axis=0) <= FURTHEST * sd
    return Overlap(cause, confounders, None, expected, supported, bool(supported.mean() < 1 - POOR_IF_FAR))


def _times(columns: Sequence[Column], weights: Floats, n: int, bent: bool) -> Floats:
    blocks = (np.arange(start, min(start + BLOCK_ROWS, n)) for start in range(0, n, BLOCK_ROWS))
    return np.concatenate([matrix(columns, rows, bent) @ weights for rows in blocks])


def _chances(had: Mask, confounders: Sequence[Column], cases: int) -> Floats:
    """A logistic regression whose prior SD the data choose, so that chance alone parts no groups."""
    n, bent = len(had), can_afford_bends(confounders, cases)
    sides: list[Integers] = [at_most(np.flatnonzero(side), MAX_ROWS // 2) for side in (had, ~had)]
    rows = np.concatenate(sides)
    design, events, weight = matrix(confounders, rows, bent), had[rows], min(1, cases / len(rows))
    fits, start = [], np.r_[logit(events.mean()), np.zeros(design.shape[1] - 1)]
    for sd in PRIOR_SDS:
        fits.append(_logistic(design, events, weight, sd, start))
        start = fits[-1][1]
    # Sampling the two sides at different rates shifts only the intercept.
    shift = logit(had.mean()) - logit(events.mean())
    return expit(_times(confounders, max(fits, key=lambda fit: fit[0])[1], n, bent) + shift)


def _logistic(design: Floats, events: Mask, weight: float, sd: float, mode: Floats) -> tuple[float, Floats]:
    """Laplace's log evidence, and the mode."""
    precisions, signs = np.r_[0.01, np.full(len(mode) - 1, sd**-2)], 2.0 * events - 1

    def log_density(at: Floats) -> float:
        return weight * log_expit(signs * (design @ at)).sum() - precisions @ at**2 / 2

    height = log_density(mode)
    for _ in range(50):
        chances = expit(design @ mode)
        curvature = weight * (design.T * (chances * (1 - chances))) @ design + np.diag(precisions)
        step = np.linalg.solve(curvature, weight * design.T @ (events - chances) - precisions * mode)
        while (gain := log_density(mode + step) - height) < -1e-6:
            step /= 2
        mode, height = mode + step, height + gain
        if gain < 1e-3:
            break
    return height + (np.log(precisions).sum() - np.linalg.slogdet(curvature)[1]) / 2, mode
