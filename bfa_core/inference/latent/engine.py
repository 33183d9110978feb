"""From a regression model to plain arrays, and from the draws back to a sample."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy import sparse

from bfa_core.arrays import Floats
from bfa_core.inference.latent.collapsed import collapsed_draws
from bfa_core.inference.latent.hamiltonian import hamiltonian_draws
from bfa_core.inference.latent.problem import Draws, Grouping, Problem
from bfa_core.inference.latent.quadrature import quadrature_draws, suits_quadrature
from bfa_core.inference.posterior import CheckFailed, Diagnostics, Progress, Sample
from bfa_core.models.covariance import ForLevels
from bfa_core.models.model import RegressionModel
from bfa_core.models.terms.varying import Varying, observed_weights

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
    coefficients, *others = np.hsplit(_prior_means(model) + draws.coefficients, 1 + len(model.further))
    parameters |= {one.name: own for one, own in zip(model.further, others, strict=True)}
    sample = Sample(coefficients, parameters)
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


def _prior_means(model: RegressionModel) -> Floats:
    return np.concatenate([model.prior_means, *(one.prior.means for one in model.further)])


def _grouping(term: Varying, model: RegressionModel) -> Grouping:
    basis, parts = observed_weights(term.effects, model.design.n), 1 + len(model.further)
    basis = basis if model.row_spread is None else basis / model.row_spread
    codes = np.tile(term.unit.codes, parts)
    covariance = ForLevels(**vars(term.covariance), parts=parts) if term.further else term.covariance
    # The units add to every part, or only to the first.
    moved = np.eye(parts if term.further else 1, parts)
    return Grouping(codes, np.asarray(np.kron(moved, basis), dtype=float), covariance)


def problem_of(model: RegressionModel) -> Problem:
    design, outcome, data = model.design, model.outcome, model.evened
    fixed, further, means = design.sparse_matrix(), model.further, _prior_means(model)
    spread = 1 if model.row_spread is None else model.row_spread
    if model.row_spread is not None:
        fixed = (fixed / model.row_spread[:, None]).tocsr()
    if further:
        fixed = sparse.block_diag([fixed] * (1 + len(further)), format="csr")
    return Problem(
        y=outcome.modelled / spread,
        sizes=outcome.size.values if outcome.size else None,
        family=model.family,
        parameters=[one for one in model.family_parameters if one not in further],
        offset=fixed @ means,
        fixed=fixed.toarray() if fixed.nnz > DENSE_SHARE * np.prod(fixed.shape) else fixed,
        prior_sds=np.concatenate([model.prior_sds, *(one.prior.sds for one in further)]),
        groupings=[_grouping(one, model) for one in model.varying],
        further=[one.name for one in further],
        start=np.concatenate([data.best, *(one.first_values(0) for one in further)]) - means,
        start_sd=max(np.sqrt(data.rss / data.n), 1e-3 * outcome.sd / outcome.scale)
        if model.family.spread
        else 0.7,
    )
