"""The quickest engine that suits a regression, and NUTS where that one does not trust its result."""

from dataclasses import replace

import numpy as np

from bfa_core.errors import InputError
from bfa_core.inference.exact import exact_draws, quadratic_draws
from bfa_core.inference.gibbs import gibbs_draws
from bfa_core.inference.nuts.client import NutsJob, nuts_sample
from bfa_core.inference.posterior import DRAWS, CheckFailed, Diagnostics, Progress, Sample
from bfa_core.inference.weighted import weighted_draws
from bfa_core.models.model import RegressionModel
from bfa_core.models.pymc_source import parameter_ids, regression_source


def sample_regression(
    model: RegressionModel, engine: str, seed: int, progress: Progress
) -> tuple[Sample, Diagnostics]:
    rng = np.random.default_rng(seed)
    if engine == "nuts":
        return _in_pymc(model, seed, progress)
    if model.is_conjugate and not model.spread_groups:
        count = 10_000 if model.design.size <= 50 else DRAWS
        if engine == "quadratic":
            return quadratic_draws(model, count, rng), Diagnostics("quadratic", count)
        return exact_draws(model, count, rng), Diagnostics("exact", count)
    if engine == "quadratic":
        raise InputError("The quadratic approximation needs the normal family, with one shared spread.")
    try:
        return (gibbs_draws if model.is_conjugate else weighted_draws)(model, rng, progress)
    except CheckFailed as failure:
        sample, diagnostics = _in_pymc(model, seed, progress)
        return sample, replace(diagnostics, fallback_reason=str(failure))


def _in_pymc(model: RegressionModel, seed: int, progress: Progress) -> tuple[Sample, Diagnostics]:
    ids = parameter_ids(model)
    # Index coding leaves long ridges in the posterior, which a diagonal mass matrix cannot follow.
    job = NutsJob(regression_source(model), ["coefficients", *ids.values()], seed, adaptation="low_rank")
    draws, diagnostics = nuts_sample(job, progress)
    return Sample(draws["coefficients"], {name: draws[one] for name, one in ids.items()}), diagnostics
