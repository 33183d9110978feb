"""From a correlation of independent rows to one that allows for their units or their order in time."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from bfa_core.arrays import Floats, Integers, Mask
from bfa_core.errors import InputError
from bfa_core.models.columns import categories, column
from bfa_core.models.correlation import series
from bfa_core.models.correlation.basis import Basis, DerivedRows, possible_units_notice
from bfa_core.models.correlation.model import CorrelationModel, correlation_model
from bfa_core.models.correlation.scores import pulls
from bfa_core.models.correlation.units import MIN_REPEATS, WILD_DISTANCE, UnitSums
from bfa_core.models.times import MIN_TIMES, find_time, time_values
from bfa_core.models.units import MIN_UNITS, plain_units, possible_units
from bfa_core.wording import counted, mention, phrase, quoted, quoted_list

type ClusterNames = str | Sequence[str]

NOTABLE_DESIGN_EFFECT = 1.5
UNITS_PER_ADJUSTMENT = 5


class Grouping(NamedTuple):
    codes: Integers
    levels: np.ndarray

    @classmethod
    def of(cls, frame: pd.DataFrame, name: str) -> Self:
        """A row with no unit is a unit of its own."""
        codes, levels = categories(frame, name)
        alone = np.flatnonzero(codes < 0)
        codes = np.where(codes < 0, len(levels) + np.cumsum(codes < 0) - 1, codes)
        return cls(codes, np.array([*levels, *(f"(none, row {row + 1})" for row in alone)], dtype=object))


@dataclass(frozen=True, eq=False)
class Layout:
    """What may tie a table's rows together."""

    groupings: Mapping[str, Grouping]
    units: tuple[str, ...]  # the groupings that may be used. The others are only pointed out
    time: str | None
    times: Floats

    @classmethod
    def of_units(
        cls, frame: pd.DataFrame, clusters: ClusterNames, time: str | None, exclude: Collection[object] = ()
    ) -> Self:
        """Units come before a time that is only found, and a stated time before units that are."""
        if isinstance(clusters, str) and clusters == "auto":
            possible = possible_units(frame, exclude) if time in ("auto", None) else []
            units = plain_units(frame[possible]) if possible else []
        else:
            units = possible = _stated(frame, clusters, exclude)
            if units and time not in ("auto", None):
                raise InputError("A correlation can allow for units or for time, but not both. Choose one.")
        groupings = {name: Grouping.of(frame, name) for name in possible}
        return cls(groupings, tuple(units), None, np.full(len(frame), np.nan))

    def with_time(self, frame: pd.DataFrame, asked: str | None) -> Self:
        found = find_time(frame, None if self.units else asked)
        return self if found is None else replace(self, time=found, times=time_values(frame, found))

    def among(self, rows: Mask) -> Self:
        groupings = {name: one._replace(codes=one.codes[rows]) for name, one in self.groupings.items()}
        return replace(self, groupings=groupings, times=self.times[rows])


def _stated(frame: pd.DataFrame, clusters: ClusterNames, exclude: Collection[object]) -> list[str]:
    names = [clusters] if isinstance(clusters, str) else list(clusters) if np.iterable(clusters) else None
    if names is None or len(names) > 1:
        raise InputError(f'clusters must be "auto", [] or a list of one column, not {clusters!r}.')
    for name in names:
        column(frame, name)
        if name in exclude:
            raise InputError(f"{quoted(name)} is in the analysis already, so it cannot also group the rows.")
    return names


def allowing_for(
    spec: CorrelationModel, layout: Layout, model: str, of_changes: bool = False
) -> CorrelationModel:
    """`layout` has a row for each of the model's, and `model` is what the user asked for."""
    others = {name: one for name, one in layout.groupings.items() if name not in (spec.x.name, spec.y.name)}
    # Ranks, so that a wild row cannot hide how alike a unit's rows are.
    ranks = series.ranks(spec.standardised) if others else np.empty(0)
    effects = {name: UnitSums.of(one.codes, ranks).design_effect for name, one in others.items()}
    unit = max((name for name in layout.units if name in others), key=effects.__getitem__, default=None)
    ignored = [
        name
        for name, one in others.items()
        if effects[name] > NOTABLE_DESIGN_EFFECT
        and not (unit is not None and _lies_within(one.codes, layout.groupings[unit].codes))
    ]
    if unit is not None:
        spec = _with_units(spec, unit, layout.groupings[unit], model)
    elif layout.time is not None and np.isfinite(layout.times).sum() >= MIN_TIMES:
        spec = _in_time(spec, layout, model, of_changes)
    if not ignored:
        return spec
    if unit is None:
        spec = replace(spec, basis=replace(spec.basis, possible_units=tuple(ignored)))
        notice = possible_units_notice(ignored)
    else:
        notice = phrase(
            f"Rows with the same {quoted_list(map(mention, ignored), 'or', most=3)} are alike. A "
            f"correlation allows only for {quoted(mention(unit))}, so the interval may be too narrow. A "
            "regression can allow for several groupings."
        )
    return replace(spec, notices=(*spec.notices, notice))


def _lies_within(inner: Integers, outer: Integers) -> bool:
    return len(pd.unique(inner * (outer.max() + 1) + outer)) == len(pd.unique(inner))


def _with_units(spec: CorrelationModel, name: str, grouping: Grouping, model: str) -> CorrelationModel:
    sums, n = UnitSums.of(grouping.codes, spec.standardised), len(grouping.codes)
    if (count := len(sums.sizes)) < MIN_UNITS:
        raise InputError(
            f"These rows come from {counted(count, 'unit')} of {quoted(name)}, and at least {MIN_UNITS} are "
            "needed to allow for units. Compare them as groups, or take the rows as independent."
        )
    if sums.repeats < MIN_REPEATS:
        notice = phrase(
            f"Nearly every {quoted(mention(name))} has just one of these rows, so they were taken as "
            "independent."
        )
        return replace(spec, notices=(*spec.notices, notice))
    if spec.slopes_removed and count < (needed := UNITS_PER_ADJUSTMENT * (spec.slopes_removed + 1)):
        raise InputError(
            f"Adjusting for these columns needs at least {needed} units of {quoted(name)}, and there are "
            f"{count}. Adjust for fewer columns, or use a regression."
        )
    if not sums.varies_within.any():
        return _one_row_each(spec, name, sums.codes, model)
    sentence = phrase(
        f"The units of {mention(name)} were taken as independent, and rows only given their unit."
    )
    basis = Basis(sentence, phrase(f"rows from {count:,} units ({mention(name)})"), (name,))
    if spec.kind == "polychoric":
        return _weighted_by_units(spec, basis, sums)
    spec = _chosen_again(spec, model, 1 / sums.inflation(sums.likeness.max() ** 2))
    units = spec.in_units(name, grouping.levels[grouping.codes], sums.codes)
    notices = spec.notices
    if spec.robust and (wild := int(units.wild.sum())):
        notices += (
            f"The robust model set aside {wild:,} of {n:,} rows, for lying over {WILD_DISTANCE} SDs from the "
            "rest. The normal model counts every row.",
        )
    return replace(spec, basis=basis, units=units, notices=notices)


def _chosen_again(spec: CorrelationModel, model: str, worth: float) -> CorrelationModel:
    """A few units, or a wandering series, can look skewed by chance."""
    if model != "auto" or spec.kind != "rank" or spec.slopes_removed:
        return spec
    return spec.with_likelihood(model, worth)


def _weighted_by_units(spec: CorrelationModel, basis: Basis, sums: UnitSums) -> CorrelationModel:
    """By how much more the units' pulls on the correlation vary than independent rows' would."""
    of_rows, count, n = pulls(*spec.standardised), len(sums.sizes), len(sums.codes)
    of_units = np.bincount(sums.codes, of_rows)
    seen = of_units @ of_units * count / (count - 1) / (of_rows @ of_rows)
    # Few units give only a rough idea of how much they differ.
    inflation = max(seen, sums.design_effect, 1) * (stdtrit(count - 1, 0.975) / ndtri(0.975)) ** 2
    weight = float(max(1 / inflation, (count - 1) / n))
    worth = phrase(
        f"Rows of one {mention(basis.clusters[0])} are related, so the {n:,} were counted as "
        f"{weight * n:,.0f} independent ones."
    )
    notice = phrase(f"{mention(worth)} For the correlations within and between units, use the rank model.")
    return replace(spec, basis=replace(basis, sentence=worth, weight=weight), notices=(*spec.notices, notice))


def _one_row_each(spec: CorrelationModel, name: str, codes: Integers, model: str) -> CorrelationModel:
    pairs = spec.pairs.iloc[np.sort(np.unique(codes, return_index=True)[1])]
    how = phrase(f"Neither column varies within a unit of {mention(name)}, so each was counted once.")
    basis = Basis(
        phrase(f"The units of {mention(name)} were taken as independent."),
        phrase(f"units ({mention(name)})"),
        (name,),
    )
    once = correlation_model(pairs, spec.x.name, spec.y.name, spec.prior, model, scales=spec.scales)
    rows = DerivedRows.of(spec.rows, pairs.index, spec.excluded, how)
    return replace(once, rows=rows, basis=basis, slopes_removed=spec.slopes_removed)


def _in_time(spec: CorrelationModel, layout: Layout, model: str, of_changes: bool) -> CorrelationModel:
    order = np.argsort(layout.times)[: np.isfinite(layout.times).sum()]
    time, times, pairs = layout.time, layout.times[order], np.array([spec.x.values, spec.y.values])[:, order]
    # A column that is time itself changes by the same amount at every step.
    clocks = [abs(np.corrcoef(times, one)[0, 1]) > 1 - 1e-6 if np.ptp(one) else True for one in pairs]
    if any(clocks):
        if series.wanders(times, pairs[1 if clocks[0] else 0]):
            raise InputError(
                f"Neighbouring rows are alike, so a correlation with {quoted(time)} would look far more "
                "certain than it is. Use a regression on it, which allows for that, or choose no time column."
            )
        sentence = phrase(
            f"Rows were taken as independent, as neighbours in {mention(time)} were not alike but for a "
            "trend."
        )
        return replace(spec, basis=Basis(sentence, time=time))
    why = series.why_levels_mislead(pairs) or ("another group's levels would mislead" if of_changes else "")
    if not why:
        sentence = phrase(
            "The levels were correlated, as the two series did not both trend or wander over "
            f"{mention(time)}."
        )
        spec = _chosen_again(spec, model, series.worth_to_shape(pairs))
        return _weighted(replace(spec, basis=Basis(sentence, time=time)), pairs, "row")
    if spec.slopes_removed:
        raise InputError(
            f"A partial correlation of series would mislead, because {why}. Use a regression, which allows "
            f"for the order of {quoted(time)}."
        )
    pairs, names = (
        series.changes(times, pairs),
        [phrase(f"change in {mention(one.name)}") for one in (spec.x, spec.y)],
    )
    frame = pd.DataFrame(pairs.T, index=spec.rows.used[order[1:]], columns=names)
    changed = correlation_model(frame, names[0], names[1], spec.prior, model)
    how = phrase(f"Those with a value of {mention(time)} give {counted(len(frame), 'change')}.")
    rows = DerivedRows.of(spec.rows, frame.index, spec.excluded * np.nan, how)
    sentence = phrase(
        f"The changes from one {mention(time)} to the next were correlated, because {why}: the levels of "
        "such series go together even when they are unrelated."
    )
    basis = Basis(sentence, phrase(f"changes over {mention(time)}"), time=time, of_changes=True)
    changed = replace(changed, rows=rows, basis=basis, notices=(sentence, *changed.notices))
    return _weighted(changed, pairs, "change")


def _weighted(spec: CorrelationModel, ordered: Floats, noun: str) -> CorrelationModel:
    weight, basis = series.row_weight(ordered), spec.basis
    if weight == 1:
        sentence = phrase(f"{mention(basis.sentence)} The {noun}s were taken as independent.")
        return replace(spec, basis=replace(basis, sentence=sentence))
    worth = (
        f"Neighbouring {noun}s are related, so the {len(spec.x.values):,} were counted as "
        f"{weight * len(spec.x.values):,.0f} independent ones."
    )
    basis = replace(basis, sentence=phrase(f"{mention(basis.sentence)} {mention(worth)}"), weight=weight)
    return replace(spec, basis=basis, notices=(*spec.notices, worth))
