"""The posterior under other priors for the coefficients, from draws that are already there.

The likelihood is the same, so each draw's weight is the ratio of the two priors.
"""

from dataclasses import replace

import numpy as np

from bfa_core.arrays import Floats, Integers
from bfa_core.inference.importance import EVEN_WEIGHTS, GOOD_EFFICIENCY, repeats_of
from bfa_core.inference.latent.walker import MIN_MAIN_SIZE, MIN_OTHER_SIZE
from bfa_core.inference.pooled import tables_of
from bfa_core.inference.posterior import MIN_EFFECTIVE_SIZE, CheckFailed, Diagnostics, Sample
from bfa_core.models.distributions import Normals
from bfa_core.models.model import RegressionModel


def reweighted(
    sample: Sample, diagnostics: Diagnostics, old: RegressionModel, new: RegressionModel, seed: int
) -> tuple[Sample, Diagnostics]:
    """Raises CheckFailed unless the weights are even, and leave as many draws as the engine itself needs."""
    rng, tables = np.random.default_rng(seed), diagnostics.imputations or 1

    def resampled(some: Sample) -> tuple[Sample, Floats, Integers]:
        weights = _weights(
            _log_prior(new, some) - _log_prior(old, some), places := tables_of(len(some), tables)
        )
        # Each table keeps its share of the draws, and their places, on which a DAG's equations agree.
        repeats, chosen = np.empty(len(some), np.intp), np.empty(len(some), np.intp)
        for own in places:
            repeats[own] = repeats_of(weights[own], len(own), rng)
            chosen[own] = own
            chosen[own[repeats[own] == 0]] = rng.permutation(np.repeat(own, np.maximum(repeats[own] - 1, 0)))
        return some[chosen], weights, repeats

    result, weights, repeats = resampled(sample)
    unevenness, rounding = np.mean(weights**2), np.mean((repeats - weights) ** 2) / len(sample)

    def left_of(size: float) -> float:
        return float(1 / (unevenness / size + rounding))

    size, other_size = left_of(diagnostics.effective_size), diagnostics.other_size
    if (
        unevenness > 1 / GOOD_EFFICIENCY
        or size < (MIN_MAIN_SIZE if diagnostics.engine == "chains" else MIN_EFFECTIVE_SIZE)
        or (other_size and left_of(other_size) < MIN_OTHER_SIZE)
    ):
        raise CheckFailed("too few effective draws were left")
    if sample.with_units:
        result = replace(result, with_units=resampled(sample.with_units)[0])
    return result, replace(diagnostics, effective_size=size, is_reweighted=True)


def _log_prior(model: RegressionModel, sample: Sample) -> Floats:
    model = model.as_fitted
    density = Normals(model.prior_means, model.prior_sds).log_density(sample.coefficients).sum(axis=1)
    return density + sum(
        one.prior.log_density(sample.parameters[one.name]).sum(axis=1) for one in model.further
    )


def _weights(logs: Floats, places: Integers) -> Floats:
    """With a mean of 1 in each table."""
    by_table, weights = np.exp(logs[places] - logs[places].max(axis=1, keepdims=True)), np.empty(len(logs))
    weights[places] = by_table / by_table.mean(axis=1, keepdims=True)
    # A larger weight may be the edge of a region that the draws do not reach.
    if not weights.max() < EVEN_WEIGHTS:
        raise CheckFailed("its weights were too uneven")
    return weights


def differs_only_in_priors(old: RegressionModel, new: RegressionModel) -> bool:
    """For two models of one request on the same rows, whose priors may have settled different additions."""

    def outline(model: RegressionModel) -> object:
        model = model.as_fitted
        return (
            type(model.family),
            not model.serial,
            model.design.names,
            [one.names for one in model.parameters.values()],
        )

    return outline(old) == outline(new) and not any(term.hyperparameters for term in new.design.terms)
