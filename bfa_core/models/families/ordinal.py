"""The ordinal family: a cumulative logit (McCullagh 1980), for ratings and other ordered answers.

The cutpoint nearest the median is 0, so eta is the log odds of lying above it and keeps its intercept.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import stats
from scipy.special import expit, logit

from bfa_core.arrays import Floats, Integers, Mask
from bfa_core.models.design import Design
from bfa_core.models.distributions import Exponential, PositivePrior
from bfa_core.models.families.base import ClassicalTest, ComparedValue, Family, Link, Prediction
from bfa_core.models.families.binary import LOGIT
from bfa_core.models.families.counted import mean_and_sd
from bfa_core.models.families.leveled import MAX_LOG_ODDS, Leveled, odds_of
from bfa_core.models.families.normal import Gaussian
from bfa_core.models.least_squares import LeastSquares
from bfa_core.models.outcome import Outcome
from bfa_core.models.parameters import Groups, Parameter
from bfa_core.models.source import Source
from bfa_core.models.variables import Category, Column, Ids, Numeric
from bfa_core.wording import mention, phrase

GAP_PRIOR = Exponential(0.25)
CUMULATIVE: Link = LOGIT._replace(
    latex=r"\eta[i]", ratio="odds of a higher level", ratio_name="odds ratio of a higher level"
)


class Ordinal(Leveled):
    label, help = "Ordinal", "Ordinal is for ratings and other ordered answers."
    likelihood = "cumulative logit"
    latex = r"\text{{OrderedLogit}}(\eta[i],\ \kappa),\quad \kappa_k - \kappa_{{k-1}} = \delta_k"
    method = "Each effect multiplied the odds of a higher level alike at every cutpoint (proportional odds)."
    link, most_levels = CUMULATIVE, 25

    def outcome(self, column: Column, size: Numeric | None, event: str | None, standardize: bool) -> Outcome:
        levels = self.levels_of(column)
        values = levels.numbers[levels.positions]
        return Outcome(
            column.name, values, *mean_and_sd(values), standardize, column, linked=True, levels=levels
        )

    def for_outcome(self, outcome: Outcome) -> Family:
        assert outcome.levels
        family, column = replace(self, levels=outcome.levels), outcome.column
        names, numbers, anchor = family.levels.names, family.levels.numbers, family.anchor
        family.compared_value = ComparedValue(float(numbers[0] + numbers[-1]) / 2)
        family.sigma_meaning = (
            f"These are log odds of a level above {names[anchor]}. A gap is a level's width in log odds, "
            "from the cutpoint below it to the one above."
        )
        family.legend = {r"\kappa_k": f"the cutpoint above level k, which is 0 above {names[anchor]}"}
        if isinstance(column, Category):
            counted = ", ".join(f"{name} as {number:g}" for name, number in zip(names, numbers, strict=True))
            family.reason = phrase(f"Means of {mention(column.name)} count {counted}.")
            if names != tuple(f"{number:g}" for number in numbers):
                family.numbering = f" ({names[0]} = {numbers[0]:g} to {names[-1]} = {numbers[-1]:g})"
            if not column.scale_numbers:
                family.caution = phrase(
                    f"The levels of {mention(column.name)} were taken in the order {' < '.join(names)}. If "
                    "that is wrong, order them on the Data page."
                )
        cuts = f"(np.r_[0, gap.cumsum()] - gap[:{anchor}].sum())"
        family.simulation_code = f"np.searchsorted({cuts}, eta + rng.logistic(size=len(eta)))"
        family.mean_code = (
            f"{float(numbers[0])!r} + 1 / (1 + np.exp({cuts} - eta[..., None])) @ {np.diff(numbers).tolist()}"
        )
        return family

    @cached_property
    def _at_or_below(self) -> Floats:
        return np.bincount(self.levels.positions).cumsum()[:-1] / len(self.levels.positions)

    @cached_property
    def anchor(self) -> int:
        """The level whose upper cutpoint is 0."""
        return int(np.abs(self._at_or_below - 0.5).argmin())

    def rarer_cases(self, outcome: Outcome) -> float:
        """Those outside the commonest level."""
        shares = np.bincount(self.levels.positions) / len(outcome.values)
        return len(outcome.values) * (1 - shares.max())

    def parameters(self, sigma_prior: PositivePrior, groups: Groups | None) -> list[Parameter]:
        start, labels = np.diff(logit(self._at_or_below)), self.levels.names[1:-1]
        return [Parameter("gap", GAP_PRIOR, start=start, in_outcome_units=False, labels=labels)]

    def first_fit(self, design: Design, outcome: Outcome) -> LeastSquares:
        edges = np.r_[0, self._at_or_below, 1]
        middles = logit((edges[1:] + edges[:-1]) / 2) - logit(self._at_or_below[self.anchor])
        return LeastSquares.of(design, middles[self.levels.positions])

    def cutpoints(self, gaps: Floats) -> Floats:
        """Over (draws, cutpoints)."""
        sums = np.pad(gaps.cumsum(axis=1), ((0, 0), (1, 0)))
        return np.clip(sums - sums[:, [self.anchor]], -MAX_LOG_ODDS, MAX_LOG_ODDS)

    def _odds(self, y: Floats, at: Prediction) -> tuple[Floats, Floats]:
        """Of a level above each row's own, and of one below it."""
        cuts, levels, odds = (
            self.cutpoints(at.parameter("gap")).astype(at.eta.dtype),
            y.astype(np.intp),
            odds_of(at.eta),
        )
        none = np.zeros_like(cuts[:, :1])
        upper, lower = np.hstack([np.exp(-cuts), none]), np.hstack([none, np.exp(cuts)])
        return odds * upper.take(levels, axis=1), lower.take(levels, axis=1) / odds

    def kernel(self, y: Floats, at: Prediction) -> Floats:
        above, below = self._odds(y, at)
        widths = np.pad(np.log(-np.expm1(-at.parameter("gap"))), ((0, 0), (1, 1))).astype(above.dtype)
        return widths.take(y.astype(np.intp), axis=1) - np.log((1 + above) * (1 + below))

    def score(self, y: Floats, at: Prediction) -> Floats:
        above, below = self._odds(y, at)
        return 1 / (1 + above) - 1 / (1 + below)

    def _above(self, at: Prediction) -> list[Floats]:
        """The chance of lying above each cutpoint."""
        odds = odds_of(at.eta)
        return [odds / (odds + cut[:, None]) for cut in np.exp(self.cutpoints(at.parameter("gap"))).T]

    def chances(self, at: Prediction) -> Floats:
        return -np.diff(self._above(at), axis=0, prepend=1, append=0)

    def mean(self, at: Prediction) -> Floats:
        numbers = self.numbers
        return numbers[0] + sum(
            step * one for step, one in zip(np.diff(numbers), self._above(at), strict=True)
        )

    def working_scores(self, rows: Integers, eta: Floats) -> tuple[Floats, Floats]:
        """These rows' scores and information, under the cutpoints that give each level its share of them."""
        levels, count = self.levels.positions[rows], len(self.levels.names)
        shares = (np.bincount(levels, minlength=count).cumsum()[:-1, None] / len(rows)).clip(1e-6, 1 - 1e-6)
        cuts = np.quantile(eta, shares[:, 0])[:, None] + logit(shares)
        for _ in range(8):
            below = expit(cuts - eta)
            slopes = (below * (1 - below)).mean(axis=1, keepdims=True) + 1e-9
            cuts += ((shares - below.mean(axis=1, keepdims=True)) / slopes).clip(-2, 2)
        below = np.pad(expit(cuts - eta), ((1, 1), (0, 0)), constant_values=((0, 1), (0, 0)))
        scores = (below[:-1] + below[1:] - 1)[levels, np.arange(len(rows))]
        return scores, np.maximum((1 - (np.diff(below, axis=0) ** 3).sum(axis=0)) / 3, 1e-6)

    def add_likelihood(self, source: Source, name: str, ids: Ids) -> None:
        source.add("cuts = pm.math.concatenate([np.zeros(1), gap.cumsum()])")
        arguments = f"eta=eta, cutpoints=cuts - cuts[{self.anchor}], compute_p=False"
        source.add(f'pm.OrderedLogistic("{name}", {arguments}, observed=observed)')

    def one_sample_test(self, outcome: Outcome, value: float) -> ClassicalTest:
        return Gaussian().one_sample_test(outcome, value)

    def two_sample_test(self, outcome: Outcome, first: Mask, second: Mask) -> ClassicalTest:
        p = stats.mannwhitneyu(outcome.values[first], outcome.values[second]).pvalue
        return ClassicalTest("Mann-Whitney test", 1.0 if np.isnan(p) else p)
