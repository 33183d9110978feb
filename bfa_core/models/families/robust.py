"""The robust family: a Student t, whose heavy tails give wild rows little weight."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.special import gammaln

from bfa_core.arrays import Floats, median
from bfa_core.errors import InputError
from bfa_core.models.design import Design
from bfa_core.models.distributions import MEAN_NU_MINUS_ONE, AboveOne, PositivePrior
from bfa_core.models.families.base import Luck, Prediction
from bfa_core.models.families.measured import Measured
from bfa_core.models.least_squares import LeastSquares
from bfa_core.models.outcome import Outcome
from bfa_core.models.parameters import LOG_ABOVE_ONE, Groups, Parameter
from bfa_core.models.ties import MIN_TIED


class Robust(Measured):
    label, help = "Robust", "Robust suits measurements with wild values, and gives their centre."
    likelihood, latex = "Student t", r"\text{{StudentT}}(\nu,\ \mu[i],\ {sigma})"
    quantity, spread = "centre", "robust SD"  # under skew, the centre lies far from the mean
    sigma_meaning = "Sigma is the scale of the scatter, and a low nu means that it has heavy tails."
    has_heavy_tails = True
    pymc = "StudentT", "nu=nu, mu=eta, sigma=sigma"
    simulation_code = "eta + rng.choice(residuals, len(eta))"

    def parameters(self, sigma_prior: PositivePrior, groups: Groups | None) -> list[Parameter]:
        nu = Parameter("nu", AboveOne(), LOG_ABOVE_ONE, start=5, in_outcome_units=False)
        return [*super().parameters(sigma_prior, groups), nu]

    def first_fit(self, design: Design, outcome: Outcome) -> LeastSquares:
        return _resistant_fit(design, outcome, super().first_fit(design, outcome))

    def second_peak(self) -> dict[str, float]:
        return {"nu": 1 + MEAN_NU_MINUS_ONE}  # wild rows can also be fitted, with light tails

    def kernel(self, y: Floats, at: Prediction) -> Floats:
        sigma, nu = at.parameter("sigma"), at.parameter("nu")
        peak = gammaln((nu + 1) / 2) - gammaln(nu / 2) - np.log(nu * np.pi) / 2 - np.log(sigma)
        # In place, since this is where a robust fit spends its time.
        work = y - at.eta
        work *= work
        work *= 1 / (nu * sigma**2)
        work += 1
        np.log(work, out=work)
        work *= -(nu + 1) / 2
        work += peak
        return work

    def score(self, y: Floats, at: Prediction) -> Floats:
        nu, error = at.parameter("nu"), y - at.eta
        return (nu + 1) * error / (nu * at.parameter("sigma") ** 2 + error**2)

    def noise(self, at: Prediction, rng: Generator, shape: tuple[int, ...]) -> Floats:
        return rng.standard_t(at.parameter("nu"), shape)

    def simulate_mediator(self, at: Prediction, rng: Generator, luck: Luck, residuals: Floats) -> Floats:
        # The exponential of a Student t has no mean, so the observed residuals stand in for its tails.
        return at.eta + residuals[rng.integers(len(residuals), size=luck)]


def _tied_level(design: Design, outcome: Outcome) -> str | None:
    for category in dict.fromkeys(one for term in design.terms for one in term.categories):
        cells, repeats = np.unique(category.codes + 1j * outcome.values, return_counts=True)
        codes = cells.real.astype(np.intp)
        if (tied := (repeats >= MIN_TIED) & (2 * repeats > np.bincount(category.codes)[codes])).any():
            return f"“{category.name}” is {category.levels[codes[tied.argmax()]]}"
    return None


def _resistant_fit(design: Design, outcome: Outcome, data: LeastSquares) -> LeastSquares:
    """Coefficients that wild rows cannot move, and their residuals with the wild ones pulled in.

    A Student t's likelihood has no upper bound once over half the rows can be fitted exactly.
    """
    y, best, residuals = outcome.to_fitted(outcome.values), data.best, data.residuals
    values, counts = np.unique(outcome.values, return_counts=True)
    cause = None
    if 2 * counts.max() > design.n:
        cause = (
            f"{counts.max():,} of {design.n:,} rows are tied at “{outcome.name}” = "
            f"{values[counts.argmax()]:g}"
        )
    elif tied := _tied_level(design, outcome):
        cause = f"over half of the rows where {tied} are tied at one value"
    elif 2 * len(data.root) >= design.n:
        cause = (
            f"its {len(data.root):,} coefficients could pass exactly through half of the {design.n:,} rows"
        )
    scale = previous = np.inf
    for _ in range(0 if cause else 200):
        scale = median(np.abs(residuals))
        if scale < 1e-13:
            cause = "over half of the rows are tied to one exact fit"
        if cause or abs(previous - scale) < 0.002 * scale:
            break
        gram, products, _ = design.gram(residuals, weights=1 / (1 + (residuals / scale) ** 2))
        basis = data.inverse_root
        best = best + basis @ np.linalg.lstsq(basis.T @ gram @ basis, products @ basis)[0]
        residuals, previous = y - design.fitted(best), scale
    if cause:
        raise InputError(
            f"The robust family cannot be fitted: {cause}. It would call all other rows outliers. Use "
            "the normal family."
        )
    residuals = np.clip(residuals, -6 * scale, 6 * scale)
    return replace(data, best=best, residuals=residuals, rss=float(residuals @ residuals))
