"""From a regression model to plain arrays, and from the draws back to a sample."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from bfa_core.inference.latent.collapsed import collapsed_draws
from bfa_core.inference.latent.hamiltonian import hamiltonian_draws
from bfa_core.inference.latent.problem import Draws, Grouping, Problem
from bfa_core.inference.latent.quadrature import quadrature_draws, suits_quadrature
from bfa_core.inference.posterior import CheckFailed, Diagnostics, Progress, Sample
from bfa_core.models.model import RegressionModel
from bfa_core.models.terms.varying import observed_weights

# Of its cells that are not 0. Above this, a dense matrix is quicker than a sparse one.
DENSE_SHARE = 0.1


def latent_draws(
    model: RegressionModel, rng: np.random.Generator, progress: Progress
) -> tuple[Sample, Diagnostics]:
    """Raises CheckFailed if the method does not trust its result."""
    if any(term.hyperparameters for term in model.design.terms):
        raise CheckFailed("it cannot fit a term whose prior is learnt from the data")
    draws, diagnostics = _quickest(problem_of(model), rng, progress)
    parameters = dict(draws.parameters)
    for term, (sds, correlations) in zip(model.varying, draws.covariances, strict=True):
        parameters |= {term.sd_key: sds, term.cor_key: correlations}
    sample = Sample(model.prior_means + draws.coefficients, parameters)
    if not model.varying:
        return sample, diagnostics
    some, effects = sample[draws.with_units], zip(model.varying, draws.units, strict=True)
    with_units = Sample(some.coefficients, {**some.parameters, **{t.effects_key: one for t, one in effects}})
    return replace(sample, with_units=with_units), diagnostics


def _quickest(problem: Problem, rng: np.random.Generator, progress: Progress) -> tuple[Draws, Diagnostics]:
    if problem.family.is_gaussian and not any(one.groups for one in problem.parameters):
        return collapsed_draws(problem, rng, progress)
    if suits_quadrature(problem):
        with suppress(CheckFailed):
            return quadrature_draws(problem, rng, progress)
    return hamiltonian_draws(problem, rng, progress)


def problem_of(model: RegressionModel) -> Problem:
    design, outcome, data = model.design, model.outcome, model.least_squares
    fixed = design.sparse_matrix()
    return Problem(
        y=outcome.to_fitted(outcome.values),
        sizes=outcome.size.values if outcome.size else None,
        family=model.family,
        parameters=model.family_parameters,
        offset=fixed @ model.prior_means,
        fixed=fixed.toarray() if fixed.nnz > DENSE_SHARE * design.n * design.size else fixed,
        prior_sds=model.prior_sds,
        groupings=[
            Grouping(one.unit.codes, observed_weights(one.effects, design.n), one.covariance)
            for one in model.varying
        ],
        start=data.best - model.prior_means,
        start_sd=max(np.sqrt(data.rss / data.n), 1e-3 * outcome.sd / outcome.scale)
        if model.family.spread
        else 0.7,
    )
