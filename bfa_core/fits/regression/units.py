"""A multilevel fit's units: how much they vary, each one raw against pooled, and any that were missed."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from bfa_core.arrays import Floats, Integers
from bfa_core.errors import InputError
from bfa_core.fits.equation import Equation
from bfa_core.fits.interval import DEFAULT_INTERVAL, Interval
from bfa_core.fits.over_units import mean_over_units, normal_average
from bfa_core.models.design import BLOCK_ROWS
from bfa_core.models.pooling import varies_within
from bfa_core.models.terms.varying import Varying
from bfa_core.models.units import parents_of
from bfa_core.models.variables import Numeric
from bfa_core.wording import PossibleUnits, mention, phrase, quoted_list

MAX_CELLS = 40_000_000  # draws × rows
BY_CHANCE = 0.01
# Clustering is worth a question once it could make a variance this much larger.
MIN_INFLATION = 0.2


@dataclass(frozen=True, eq=False)
class Units:
    """One grouping of a fit. Everything is in own units, or on the link's scale where it says so."""

    fit: Equation
    term: Varying

    @property
    def name(self) -> str:
        return self.term.name

    @property
    def labels(self) -> tuple[str, ...]:
        return self.term.unit.shown

    @property
    def count(self) -> int:
        return len(self.labels)

    @property
    def codes(self) -> Integers:
        """Each fitted row's unit, as a position in `labels`."""
        return pd.Index(self.labels).get_indexer(pd.Index(self.term.unit.levels))[self.term.unit.codes]

    @property
    def slopes(self) -> list[str]:
        return self.term.slopes

    @property
    def changing_numerics(self) -> list[str]:
        """The numeric predictors along which a unit has a line."""
        return [name for name, one in self.fit.spec.numerics.items() if varies_within(one, self.term.unit)]

    def sds(self) -> pd.DataFrame:
        """Draws of the SD of the intercepts and of each slope, on the link's scale if there is one."""
        sds = self.fit.sample.parameters[self.term.sd_key] / self.term.scales(in_own_units=True)
        return pd.DataFrame(self.fit.spec.outcome.scale * sds, columns=self.term.labels)

    @cached_property
    def share(self) -> Floats:
        """Draws of the share that lies between these units, of the variance that the predictors leave.

        It is on the outcome's own scale, for an average case.
        """
        model, sample, family = self.fit.spec, self.fit.sample.about(1000), self.fit.spec.family
        variances = {one: one.mean_variance(sample.parameters)[:, None] for one in model.varying}
        own, total = variances[self.term], np.sum(list(variances.values()), axis=0)
        if self.term.further:
            # Labels have no scale of their own, so this is on that of the log odds.
            return (own / (total + np.pi**2 / 3))[:, 0]
        average = {name: one.average for name, one in model.design.predictors.items()}
        at = replace(self.fit.predict(average, sample), size=float(model.outcome.sizes.mean()))

        def mean(eta: Floats, variance: Floats) -> Floats:
            return mean_over_units(family, replace(at, eta=eta, unit_variance=lambda: variance))

        def squared_error(eta: Floats) -> Floats:
            there = replace(at, eta=eta)
            return family.sd(there) ** 2 + (family.mean(there) - overall) ** 2

        overall = mean(at.eta, total)
        between = normal_average(lambda eta: (mean(eta, total - own) - overall) ** 2, at.eta, own)
        return (between / normal_average(squared_error, at.eta, total))[:, 0]

    def means(self, interval: Interval = DEFAULT_INTERVAL) -> pd.DataFrame:
        """For each unit, its `rows`, their `raw` mean, and the model's: `pooled`, from `lower` to `upper`.

        Pooling draws a raw mean towards `expected`, which is what the predictors alone would give.
        """
        fit, model, codes = self.fit, self.fit.spec, self.codes
        sample, sizes = fit.row_sample.about(max(40, MAX_CELLS // model.design.n)), model.outcome.sizes
        totals, step = np.zeros((len(sample), self.count)), max(1, 100 * BLOCK_ROWS // len(sample))
        for first in range(0, model.design.n, step):
            rows = np.arange(first, min(first + step, model.design.n))
            np.add.at(totals.T, codes[rows], (fit.own_mean(fit.predict_rows(sample, rows)) * sizes[rows]).T)
        draws = totals / np.bincount(codes, sizes)
        expected = fit.own_mean(fit.predict_rows(fit.sample.centre(np.median)))[0]
        lower, upper = interval.of(draws)
        columns = {"rows": np.bincount(codes), "raw": self._mean_of(model.outcome.values)}
        columns |= {"pooled": np.median(draws, axis=0), "lower": lower, "upper": upper}
        return pd.DataFrame(columns | {"expected": self._mean_of(expected)}, index=list(self.labels))

    def lines(self, x: str) -> pd.DataFrame:
        """For each unit, the straight line in x through its rows (raw) and their fitted values (pooled).

        A line has its `_mean` where x is at its `centre`, and the unit's x runs from `low` to `high`.
        Slopes are missing where x does not change.
        """
        if x not in self.fit.spec.numerics:
            raise InputError(f"“{x}” is not a numeric predictor in this model.")
        values, codes = self.fit.spec.numerics[x].values, self.codes
        centres, by_unit = self._mean_of(values), pd.Series(values).groupby(codes)
        low, high = by_unit.min().to_numpy(), by_unit.max().to_numpy()
        apart = values - centres[codes]
        variances = np.where(high > low, self._mean_of(apart**2), np.nan)
        columns = {"rows": np.bincount(codes), "low": low, "centre": centres, "high": high}
        for kind, y in (("raw", self.fit.spec.outcome.values), ("pooled", self.fit.fitted)):
            columns |= {
                f"{kind}_mean": self._mean_of(y),
                f"{kind}_slope": self._mean_of(apart * y) / variances,
            }
        return pd.DataFrame(columns, index=list(self.labels))

    def _mean_of(self, values: Floats) -> Floats:
        sizes = self.fit.spec.outcome.sizes
        return np.bincount(self.codes, values * sizes) / np.bincount(self.codes, sizes)


def units_of(fit: Equation, name: str) -> Units:
    terms = {term.name: term for term in fit.spec.varying}
    if name not in terms:
        has = f"It varies by {quoted_list(terms)}." if terms else "Name it in clusters=."
        raise InputError(f"Nothing in this model varies by “{name}”. {has}")
    return Units(fit, terms[name])


def between_slope(fit: Equation, name: str, cluster: str | None) -> Floats:
    """In own units. For a category, it is the later level less the earlier."""
    model = fit.spec
    means = [
        one for one in model.unit_means if one.of.column.name == name and cluster in (None, one.unit.name)
    ]
    if not means:
        raise InputError(
            f"“{name}” has no slope of its own between units. Ask for one with "
            "clusters=bfa.Clusters(between=[...])."
        )
    mean, column = means[0], means[0].of.column
    ends = np.array([mean.mean, mean.mean + mean.sd])
    if isinstance(column, Numeric):
        settings, rise = {name: ends, mean.name: ends}, mean.sd
    else:
        shares = [float(column.position(level) == mean.of.level) for level in column.shown]
        settings, rise = {name: np.array(column.shown), mean.name: np.array(shares)}, 1.0
    low, high = fit.predict(model.at(settings)).eta.T
    return model.outcome.scale * (high - low) / rise


def clustering_columns(fit: Equation) -> tuple[str, ...]:
    """Those of the possible units within which the residuals are alike, the clearest first."""
    model = fit.spec
    errors = np.clip(fit.errors(), -4, 4) if model.possible_units else np.empty(0)
    chances = {}
    for name, candidate in model.possible_units.items():
        values, codes = errors, candidate
        for term in model.varying:
            # The units of the model have soaked up whatever a coarser one adds.
            if (parents := parents_of(term.unit.codes, candidate)) is not None:
                values, codes = fit.row_sample.parameters[term.effects_key][:, 0].mean(axis=0), parents
        chances[name] = _chance_of_clustering(values[codes >= 0], codes[codes >= 0])
    return tuple(name for name in sorted(chances, key=chances.__getitem__) if chances[name] < BY_CHANCE)


def _chance_of_clustering(values: Floats, codes: Integers) -> float:
    """The p value of a one-way analysis of variance, or 1 where the clustering is too slight to matter."""
    codes = pd.factorize(codes)[0]
    counts = np.bincount(codes)
    if not 1 < len(counts) < len(codes):
        return 1.0
    means, freedoms = np.bincount(codes, values) / counts, (len(counts) - 1, len(codes) - len(counts))
    between = counts @ (means - values.mean()) ** 2 / freedoms[0]
    ratio = between / (((values - means[codes]) ** 2).sum() / freedoms[1] + 1e-100)
    return float(fdtrc(*freedoms, ratio)) if ratio > 1 + MIN_INFLATION else 1.0


def clustering_notice(names: tuple[str, ...]) -> str:
    return phrase(
        f"Rows with the same {quoted_list(map(mention, names), 'or')} are more alike than the model "
        "expects. If that names a person, place or other unit with several rows, group the rows by it: "
        "otherwise the intervals may be too narrow.",
        PossibleUnits,
    )
