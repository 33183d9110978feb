"""Fits under nearby priors, whose draws can be reweighted as a prior slider moves.

Which ones are tried follows from the priors alone, so a result never depends on the slider's path.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from math import ceil, log

from bfa_core.errors import InputError
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.inference.pooled import is_pooled
from bfa_core.inference.posterior import CheckFailed, Diagnostics, Sample
from bfa_core.inference.reweighting import differs_only_in_priors, reweighted
from bfa_core.models.distributions import Normal
from bfa_core.models.model import RegressionModel
from bfa_core.models.priors import Priors

RUNG = 1.5  # from one width that is fitted to the next

# The fit of the same request under these priors, which the caller remembers.
type FitUnder = Callable[[Priors], RegressionFit]


def nearby_fits(priors: Priors, fit_under: FitUnder | None) -> Iterator[RegressionFit]:
    """Under the preset's own priors, which serve wherever the data outweigh them, and then a rung wider."""
    if fit_under is None:
        return
    usual = Priors(priors.preset, tuple(one for one in priors.changed if not isinstance(one[1], Normal)))
    wider = replace(priors, alpha_sd=_rung_above(priors.alpha_sd), beta_sd=_rung_above(priors.beta_sd))
    for other in dict.fromkeys([usual, wider]):
        if other != priors:
            with suppress(InputError):
                yield fit_under(other)


def _rung_above(width: float | None) -> float | None:
    return width and RUNG ** ceil(log(width, RUNG) - 1e-9)


def from_nearby(
    model: RegressionModel, engine: str, seed: int, fits: Iterable[RegressionFit]
) -> tuple[Sample, Diagnostics] | None:
    """The draws of the first of these fits that can be reweighted for the model."""
    fitted = model.as_fitted
    is_exact = fitted.is_conjugate and not (fitted.spread_groups or fitted.serial or is_pooled(model))
    for fit in () if engine != "auto" or is_exact else fits:
        if fit.engine in ("nuts", "quadratic") or not differs_only_in_priors(fit.spec, model):
            break
        with suppress(CheckFailed):
            return reweighted(fit.sample, fit.diagnostics, fit.spec, model, seed)
    return None
