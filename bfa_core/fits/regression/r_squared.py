"""Bayesian R² (Gelman et al. 2019): the variance of the fitted values, over that plus the residuals'."""

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.fits.equation import Equation

# Beyond the most unusual rows, a draw moves the fitted values so little that they follow it linearly.
EXACT_ROWS, DRAWS = 600, 500
ROWS_OVER_UNITS = 4000
WILD = 5  # robust SDs. One wild row, which the fit ignores, would otherwise be all that is measured.


def r_squared_draws(fit: Equation) -> Floats:
    """Where rows are grouped, what differs between units counts as unexplained."""
    if fit.spec.family.is_gaussian:
        explained, unexplained = _by_sigma(fit)
        unexplained = unexplained + sum(
            term.mean_variance(fit.sample.parameters) for term in fit.spec.varying
        )
    else:
        explained, unexplained = (
            _over_units(fit) if fit.spec.varying or fit.spec.outcome.levels else _by_residuals(fit)
        )
    return explained / (explained + unexplained + 1e-300)


def _by_sigma(fit: Equation) -> tuple[Floats, Floats]:
    data, groups, sigmas = fit.spec.least_squares, fit.spec.spread_groups, fit.sample.parameters["sigma"]
    squares = ((fit.sample.coefficients @ data.root.T) ** 2).sum(axis=1)
    explained = np.maximum(squares - (fit.sample.coefficients @ data.column_sums) ** 2 / data.n, 0)
    return explained / (data.n - 1), (groups.pooled(sigmas) if groups else sigmas[:, 0]) ** 2


def _over_units(fit: Equation) -> tuple[Floats, Floats]:
    """A mean over units is costly, so a sample of rows stands in for very many."""
    n, outcome = fit.spec.design.n, fit.spec.outcome
    rows = (
        np.arange(n) if n <= ROWS_OVER_UNITS else np.random.default_rng(0).choice(n, ROWS_OVER_UNITS, False)
    )
    at = fit.predict_rows(fit.sample.about(DRAWS), rows)
    expected, cap = fit.own_mean(at), np.array(np.inf)
    if fit.spec.family.has_heavy_tails and at.unit_variance:
        cap = WILD * outcome.scale * np.sqrt(fit.spec.family.sd(at) ** 2 + at.unit_variance())
    return expected.var(axis=1), np.clip(outcome.values[rows] - expected, -cap, cap).var(axis=1)


def _by_residuals(fit: Equation) -> tuple[Floats, Floats]:
    """For the families that have no single residual variance."""
    family, outcome, n = fit.spec.family, fit.spec.outcome, fit.spec.design.n
    cap = WILD * fit.row_sigmas() if family.has_heavy_tails else np.full(n, np.inf)
    exact = (
        np.arange(n) if n <= EXACT_ROWS else np.argpartition(-fit.spec.unusualness(), EXACT_ROWS)[:EXACT_ROWS]
    )
    sample = fit.sample.about(DRAWS)
    expected = fit.own_mean(fit.predict_rows(sample, exact))
    steps, rest = sample.coefficients - fit.sample.coefficients.mean(axis=0), np.delete(np.arange(n), exact)

    def variance(at_mean: Floats, slopes: Floats, in_exact_rows: Floats) -> Floats:
        """Over all rows, for each draw. The rest have the values at_mean + slopes * (design @ step)."""
        centred, in_exact_rows = at_mean - at_mean.mean(), in_exact_rows - at_mean.mean()
        _, products, sums = fit.spec.design.gram(centred, rest, slopes)
        gram, _, _ = fit.spec.design.gram(centred, rest, slopes**2)
        total = in_exact_rows.sum(axis=1) + centred[rest].sum() + steps @ sums
        squares = np.vecdot(in_exact_rows, in_exact_rows) + centred[rest] @ centred[rest]
        squares += 2 * steps @ products + np.vecdot(steps @ gram, steps)
        return np.maximum(squares / n - (total / n) ** 2, 0)

    slopes, residuals = outcome.scale * family.link.slope(fit.fitted), outcome.values - fit.fitted
    exact_residuals = np.clip(outcome.values[exact] - expected, -cap[exact], cap[exact])
    return (
        variance(fit.fitted, slopes, expected),
        variance(np.clip(residuals, -cap, cap), -slopes * (np.abs(residuals) < cap), exact_residuals),
    )
