"""The posterior under other priors, from draws that are already there.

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


def resampled(
    logs: Floats, strata: Integers, diagnostics: Diagnostics, rng: np.random.Generator
) -> tuple[Integers, Diagnostics]:
    """The draw that takes each place, given the log weights.

    Raises CheckFailed unless the weights are even, and leave as many draws as the engine itself needs.
    """
    chosen, weights, repeats = _chosen(logs, strata, rng)
    unevenness, rounding = np.mean(weights**2), np.mean((repeats - weights) ** 2) / len(logs)

    def left_of(size: float) -> float:
        return float(1 / (unevenness / size + rounding))

    size, other_size = left_of(diagnostics.effective_size), diagnostics.other_size
    other_size = other_size and left_of(other_size)
    if (
        unevenness > 1 / GOOD_EFFICIENCY
        or size < (MIN_MAIN_SIZE if diagnostics.engine == "chains" else MIN_EFFECTIVE_SIZE)
        or (other_size and other_size < MIN_OTHER_SIZE)
    ):
        raise CheckFailed("too few effective draws were left")
    return chosen, replace(diagnostics, effective_size=size, other_size=other_size, is_reweighted=True)


def _chosen(logs: Floats, strata: Integers, rng: np.random.Generator) -> tuple[Integers, Floats, Integers]:
    """With each draw's weight and repeats. Each row of `strata` lists places that keep their share."""
    weights, repeats, chosen = np.empty(len(logs)), np.empty(len(logs), np.intp), np.arange(len(logs))
    for own in strata:
        relative = np.exp(logs[own] - logs[own].max())
        weights[own] = relative / relative.mean()
        # A larger weight may be the edge of a region that the draws do not reach.
        if not weights[own].max() < EVEN_WEIGHTS:
            raise CheckFailed("its weights were too uneven")
        repeats[own] = repeats_of(relative, len(own), rng)
        chosen[own[repeats[own] == 0]] = rng.permutation(np.repeat(own, np.maximum(repeats[own] - 1, 0)))
    return chosen, weights, repeats


def reweighted(
    sample: Sample, diagnostics: Diagnostics, old: RegressionModel, new: RegressionModel, seed: int
) -> tuple[Sample, Diagnostics]:
    """A regression's draws. Raises CheckFailed as `resampled` does."""

    def weighed(some: Sample) -> tuple[Floats, Integers]:
        # Each table keeps its places, on which a DAG's equations agree.
        return _log_prior(new, some) - _log_prior(old, some), tables_of(
            len(some), diagnostics.imputations or 1
        )

    rng = np.random.default_rng(seed)
    chosen, checked = resampled(*weighed(sample), diagnostics, rng)
    units = sample.with_units and sample.with_units[_chosen(*weighed(sample.with_units), rng)[0]]
    return replace(sample[chosen], with_units=units), checked


def _log_prior(model: RegressionModel, sample: Sample) -> Floats:
    model = model.as_fitted
    density = Normals(model.prior_means, model.prior_sds).log_density(sample.coefficients).sum(axis=1)
    return density + sum(
        one.prior.log_density(sample.parameters[one.name]).sum(axis=1) for one in model.further
    )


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
