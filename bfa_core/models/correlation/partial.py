"""A partial correlation: the correlation of what is left of two columns, given some others."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats
from bfa_core.errors import InputError
from bfa_core.models.columns import categories, column, holds_numbers, numbers
from bfa_core.models.correlation.model import MIN_ROWS, CorrelationModel, Variable, correlation_model
from bfa_core.models.correlation.ridge import weighted_lines
from bfa_core.models.correlation.scores import Ranks

MAX_LEVELS = 30
# With fewer, a t regression can pass through a good share of the rows and discount the others.
ROWS_PER_ROBUST_COEFFICIENT = 5
REGRESSION_NU = 4


def given_columns(frame: pd.DataFrame, given: Sequence[str]) -> Floats:
    """A column for each number and for each level of a category, with NaN where a value is missing."""
    parts = [np.empty((len(frame), 0))]
    for name in given:
        values = column(frame, name)
        if holds_numbers(values) or pd.api.types.is_datetime64_any_dtype(values):
            parts.append(numbers(frame, name)[:, None])
            continue
        codes, levels = categories(frame, name)
        if not 0 < len(levels) <= MAX_LEVELS:
            raise InputError(
                f"“{name}” has {len(levels):,} different values, and a category to adjust for needs from 1 "
                f"to {MAX_LEVELS}. Choose another column, or merge levels on the Data page."
            )
        parts.append(np.where(codes[:, None] < 0, np.nan, codes[:, None] == np.arange(len(levels))))
    return np.hstack(parts)


def partial_model(spec: CorrelationModel, given: Floats, model: str) -> CorrelationModel:
    """`given` has a row for each of the model's. `model` is what the user asked for."""
    if model == "polychoric":
        raise InputError("The polychoric model cannot adjust for other columns. Use the rank model.")
    if spec.kind in ("robust", "normal"):
        return _adjusted(spec, given, model)
    if model == "auto" and not spec.scales:
        # Skew that comes from the columns adjusted for leaves with them.
        with suppress(InputError):
            if not (robust := spec.with_likelihood("robust")).notices:
                left = _adjusted(robust, given, model)
                if left.robust:
                    return left
    # With their values and their scores, the columns' effects may be straight on either scale.
    scores = np.array([Ranks.of(one).scores for one in given.T]).T
    left = _adjusted(spec, np.hstack([given, scores]), "normal")
    x, y = (Variable.ranked(one.name, one.values, Ranks.of(one.values)) for one in (left.x, left.y))
    return replace(left, x=x, y=y, kind="rank")


def _adjusted(spec: CorrelationModel, given: Floats, model: str) -> CorrelationModel:
    basis = _basis(given)
    n, coefficients = basis.shape
    if n < coefficients - 1 + MIN_ROWS:
        raise InputError(
            f"Adjusting for these columns needs at least {coefficients - 1 + MIN_ROWS} complete rows, and "
            f"there are {n}. Adjust for fewer columns."
        )
    pair = np.array([spec.x.standardised, spec.y.standardised]).T
    residuals = pair - basis @ (basis.T @ pair)
    for variable, left, whole in zip((spec.x, spec.y), residuals.T, pair.T, strict=True):
        if left.std() < 1e-9 * whole.std():
            raise InputError(f"“{variable.name}” is fully determined by the columns adjusted for.")

    def model_of(values: Floats, kind: str) -> CorrelationModel:
        frame = pd.DataFrame(values, columns=[spec.x.name, spec.y.name])
        left = correlation_model(frame, spec.x.name, spec.y.name, spec.prior, kind)
        return replace(
            left, rows=spec.rows, notices=spec.notices + left.notices, slopes_removed=coefficients - 1
        )

    normal = model_of(residuals, "normal")
    if not spec.robust:
        return normal
    if n < (needed := ROWS_PER_ROBUST_COEFFICIENT * coefficients):
        cause = f"a robust adjustment for these columns needs {needed} rows, and there are {n}"
        if model == "robust":
            raise InputError(f"The robust model cannot be fitted: {cause}. Use the normal model.")
        return replace(normal, notices=(f"The normal model was used because {cause}.",))
    robust = model_of(_robust_residuals(pair, basis), model)
    return robust if robust.kind != "normal" else replace(normal, notices=robust.notices)


def _basis(given: Floats) -> Floats:
    """Orthonormal columns for the intercept and `given`. Columns that repeat others add none."""
    # By a power of two, which loses no digit, so that squares neither overflow nor vanish.
    given = np.ldexp(given, -np.frexp(np.abs(given).max(axis=0))[1])
    varying = given[:, np.ptp(given, axis=0) > 4 * np.spacing(np.abs(given).max(axis=0))]
    scaled = (varying - varying.mean(axis=0)) / varying.std(axis=0)
    vectors, sizes, _ = np.linalg.svd(np.c_[np.ones(len(given)), scaled], full_matrices=False)
    return vectors[:, sizes > 1e-9 * sizes[0]]


def _robust_residuals(pair: Floats, basis: Floats) -> Floats:
    """From a bivariate t regression, by iterated reweighting."""
    weights = 1 / (REGRESSION_NU + (pair**2).sum(axis=1))
    for _ in range(200):
        root = np.sqrt(weights / weights.max())[:, None]
        residuals = pair - basis @ np.linalg.lstsq(basis * root, pair * root)[0]
        _, distances = weighted_lines(residuals[:, 0], residuals[:, 1], weights[None])
        previous, weights = weights, 1 / (REGRESSION_NU + distances[0])
        if np.abs(weights / previous - 1).max() < 1e-3:
            break
    return residuals
