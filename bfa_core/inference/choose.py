"""The quickest engine that suits a regression, and NUTS where that one does not trust its result."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from bfa_core.errors import InputError
from bfa_core.inference.exact import exact_draws, quadratic_draws
from bfa_core.inference.gibbs import gibbs_draws
from bfa_core.inference.latent.engine import latent_draws
from bfa_core.inference.latent.problem import MAX_UNIT_DRAWS
from bfa_core.inference.nuts.client import NutsJob, nuts_sample
from bfa_core.inference.posterior import DRAWS, MOST_DRAWS, CheckFailed, Diagnostics, Progress, Sample
from bfa_core.inference.serial import serial_draws
from bfa_core.inference.weighted import MAX_PARAMETERS, weighted_draws
from bfa_core.models.model import RegressionModel
from bfa_core.models.pymc_source import parameter_ids, regression_source, varying_ids

# NUTS keeps every draw of every one.
MAX_UNIT_EFFECTS_IN_NUTS = 5000


def sample_regression(
    model: RegressionModel, engine: str, seed: int, progress: Progress, needed: int | None = None
) -> tuple[Sample, Diagnostics]:
    """`needed` is how many draws will be kept, if only a few. An engine's check may still call for more."""
    model, rng = model.as_fitted, np.random.default_rng(seed)
    if engine == "nuts":
        return _in_pymc(model, seed, progress)
    if model.is_conjugate and not model.spread_groups:
        count = (
            DRAWS
            if model.design.size > 50 or any(term.is_learnt for term in model.design.terms)
            else MOST_DRAWS
        )
        count = needed if needed and engine != "quadratic" else count
        if model.serial:
            return serial_draws(model, model.serial, count, rng), Diagnostics("exact", count)
        if engine == "quadratic":
            return quadratic_draws(model, count, rng), Diagnostics("quadratic", count)
        return exact_draws(model, count, rng), Diagnostics("exact", count)
    if engine == "quadratic":
        raise InputError(
            "The quadratic approximation needs the normal family, with one shared spread and "
            "independent rows."
        )
    try:
        if model.is_conjugate:
            return gibbs_draws(model, rng, progress)
        size = model.design.size + sum(one.size for one in model.parameters.values())
        if model.varying or size > MAX_PARAMETERS:
            return latent_draws(model, rng, progress)
        with suppress(*[CheckFailed] if model.further else []):  # skewed posteriors, which chains can follow
            return weighted_draws(model, rng, progress, spare=not needed)
        return latent_draws(model, rng, progress)
    except CheckFailed as failure:
        sample, diagnostics = _in_pymc(model, seed, progress)
        return sample, replace(diagnostics, fallback_reason=str(failure))


def _in_pymc(model: RegressionModel, seed: int, progress: Progress) -> tuple[Sample, Diagnostics]:
    if sum(one.size for one in model.varying) > MAX_UNIT_EFFECTS_IN_NUTS:
        raise InputError(
            "This model has too many units for PyMC's sampler. Use the default engine or, if that has "
            "failed, fewer groupings or varying slopes."
        )
    ids = parameter_ids(model)
    for term, name in varying_ids(model).items():
        ids |= {term.sd_key: f"{name}_sd", term.effects_key: f"{name}_effects"}
        ids |= {term.cor_key: f"{name}_cor"} if term.covariance.pairs else {}
    # Index coding leaves long ridges in the posterior, which a diagonal mass matrix cannot follow.
    job = NutsJob(regression_source(model), ["coefficients", *ids.values()], seed, adaptation="low_rank")
    draws, diagnostics = nuts_sample(job, progress)
    coefficients = draws["coefficients"]
    parameters = {term.cor_key: coefficients[:, :0] for term in model.varying}
    parameters |= {name: draws[one] for name, one in ids.items()}
    with_units = Sample(coefficients, parameters).spaced(MAX_UNIT_DRAWS) if model.varying else None
    for term in model.varying:
        del parameters[term.effects_key]
    return Sample(coefficients, parameters, with_units), diagnostics
