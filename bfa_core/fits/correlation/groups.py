"""The same correlation in each group, and the differences between groups."""

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats, Integers
from bfa_core.errors import InputError, require_one_of
from bfa_core.fits.correlation.fit import CorrelationFit, fit_model
from bfa_core.fits.correlation.scales import numbered
from bfa_core.fits.fit import check_run_options
from bfa_core.inference.posterior import Progress, no_progress, part_of
from bfa_core.models.columns import categories, level_name, numbers
from bfa_core.models.correlation.choice import MODELS, shared_model
from bfa_core.models.correlation.dependence import ClusterNames, Layout, allowing_for
from bfa_core.models.correlation.exclusion import Labels, rows_labelled
from bfa_core.models.correlation.model import CorrelationModel, RhoPrior, correlation_model
from bfa_core.models.counts import as_cases
from bfa_core.wording import listed, mention, phrase, quoted

MAX_GROUPS = 20


@dataclass(frozen=True, eq=False)
class GroupedCorrelation:
    by: str
    fits: Mapping[str, CorrelationFit]
    notices: tuple[str, ...]  # the groups and rows that were left out, and why
    shared_units: Mapping[frozenset[str], str]  # for two groups that have units in common, their column

    def with_prior(self, prior: tuple[float, float], progress: Progress = no_progress) -> Self:
        fits = {
            level: fit.with_prior(prior, part_of(progress, done, len(self.fits)))
            for done, (level, fit) in enumerate(self.fits.items())
        }
        return replace(self, fits=fits)

    def why_not_compared(self, first: str, second: str) -> str:
        """The reason that two groups' difference is not given, or "" if it is."""
        if (name := self.shared_units.get(frozenset((first, second)))) is not None:
            return phrase(
                f"The difference is not given, because both groups have rows of the same “{mention(name)}”, "
                "so their correlations are not independent. A regression with an interaction can compare "
                "them."
            )
        if self.fits[first].of_changes != self.fits[second].of_changes:
            return "The difference is not given, because only one group has the times to work out changes."
        return ""

    def difference(self, first: object, second: object) -> Floats:
        """Draws of the first group's rho minus the second's."""
        draws = []
        for level in map(level_name, (first, second)):
            require_one_of("The group", level, tuple(self.fits))
            draws.append(self.fits[level].draws["rho"].to_numpy())
        if reason := self.why_not_compared(level_name(first), level_name(second)):
            raise InputError(reason)
        # One group may have needed NUTS, which gives more draws.
        count = max(map(len, draws))
        return np.resize(draws[0], count) - np.resize(draws[1], count)


def correlate_groups(
    frame: pd.DataFrame,
    x: str,
    y: str,
    by: str,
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
) -> GroupedCorrelation:
    """`correlate` within each level of `by`. A group that cannot be fitted stops no other.

    All groups get the same model. If one group's levels would mislead, every group's changes are correlated.
    """
    check_run_options(engine, seed)
    require_one_of("model", model, MODELS)
    RhoPrior.checked(prior)
    frame = as_cases(frame, counts, [x, y, by], clusters)
    frame, scales = numbered(frame, (x, y))
    pair = pd.DataFrame({x: numbers(frame, x), y: numbers(frame, y)}, index=frame.index)
    codes, levels = categories(frame, by)
    if len(levels) > MAX_GROUPS:
        raise InputError(
            f"“{by}” has {len(levels):,} different values, and at most {MAX_GROUPS} groups can be "
            "compared. Choose another column, or merge levels on the Data page."
        )
    excluded = rows_labelled(frame, exclude)
    notices = []
    if unlabelled := int((codes < 0).sum()):
        notices.append(phrase(f"Rows with no value of “{mention(by)}” were left out: {unlabelled:,}."))
    # Units are recognised in the whole table, but a time need only be a row's own within its group.
    units = Layout.of_units(frame, clusters, time, exclude=(x, y, by))

    def model_of(level: str, of_changes: bool = False, model: str = model) -> CorrelationModel:
        inside = codes == levels.index(level)
        spec = correlation_model(
            pair[inside], x, y, prior, model, frame.index[inside & excluded].unique(), scales=scales
        )
        layout = units.among(inside).with_time(frame[inside], time)
        return allowing_for(spec, layout.among(spec.kept), model, of_changes)

    def fit_of(level: str) -> CorrelationFit:
        # A shared seed would correlate the groups' draws and make their difference look too certain.
        own_seed = zlib.crc32(f"{seed} {level}".encode())
        return fit_model(specs[level], engine, own_seed, part_of(progress, levels.index(level), len(levels)))

    specs = _for_each(levels, model_of, notices)
    if of_changes := any(spec.basis.of_changes for spec in specs.values()):
        specs = _for_each(specs, partial(model_of, of_changes=True), notices)
    if model == "auto" and len(kinds := {spec.kind for spec in specs.values()}) > 1:
        shared = shared_model(kinds)
        notices.append(_why_shared(specs, shared))
        specs = _for_each(specs, partial(model_of, of_changes=of_changes, model=shared), notices)
    if not (fits := _for_each(specs, fit_of, notices)):
        raise InputError(f"No group of “{by}” can be fitted. " + " ".join(notices[-1:]))
    used = np.where(excluded | pair.isna().any(axis=1).to_numpy(), -1, codes)
    return GroupedCorrelation(by, fits, tuple(notices), _shared_units(units, used, levels))


def _why_shared(specs: Mapping[str, CorrelationModel], shared: str) -> str:
    alone = {spec.kind: level for level, spec in reversed(list(specs.items()))}
    choices = listed(f"{quoted(level)} would get the {kind} model" for kind, level in alone.items())
    return f"Every group has the {shared} model, so that they can be compared. Alone, {choices}."


def _for_each[T](levels: Iterable[str], work: Callable[[str], T], notices: list[str]) -> dict[str, T]:
    results = {}
    for level in levels:
        try:
            results[level] = work(level)
        except InputError as error:
            notices.append(f"The group “{level}” was left out. {error}")
    return results


def _shared_units(layout: Layout, groups: Integers, levels: Sequence[str]) -> dict[frozenset[str], str]:
    shared = {}
    for name in layout.units:
        units, labels = layout.groupings[name]
        present = np.zeros((len(levels) + 1, len(labels)), dtype=bool)  # the last is for unused rows
        present[groups, units] = True
        for first, second in combinations(range(len(levels)), 2):
            if (present[first] & present[second]).any():
                shared[frozenset((levels[first], levels[second]))] = name
    return shared
