"""Bayes factors for a regression's terms, each with it against without."""

from functools import cached_property

import numpy as np
import pandas as pd

from bfa_core.errors import InputError, is_number
from bfa_core.fits.equation import Equation
from bfa_core.inference.axes import log_integral
from bfa_core.inference.g_sums import sums_of
from bfa_core.inference.marginal import Marginal, Sums
from bfa_core.inference.mode import find_mode
from bfa_core.inference.posterior import CheckFailed, Progress, no_progress
from bfa_core.models.g_priors import Effects, fixed_effects, unit_effects
from bfa_core.models.imputed_rows import ImputedRows

MAX_TERMS = 60
WIDTHS = (0.01, 100)


def why_no_evidence(fit: Equation) -> str:
    """Empty where Bayes factors apply."""
    model = fit.spec
    if not model.family.is_gaussian:
        return "Bayes factors for terms need the normal family."
    if model.serial:
        return (
            f"Bayes factors for terms would take rows that are close in {model.serial.time} as independent. "
            "If they are, choose no time column."
        )
    return ""


class Evidence:
    """It reads the rows once, for any widths of the priors."""

    def __init__(self, fit: Equation, against: float = 0) -> None:
        if reason := why_no_evidence(fit):
            raise InputError(reason)
        model = fit.spec
        if isinstance(model.rows, ImputedRows):
            raise InputError(
                "Bayes factors cannot be pooled over imputations. Use the complete rows for them."
            )
        if not is_number(against) or (against and model.predictors):
            raise InputError("`against` must be a number, and is for the mean of a model with no predictors.")
        self.model, self.against = model.as_fitted, against
        self.terms = fixed_effects(self.model) or [Effects(())]
        if len(self.terms) > MAX_TERMS:
            raise InputError(f"Bayes factors are given for up to {MAX_TERMS} terms. Use fewer predictors.")
        if (
            self.model.least_squares.rss * (model.outcome.scale / model.outcome.sd) ** 2
            < 1e-11 * model.design.n
        ):
            raise InputError("The model fits every row exactly, so it has no Bayes factors. Use fewer terms.")
        # These are in every model that is compared.
        self.always = (
            [Effects(()), *(Effects((one,)) for one in model.unit_means)] if model.predictors else []
        )
        self.varying = unit_effects(self.model)
        ends = np.cumsum([0, *(one.size for one in (*self.always, *self.terms))]).tolist()
        self.columns = dict(zip((*self.always, *self.terms), map(range, ends, ends[1:]), strict=False))
        self._fixed_columns = ends[-1]

    @cached_property
    def _sums(self) -> Sums:
        outcome = self.model.outcome
        y = (outcome.values - (outcome.mean if self.always else self.against)) / outcome.sd
        if abs(y.mean()) > 1e5:
            raise InputError("The mean is too far from that value to compute a Bayes factor. It differs.")
        return sums_of(y, list(self.columns), self.varying)

    def given(self, term: Effects) -> list[Effects]:
        """What both models have: every term that does not contain this one."""
        return [other for other in self.terms if not other.contains(term)]

    def table(self, width: float = 1, progress: Progress = no_progress) -> pd.DataFrame:
        if not (is_number(width) and WIDTHS[0] <= width <= WIDTHS[1]):
            raise InputError(f"width must be a number from {WIDTHS[0]} to {WIDTHS[1]}, not {width!r}.")
        scales = self._sums.scales.copy()
        scales[: len(self.columns) + 1] *= width  # the units' priors stay as they are
        start, known, rows = np.log(scales**2), {}, {}

        def integral(terms: list[Effects]) -> tuple[float, float]:
            if (key := frozenset(terms)) not in known:
                known[key] = self._integral(terms, scales, start)
            return known[key]

        for done, term in enumerate(self.terms):
            progress(done / len(self.terms), "Working out Bayes factors")
            given = self.given(term)
            log_bf = error = np.nan
            if self._rank([*given, term]) > self._rank(given):
                with_it, without = integral([*given, term]), integral(given)
                log_bf, error = with_it[0] - without[0], np.hypot(with_it[1], without[1])
            rows[term.title] = log_bf, error, " + ".join(one.title for one in given)
        return pd.DataFrame([*rows.values()], pd.Index([*rows], name="term"), ["log_bf", "error", "given"])

    def _columns_of(self, terms: list[Effects]) -> list[int]:
        return sorted(column for term in (*self.always, *terms) for column in self.columns[term])

    def _rank(self, terms: list[Effects]) -> int:
        columns = self._columns_of(terms)
        gram = self._sums.gram[np.ix_(columns, columns)]
        norms = np.sqrt(gram.diagonal().clip(1e-300))
        return (
            int(np.linalg.matrix_rank(gram / norms / norms[:, None], hermitian=True, rtol=1e-12))
            if columns
            else 0
        )

    def _integral(self, terms: list[Effects], scales: np.ndarray, start: np.ndarray) -> tuple[float, float]:
        """`start` is moved to this model's mode, which is near the next one's."""
        columns = [*self._columns_of(terms), *range(self._fixed_columns, len(self._sums.g_of))]
        density = Marginal(self._sums, columns, scales)
        if not len(density.used):
            return float(density(np.empty((0, 1)))[0]), 0.0
        try:
            mode = find_mode(density, start[density.used], np.sqrt(2 / (1 + density.sizes)), longest_step=3)
            start[density.used] = mode.point
            return log_integral(density, mode)
        except (CheckFailed, np.linalg.LinAlgError) as error:
            raise InputError(
                "The Bayes factors could not be computed reliably for these data. Use fewer terms."
            ) from error
