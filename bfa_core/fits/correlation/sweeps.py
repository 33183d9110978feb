"""One correlation refitted many times: under other priors, and as its rows accumulate."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Integral

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats
from bfa_core.errors import InputError, require_one_of
from bfa_core.fits.correlation.evidence import QUICK_DRAWS, SIGNS, BayesFactor, Evidence
from bfa_core.fits.correlation.fit import CorrelationFit, fit_model
from bfa_core.fits.interval import Interval
from bfa_core.inference.posterior import Progress, no_progress, part_of
from bfa_core.models.correlation.model import MIN_ROWS, RhoPrior, correlation_model

# From wide to narrow about zero, then one leaning each way.
PRIORS = ((0.5, 0.5), (1, 1), (3, 3), (10, 10), (50, 50), (10, 2), (2, 10))
FIRST_SIZE, STEPS = 5, 12


@dataclass(frozen=True, eq=False)
class Step:
    prior: RhoPrior
    n: int
    rho: Floats | None  # draws
    bayes_factor: BayesFactor | None
    note: str  # why either is missing


@dataclass(frozen=True, eq=False)
class Sweep:
    varies: str  # "prior" or "n"
    alternative: str
    steps: tuple[Step, ...]
    own: Step  # the step that is the fit itself

    def summary(self, prob: float = 0.95, kind: str = "hdi") -> pd.DataFrame:
        """A row for each step. Numbers are NaN where `note` says why."""
        interval, rows = Interval(prob, kind), []
        for step in self.steps:
            rho = [np.nan] * 3 if step.rho is None else [np.median(step.rho), *interval.of(step.rho)]
            factor = [step.bayes_factor.log, step.bayes_factor.error] if step.bayes_factor else [np.nan] * 2
            rows.append((*step.prior, step.n, *rho, *factor, step.note))
        names = ["a", "b", "n", "median", "lower", "upper", "log_bayes_factor", "error", "note"]
        return pd.DataFrame(rows, columns=names)


def prior_sensitivity(
    fit: CorrelationFit,
    priors: Sequence[tuple[float, float]] = PRIORS,
    alternative: str = "two-sided",
    progress: Progress = no_progress,
    *,
    _known: dict[RhoPrior, Step] | None = None,  # from the same call under another prior of the fit's own
) -> Sweep:
    """The estimate and Bayes factor under each Beta(a, b) prior, and under the fit's own."""
    others = list(dict.fromkeys(map(RhoPrior.checked, priors)))
    parts, known = len(others) + 1, {} if _known is None else _known
    own = _own_step(fit, alternative, part_of(progress, 0, parts))

    def step(done: int, prior: RhoPrior) -> Step:
        if prior not in known:
            evidence = partial(fit.evidence.with_prior, prior, QUICK_DRAWS)
            known[prior] = _step(prior, fit.n, evidence, alternative, part_of(progress, done, parts))
        return known[prior]

    steps = [own if prior == own.prior else step(done, prior) for done, prior in enumerate(others, 1)]
    return Sweep("prior", alternative, tuple(steps if own in steps else [*steps, own]), own)


def sequential(
    fit: CorrelationFit,
    sizes: Sequence[int] | None = None,
    alternative: str = "two-sided",
    progress: Progress = no_progress,
) -> Sweep:
    """The estimate and Bayes factor from the first rows only, in the data's order, and then from all."""
    fit.spec.require_independent_pairs("The result as rows accumulate")
    if sizes is None:
        sizes = np.geomspace(min(FIRST_SIZE, fit.n - 1), fit.n, STEPS).round().astype(int).tolist()
        sizes = [size for size in sizes if size >= MIN_ROWS]
    if not all(isinstance(size, Integral) and MIN_ROWS <= int(size) <= fit.n for size in sizes):
        raise InputError(f"sizes must be whole numbers of rows from {MIN_ROWS} to {fit.n:,}.")
    spec, pairs, earlier = fit.spec, fit.spec.pairs, sorted(set(sizes) - {fit.n})

    def step(done: int, size: int) -> Step:
        def evidence() -> Evidence:
            first = correlation_model(pairs.iloc[:size], spec.x.name, spec.y.name, spec.prior, fit.model)
            return Evidence(first, fit.seed, QUICK_DRAWS)

        return _step(spec.prior, size, evidence, alternative, part_of(progress, done, len(earlier) + 1))

    own = _own_step(fit, alternative, part_of(progress, 0, len(earlier) + 1))
    return Sweep("n", alternative, (*(step(done, size) for done, size in enumerate(earlier, 1)), own), own)


def _own_step(fit: CorrelationFit, alternative: str, progress: Progress) -> Step:
    require_one_of("alternative", alternative, tuple(SIGNS))
    rho = fit.draws["rho"].to_numpy()
    try:
        return Step(fit.spec.prior, fit.n, rho, fit.bayes_factor(alternative, progress), "")
    except InputError as error:
        return Step(fit.spec.prior, fit.n, rho, None, str(error))


def _step(
    prior: RhoPrior, n: int, build: Callable[[], Evidence], alternative: str, progress: Progress
) -> Step:
    rho = None
    try:
        evidence = build()
        fit = fit_model(evidence.spec, "importance", evidence.seed, part_of(progress, 0, 2))
        rho = fit.draws["rho"].to_numpy(copy=True)
        return Step(prior, n, rho, evidence.bayes_factor(alternative, part_of(progress, 1, 2)), "")
    except InputError as error:
        return Step(prior, n, rho, None, str(error))
