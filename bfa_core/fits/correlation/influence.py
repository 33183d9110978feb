"""A fit that resists stray rows and the normal fit of the same rows, and what sets them apart."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bfa_core.errors import InputError
from bfa_core.fits.correlation.fit import PARAMETERS, CorrelationFit, fit_model
from bfa_core.inference.posterior import Progress, no_progress
from bfa_core.models.correlation.ridge import Lines
from bfa_core.wording import mention, phrase

# Each draw costs a pass over the rows. Large data need few, as their draws barely differ.
WEIGHT_CELLS, MOST_DRAWS, FEWEST_DRAWS = 2_000_000, 2000, 25
BLOCK_CELLS = 200_000


@dataclass(frozen=True, eq=False)
class BothModels:
    asked: CorrelationFit
    other: CorrelationFit | None
    reason: str  # why there is no other

    @property
    def fits(self) -> dict[str, CorrelationFit]:
        """By the name of the model, the normal one last."""
        fits = sorted(filter(None, (self.asked, self.other)), key=lambda fit: fit.model == "normal")
        return {fit.model: fit for fit in fits}

    @property
    def resistant(self) -> CorrelationFit | None:
        """The robust or the rank fit."""
        return self.fits.get("robust") or self.fits.get("rank")

    @cached_property
    def weights(self) -> pd.Series:
        """How much each row counts in the resistant fit, where the normal model counts every row as 1.

        A Student t is a normal whose precision varies by row. This is the posterior mean of that factor,
        (nu + 2) / (nu + squared distance). With units or ranks, a row is counted in full or set aside.
        """
        if not (fit := self.resistant):
            raise InputError(self.reason or "The polychoric model counts every row alike.")
        if not fit.has_tails:
            return pd.Series(1.0 - fit.spec.strays, index=fit.rows.used, name="weight")
        count = int(np.clip(WEIGHT_CELLS // fit.n, FEWEST_DRAWS, MOST_DRAWS))
        draws = fit.draws[PARAMETERS].to_numpy()[np.linspace(0, len(fit.draws) - 1, count).astype(int)]
        total = np.zeros(fit.n)
        for block in np.array_split(draws, min(count, 1 + count * fit.n // BLOCK_CELLS)):
            rho, mu_x, mu_y, sigma_x, sigma_y, nu = block.T
            residual = sigma_y * np.sqrt(np.maximum(1 - rho**2, 1e-16))
            lines = Lines(mu_x, mu_y, sigma_x, rho * sigma_y / sigma_x, residual)
            total += (nu + 2) @ (1 / (nu[:, None] + lines.distances(fit.spec.x.values, fit.spec.y.values)))
        return pd.Series(total / count, index=fit.rows.used, name="weight")


def both_models(fit: CorrelationFit, progress: Progress = no_progress) -> BothModels:
    """Fit the same rows and prior with a second model.

    That is the normal one or, beside the normal one, what "auto" would choose.
    """
    spec = fit.spec
    try:
        if spec.kind == "polychoric" and spec.basis.clusters and spec.basis.weight < 1:
            return BothModels(fit, None, "To compare models for rows within units, choose the rank model.")
        other = spec.with_likelihood("auto" if spec.kind == "normal" else "normal")
        if other.kind == spec.kind:
            return BothModels(fit, None, phrase(" ".join(map(mention, other.notices))))
        return BothModels(fit, fit_model(other, "auto", fit.seed, progress), "")
    except InputError as error:
        return BothModels(fit, None, f"The other model cannot be fitted. {error}")
