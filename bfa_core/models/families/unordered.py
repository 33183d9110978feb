"""The unordered family: a multinomial logit, for a choice among several labels.

One level is the event, whose probability is the expected outcome. Eta is its log odds against a reference,
and every other level has a further linear predictor against that same reference.
"""

from dataclasses import replace
from functools import cache, cached_property

import numpy as np
from scipy.special import ndtri
from scipy.stats import qmc

from bfa_core.arrays import Floats, Mask
from bfa_core.errors import require_one_of
from bfa_core.models.columns import level_name
from bfa_core.models.covariance import level_mixing
from bfa_core.models.design import Design
from bfa_core.models.distributions import PositivePrior
from bfa_core.models.families.base import ClassicalTest, Family, Prediction
from bfa_core.models.families.binary import LOGIT, Binary
from bfa_core.models.families.counted import mean_and_sd
from bfa_core.models.families.leveled import MAX_LOG_ODDS, Leveled, odds_of
from bfa_core.models.least_squares import LeastSquares
from bfa_core.models.outcome import Outcome
from bfa_core.models.parameters import Groups, Parameter
from bfa_core.models.source import Source
from bfa_core.models.variables import Column, Ids, Numeric
from bfa_core.wording import mention, phrase

NEW_UNITS = 64  # that an average over units is taken over


class Unordered(Leveled):
    label, help = "Unordered", "Unordered is for a choice among several labels."
    takes_event, compared_value = True, Binary.compared_value
    likelihood, latex = "multinomial logit", r"\text{{Categorical}}(p_1[i], \ldots, p_K[i])"
    further_latex = r"\log (p_k[i] / p_r[i])"
    link, quantity, is_probability = LOGIT, "probability", True
    most_levels = 12

    def outcome(self, column: Column, size: Numeric | None, event: str | None, standardize: bool) -> Outcome:
        levels = self.levels_of(column)
        require_one_of(
            "event", event := levels.names[-1] if event is None else level_name(event), levels.names
        )
        levels = levels.counting(event)
        name, values = phrase(f"{mention(column.name)} = {event}"), levels.numbers[levels.positions]
        return Outcome(
            name, values, *mean_and_sd(values), standardize, column, event=event, linked=True, levels=levels
        )

    def for_outcome(self, outcome: Outcome) -> Family:
        assert outcome.levels
        family = replace(self, levels=outcome.levels)
        reference = family.levels.names[family.reference]
        family.link = LOGIT._replace(
            latex=r"\log (p_e[i] / p_r[i])",
            scale=f"log odds (against {reference})",
            ratio=f"odds (against {reference})",
            ratio_name=f"odds ratio (against {reference})",
        )
        family.legend = {
            "e": f"the level {outcome.event}",
            "r": f"the reference, {reference}",
            "k": "any other level",
        }
        family.method = f"Each level had the same terms, with coefficients of its own against {reference}."
        family.sigma_meaning = f"Those named after a level are its log odds against {reference}."
        etas = f"np.array([{', '.join(family.eta_codes)}])"
        family.simulation_code = (
            f"np.argmax({etas} + rng.gumbel(size=({len(family.eta_codes)}, len(eta))), axis=0)"
        )
        family.mean_code = f"1 / np.exp({etas} - eta).sum(axis=0)"
        return family

    @cached_property
    def event(self) -> int:
        return int(self.levels.numbers.argmax())

    @cached_property
    def reference(self) -> int:
        """The commonest of the rest, since every log odds is as uncertain as its reference is."""
        return int((np.bincount(self.levels.positions) * (1 - self.levels.numbers)).argmax())

    @cached_property
    def further(self) -> dict[str, int]:
        """The name of each further linear predictor, with its level."""
        return {
            f"level{k}": k for k in range(len(self.levels.names)) if k not in (self.event, self.reference)
        }

    @property
    def eta_codes(self) -> list[str]:
        named = {self.event: "eta", self.reference: "0 * eta"}
        return [named.get(k, f"level{k}") for k in range(len(self.levels.names))]

    def rarer_cases(self, outcome: Outcome) -> float:
        counts = np.bincount(self.levels.positions)
        return (counts.sum() - counts.max()) / (len(counts) - 1)

    def parameters(self, sigma_prior: PositivePrior, groups: Groups | None) -> list[Parameter]:
        """The further linear predictors need the final priors, so `family_defaults.py` adds them."""
        return []

    def first_fit(self, design: Design, outcome: Outcome) -> LeastSquares:
        return self.first_fit_of(self.event, design)

    def first_fit_of(self, level: int, design: Design) -> LeastSquares:
        counts, positions = np.bincount(self.levels.positions), self.levels.positions
        lean = 1.0 * (positions == level) - (positions == self.reference)
        return LeastSquares.of(
            design, np.log(counts[level] / counts[self.reference]) + 2 * (lean - lean.mean())
        )

    def etas(self, at: Prediction) -> dict[int, Floats]:
        """Of each level but the reference, the event first."""
        return {self.event: at.eta} | {level: at.parameter(name) for name, level in self.further.items()}

    def kernel(self, y: Floats, at: Prediction) -> Floats:
        etas = self.etas(at)
        # Beyond the clipping of the odds, the density must not go on rising.
        own = sum(np.minimum(eta, MAX_LOG_ODDS) * (y == level) for level, eta in etas.items())
        return own - np.log(1 + sum(map(odds_of, etas.values())))

    def score(self, y: Floats, at: Prediction) -> Floats:
        return self.scores(y, at)[0]

    def scores(self, y: Floats, at: Prediction) -> Floats:
        odds = {level: odds_of(eta) for level, eta in self.etas(at).items()}
        total = 1 + sum(odds.values())
        return np.array([(y == level) - one / total for level, one in odds.items()])

    def chances(self, at: Prediction) -> Floats:
        """Over any new units too, since those move every level's log odds."""
        etas = self.etas(at)
        sd = np.sqrt(at.unit_variance()) if at.unit_variance else np.zeros(1)
        shape = np.broadcast_shapes(sd.shape, *(one.shape for one in etas.values()))
        precision = np.float32 if at.unit_variance else np.float64
        odds = np.array([np.broadcast_to(odds_of(one), shape) for one in etas.values()], dtype=precision)
        total, units = np.zeros_like(odds), _new_units(len(odds)) if at.unit_variance else np.zeros((1, 1))
        for unit in units:
            own = odds * odds_of(unit[:, None, None] * sd).astype(precision)
            own /= 1 + own.sum(axis=0)
            total += own
        chances = np.empty((len(odds) + 1, *shape))
        chances[list(etas)] = total / len(units)
        chances[self.reference] = np.maximum(1 - total.sum(axis=0, dtype=float) / len(units), 0)
        return chances

    def add_likelihood(self, source: Source, name: str, ids: Ids) -> None:
        etas = f"pm.math.stack([{', '.join(self.eta_codes)}], axis=1)"
        source.add(f'pm.Categorical("{name}", logit_p={etas}, observed=observed)')

    def one_sample_test(self, outcome: Outcome, value: float) -> ClassicalTest:
        return Binary().one_sample_test(outcome, value)

    def two_sample_test(self, outcome: Outcome, first: Mask, second: Mask) -> ClassicalTest:
        return Binary().two_sample_test(outcome, first, second)


@cache
def _new_units(size: int) -> Floats:
    """What evenly spread units add to each log odds, in SDs. Their mean and covariance are exact."""
    half = ndtri(qmc.Sobol(size, rng=0).random(NEW_UNITS // 2))
    points = np.vstack([half, -half])
    white = np.linalg.solve(np.linalg.cholesky(points.T @ points / NEW_UNITS), points.T)
    return (level_mixing(size) @ white).T
