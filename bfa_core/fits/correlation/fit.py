"""The Bayesian correlation of two columns: Bååth's robust model, and those for data that defeat it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from numbers import Real

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats, median
from bfa_core.errors import InputError
from bfa_core.fits.correlation.disagreement import why_pearson_differs
from bfa_core.fits.correlation.evidence import MAX_Z, BayesFactor, Evidence
from bfa_core.fits.correlation.pearson import PearsonTest, pearson_test
from bfa_core.fits.correlation.scales import numbered
from bfa_core.fits.fit import Fit, check_run_options
from bfa_core.fits.interval import DEFAULT_INTERVAL, Interval
from bfa_core.fits.script.writer import correlation_script
from bfa_core.inference.half_line import draws_on_line
from bfa_core.inference.importance import EXPLORING, importance_sample
from bfa_core.inference.interpolation import interpolated
from bfa_core.inference.mode import find_modes
from bfa_core.inference.nuts.client import NutsJob, nuts_sample
from bfa_core.inference.posterior import (
    DRAWS,
    MOST_DRAWS,
    CheckFailed,
    Diagnostics,
    LogDensity,
    Progress,
    no_progress,
)
from bfa_core.inference.reweighting import resampled
from bfa_core.models.correlation.basis import Basis
from bfa_core.models.correlation.density import CorrelationDensity
from bfa_core.models.correlation.dependence import ClusterNames, Layout, allowing_for
from bfa_core.models.correlation.exclusion import Labels
from bfa_core.models.correlation.hypotheses import log_prior
from bfa_core.models.correlation.model import CorrelationModel, RhoPrior, Variable, correlation_model
from bfa_core.models.correlation.pymc_source import correlation_source, sampled_names
from bfa_core.models.correlation.units import Units
from bfa_core.models.correlation.units_density import UnitsDensity
from bfa_core.models.counts import as_cases

PARAMETERS = ["rho", "mu_x", "mu_y", "sigma_x", "sigma_y", "nu"]


@dataclass(frozen=True, eq=False, repr=False)
class CorrelationFit(Fit):
    spec: CorrelationModel

    @property
    def x(self) -> Variable:
        return self.spec.x

    @property
    def y(self) -> Variable:
        return self.spec.y

    @property
    def prior(self) -> RhoPrior:
        return self.spec.prior

    @property
    def robust(self) -> bool:
        return self.spec.robust

    @property
    def model(self) -> str:
        """The model that was fitted: "robust", "normal", "rank" or "polychoric"."""
        return self.spec.kind

    @property
    def set_aside(self) -> pd.Index:
        """The rows that the model took for mistakes. They count in `n`."""
        return self.rows.used[self.spec.strays]

    @property
    def worth(self) -> float:
        return self.spec.worth

    @property
    def excluded(self) -> pd.DataFrame:
        """The x and y of the rows that were left out by choice."""
        return self.spec.excluded

    @property
    def basis(self) -> Basis:
        return self.spec.basis

    @property
    def units(self) -> Units | None:
        """None unless rows differ within them."""
        return self.spec.units

    @property
    def has_tails(self) -> bool:
        return self.spec.has_tails

    @property
    def pairs_are_independent(self) -> bool:
        return self.spec.pairs_are_independent

    def require_independent_pairs(self, what: str) -> None:
        self.spec.require_independent_pairs(what)

    @property
    def clusters(self) -> tuple[str, ...]:
        return self.spec.basis.clusters

    @property
    def time(self) -> str | None:
        return self.spec.basis.time

    @property
    def of_changes(self) -> bool:
        """Whether x, y and rho are of the changes from one time to the next."""
        return self.spec.basis.of_changes

    def with_prior(self, prior: tuple[float, float], progress: Progress = no_progress) -> "CorrelationFit":
        """From the same draws, reweighted, if that passes its check."""
        spec = replace(self.spec, prior=RhoPrior.checked(prior))
        rho, rng = self.draws["rho"].to_numpy(), np.random.default_rng(self.seed)
        if self.engine == "importance" and not spec.units and np.abs(rho).max() < 1 - 1e-12:
            logs = log_prior(z := np.arctanh(rho), spec.prior) - log_prior(z, self.prior)
            with suppress(CheckFailed):
                # Resampling in the order of rho adds no noise to its quantiles.
                chosen, diagnostics = resampled(logs, rho.argsort()[None], self.diagnostics, rng)
                draws = self.draws.take(chosen).reset_index(drop=True)
                return _as_fit(spec, draws, diagnostics, spec.notices, self.seed)
        return fit_model(spec, "auto", self.seed, progress)

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.spec, self.seed)

    def bayes_factor(self, alternative: str = "two-sided", progress: Progress = no_progress) -> BayesFactor:
        """The evidence against rho = 0, with its Monte Carlo error. It does not depend on the engine.

        alternative: "two-sided", or "positive" or "negative", which cut the prior off at zero.
        """
        return self.evidence.bayes_factor(alternative, progress)

    def log_bayes_factor(self, alternative: str = "two-sided") -> float:
        """The natural log of BF10. Above 0 the data favour the alternative, below 0 they favour rho = 0."""
        return self.bayes_factor(alternative).log

    def probability_within(self, low: float = -0.1, high: float = 0.1) -> float:
        """The posterior probability that rho lies in a range, such as one that is too small to matter."""
        if not (isinstance(low, Real) and isinstance(high, Real) and -1 <= low < high <= 1):
            raise InputError("The range must lie within −1 to 1, with its lower end below its upper end.")
        return float(self.draws["rho"].between(low, high).mean())

    def classical(self, prob: float = 0.95) -> PearsonTest:
        self.spec.require_independent_pairs("Pearson's test")
        x, y = (Variable.classical(one.name, one.values).standardised for one in (self.x, self.y))
        return pearson_test(x, y, Interval(prob).prob)

    @property
    def data(self) -> pd.DataFrame:
        pairs = self.spec.pairs
        if units := self.spec.units:
            pairs[units.name] = units.labels
        return pairs

    def script(self, data_file: str | None = None, *, interval: Interval = DEFAULT_INTERVAL) -> str:
        return correlation_script(self.spec, self.seed, data_file, interval)

    def predictive_draws(self, repeats: int = 1, seed: int = 0) -> Floats:
        """New (x, y) pairs as two rows, `repeats` for each posterior draw."""
        return self._in_own_units(self._new_pairs(repeats, seed))

    def _in_own_units(self, pairs: Floats) -> Floats:
        return np.array([self.x.in_own_units(pairs[0]), self.y.in_own_units(pairs[1])])

    @property
    def _parameters(self) -> Floats:
        """Where ranks are modelled, the centres and scales are those of the scores."""
        if not self.x.ranks:
            return self.draws[PARAMETERS].to_numpy().T
        scales = (1, 1) if self.model == "polychoric" else self.spec.standardised.std(axis=1)
        return np.array(np.broadcast_arrays(self.draws["rho"], 0, 0, *scales, np.inf))

    def _new_pairs(self, repeats: int, seed: int = 0) -> Floats:
        rho, mu_x, mu_y, sigma_x, sigma_y, nu = self._parameters
        rng = np.random.default_rng([self.seed, seed])
        u, v = rng.standard_normal((2, repeats, len(rho)))
        stretch = np.sqrt(nu / rng.chisquare(nu, u.shape)) if self.spec.has_tails else 1
        x = mu_x + sigma_x * stretch * u
        y = mu_y + sigma_y * stretch * (rho * u + np.sqrt(1 - rho**2) * v)
        return np.array([x.ravel(), y.ravel()])

    def predictive_ellipses(self, masses: tuple[float, ...] = (0.5, 0.95)) -> list[Floats]:
        """Outlines, as rows of x and y, that hold each share of new observations.

        The shape is the median fit's. The size comes from predictive draws, so it includes the
        uncertainty about every parameter. An ellipse of ranks is bent back into the columns' own units.
        """
        rho, mu_x, mu_y, sigma_x, sigma_y = np.median(self._parameters[:5], axis=1)
        x, y = self._new_pairs(repeats=1 + 9999 // len(self.draws))
        u, rest = (x - mu_x) / sigma_x, np.sqrt(max(1 - rho**2, 1e-16))
        radii = np.sqrt(np.quantile(u**2 + (((y - mu_y) / sigma_y - rho * u) / rest) ** 2, masses))
        angle = np.linspace(0, 2 * np.pi, 73)
        outline = np.array([sigma_x * np.cos(angle), sigma_y * (rho * np.cos(angle) + rest * np.sin(angle))])
        return [self._in_own_units(np.array([[mu_x], [mu_y]]) + radius * outline) for radius in radii]


def correlate(
    frame: pd.DataFrame,
    x: str,
    y: str,
    prior: tuple[float, float] = (1, 1),
    model: str = "auto",
    engine: str = "auto",
    seed: int = 0,
    progress: Progress = no_progress,
    exclude: Labels = (),
    *,
    clusters: ClusterNames = "auto",
    time: str | None = "auto",
    counts: str | None = None,
) -> CorrelationFit:
    """Estimate the correlation rho of two columns, from the rows that have both.

    prior: (a, b) of (rho + 1) / 2 ~ Beta(a, b).
    model: "robust" (bivariate Student t), "normal", "rank" (of normal scores), "polychoric" (of what lies
        behind two ratings) or "auto", which is robust unless ties, skew or worded scales call for another.
    engine: "auto" (importance sampling, then NUTS if its check fails), "nuts" or "quadratic".
    exclude: index labels of rows to leave out.
    clusters: a list of the one column that names the units within which rows repeat, or [] for none.
    time: the column that gives each row its own time, or None. Series whose levels would mislead are
        correlated by their changes. For both, "auto" uses a column that is plainly one.
    counts: the column that says how many cases each row stands for.
    """
    check_run_options(engine, seed)
    frame = as_cases(frame, counts, [x, y], clusters)
    frame, scales = numbered(frame, (x, y))
    spec = correlation_model(frame, x, y, prior, model, exclude, scales=scales)
    layout = Layout.of_units(frame, clusters, time, exclude=(x, y)).with_time(frame, time)
    return fit_model(allowing_for(spec, layout.among(spec.kept), model), engine, seed, progress)


def fit_model(spec: CorrelationModel, engine: str, seed: int, progress: Progress) -> CorrelationFit:
    """Besides the public engines there is "importance", which refuses where "auto" would turn to NUTS."""
    notices = spec.notices
    if engine == "nuts":
        named, diagnostics = _sample_in_pymc(spec, seed, progress)
    elif spec.kind == "polychoric":
        named, diagnostics = _polychoric_draws(spec, seed)
    elif engine == "quadratic":
        named, diagnostics = _approximate(spec, seed)
        notices += ("This is a quadratic approximation. It is rough with few rows or heavy tails.",)
    else:
        try:
            named, diagnostics = _sample_by_importance(spec, seed, progress)
        except CheckFailed as failure:
            if engine == "importance":
                raise InputError(f"The fast method gave no result, because {failure}.") from None
            named, diagnostics = _sample_in_pymc(spec, seed, progress)
            diagnostics = replace(diagnostics, fallback_reason=str(failure))
    return _as_fit(spec, _in_own_units(named, spec), diagnostics, notices, seed)


def _as_fit(
    spec: CorrelationModel, draws: pd.DataFrame, diagnostics: Diagnostics, notices: tuple[str, ...], seed: int
) -> CorrelationFit:
    if disagreement := why_pearson_differs(spec, median(draws["rho"].to_numpy())):
        notices += (disagreement,)
    return CorrelationFit(draws, diagnostics, spec.rows, notices, int(seed), spec)


def _polychoric_draws(spec: CorrelationModel, seed: int) -> tuple[dict[str, Floats], Diagnostics]:
    def log_density(z: Floats) -> Floats:
        return spec.weight * spec.ratings.log_likelihood_ratio(z) + log_prior(z, spec.prior)

    z = draws_on_line(log_density, MAX_Z, MOST_DRAWS, np.random.default_rng(seed))
    return {"rho": np.tanh(z)}, Diagnostics("exact", MOST_DRAWS)


def _density(spec: CorrelationModel) -> CorrelationDensity | UnitsDensity:
    return UnitsDensity(spec.units, spec.prior) if spec.units else CorrelationDensity(spec)


def _sample_by_importance(
    spec: CorrelationModel, seed: int, progress: Progress
) -> tuple[dict[str, Floats], Diagnostics]:
    density = _density(spec)
    # Under the robust model each draw costs a pass over the rows, so large data get no spare draws.
    rows_per_draw = len(spec.x.values) if spec.has_tails else 1
    log_density: LogDensity = density
    if isinstance(density, CorrelationDensity) and spec.has_tails:
        modes = find_modes(density.rough, density.starts())
        best = max(modes, key=lambda mode: mode.log_mass)
        quick = interpolated(
            density, best, density.n, lambda share: progress(share, EXPLORING), density.batch
        )
        log_density = partial(density, log_likelihood=quick)
    else:
        modes, quick = find_modes(density, density.starts()), None
    points, diagnostics = importance_sample(
        log_density,
        modes,
        draws=int(np.clip(5e6 / rows_per_draw, DRAWS, MOST_DRAWS)),
        main_quantity=lambda points: density.parameters(points)["rho"],
        rng=np.random.default_rng(seed),
        progress=progress,
        batch=density.batch,
        nearly_normal=quick is not None,
    )
    return density.parameters(points), diagnostics


def _approximate(spec: CorrelationModel, seed: int) -> tuple[dict[str, Floats], Diagnostics]:
    density = _density(spec)
    try:
        mode = max(find_modes(density, density.starts()), key=lambda mode: mode.log_mass)
    except CheckFailed as failure:
        raise InputError(f"There is no quadratic approximation: {failure}. Use the default engine.") from None
    noise = np.random.default_rng(seed).standard_normal((len(mode.point), DRAWS))
    return density.parameters(mode.point[:, None] + mode.root @ noise), Diagnostics("quadratic", DRAWS)


def _sample_in_pymc(
    spec: CorrelationModel, seed: int, progress: Progress
) -> tuple[dict[str, Floats], Diagnostics]:
    return nuts_sample(NutsJob(correlation_source(spec), sampled_names(spec), seed), progress)


def _in_own_units(named: dict[str, Floats], spec: CorrelationModel) -> pd.DataFrame:
    draws = pd.DataFrame({"rho": named["rho"]} if spec.x.ranks else _with_centres_and_scales(named, spec))
    if spec.units:
        for name in ("rho_within", "rho_between"):
            draws[name] = named[name] if name in sampled_names(spec) else np.nan
    elif spec.basis.clusters:
        is_one_pair_each = spec.basis.weight == 1
        draws["rho_within"], draws["rho_between"] = np.nan, named["rho"] if is_one_pair_each else np.nan
    return draws


def _with_centres_and_scales(named: dict[str, Floats], spec: CorrelationModel) -> dict[str, Floats]:
    x, y = spec.x, spec.y
    return {
        "rho": named["rho"],
        "mu_x": x.centre + x.scale * named["mu_x"],
        "mu_y": y.centre + y.scale * named["mu_y"],
        "sigma_x": x.scale * named["sigma_x"],
        "sigma_y": y.scale * named["sigma_y"],
        "nu": named["nu"] if spec.has_tails else np.full(len(named["rho"]), np.inf),
    }
