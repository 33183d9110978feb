"""The yes/no family: single events, or successes out of trials."""

import numpy as np
from numpy.random import Generator
from scipy import stats
from scipy.special import betaln, digamma, expit, gammaln, logit

from bfa_core.arrays import Floats, Mask
from bfa_core.errors import InputError, require_one_of
from bfa_core.models.columns import level_name
from bfa_core.models.families import counted
from bfa_core.models.families.base import ClassicalTest, ComparedValue, Family, Link, Luck, Prediction
from bfa_core.models.outcome import Outcome, no_family_fits, require_numbers, two_values
from bfa_core.models.variables import Category, Column, Numeric
from bfa_core.wording import mention, phrase

_CHANCE = "1 / (1 + np.exp(-eta))"
LOGIT = Link(
    expit,
    lambda p: p * (1 - p),
    _CHANCE,
    r"\text{logit}\ p[i]",
    scale="log odds",
    ratio="odds",
    ratio_name="odds ratio",
)


class Binary(counted.Counted):
    label, help = "Yes/no", "Yes/no is for two-valued columns, or successes out of trials."
    size, per, takes_event = "trials", "out of", True
    compared_value = ComparedValue(0.5, low=0.0, high=1.0, step=0.05)
    likelihood, latex = "binomial", r"\text{{Binomial}}({size},\ p[i])"
    link, quantity, is_probability = LOGIT, "probability", True
    has_log_odds = True
    pymc = "Binomial", 'n=size.astype("int64"), logit_p=eta'
    simulation_code = f"rng.binomial(np.int64(size), {_CHANCE})"

    def outcome(self, column: Column, size: Numeric | None, event: str | None, standardize: bool) -> Outcome:
        if size is None:
            return _events(column, event, standardize)
        outcome = super().outcome(column, size, event, standardize)
        if (require_numbers(column).values > counted.whole_numbers(size) + 1e-9).any():
            raise InputError(
                f"“{column.name}” is larger than its trials, “{size.name}”, in some rows. Check the two "
                "columns."
            )
        return outcome

    def rough_eta(self, events: Floats, size: Floats) -> Floats:
        return logit((events + 0.5) / (size + 1))

    def rarer_cases(self, outcome: Outcome) -> float:
        events, trials = counted.totals(outcome)
        return min(events, trials - events)

    def kernel(self, y: Floats, at: Prediction) -> Floats:
        return at.size * (y * at.eta - np.maximum(at.eta, 0) - np.log(1 + np.exp(-np.abs(at.eta))))

    def constant(self, y: Floats, size: Floats | float) -> Floats | float:
        return gammaln(size + 1) - gammaln(y * size + 1) - gammaln((1 - y) * size + 1)

    def score(self, y: Floats, at: Prediction) -> Floats:
        # The same as expit, which has no quick form in single precision.
        return at.size * (y - 1 / (1 + np.exp(np.minimum(-at.eta, 80))))

    def sd(self, at: Prediction) -> Floats:
        return np.sqrt(expit(at.eta) * expit(-at.eta) / at.size) + 1e-100

    def simulate(self, at: Prediction, rng: Generator, luck: Luck | None = None) -> Floats:
        return rng.binomial(np.asarray(at.size, dtype=np.int64), self._chance(at, rng)) / at.size

    def _chance(self, at: Prediction, rng: Generator) -> Floats:
        return expit(at.eta)

    def simulate_mediator(self, at: Prediction, rng: Generator, luck: Luck, residuals: Floats) -> np.ndarray:
        if np.ndim(at.size):
            return self.simulate(at, rng)
        # One uniform number each, so that a person keeps their luck under another intervention.
        return rng.random(at.eta.shape) < expit(at.eta)

    def one_sample_test(self, outcome: Outcome, value: float) -> ClassicalTest:
        events, trials = counted.totals(outcome)
        p = stats.binomtest(events, round(trials), value).pvalue
        return ClassicalTest("Exact binomial test", p)

    def two_sample_test(self, outcome: Outcome, first: Mask, second: Mask) -> ClassicalTest:
        sides = (counted.totals(outcome, rows) for rows in (first, second))
        table = [[events, round(trials) - events] for events, trials in sides]
        return ClassicalTest("Fisher's exact test", stats.fisher_exact(table).pvalue)

    def wider(self) -> Family:
        return BetaBinomial()


class BetaBinomial(Binary):
    """Each row has its own chance, from a beta with concentration 1 / sigma²."""

    likelihood, latex = "beta-binomial", r"\text{{BetaBinomial}}({size},\ p[i],\ 1/{sigma}^2)"
    sigma_meaning = counted.EXTRA_VARIATION
    reason = (
        "The rows differ more than their trials alone explain, so each was allowed its own "
        "chance (a beta-binomial), which widens the intervals."
    )
    _shapes = (
        f"{counted.CONCENTRATION_CODE} / (1 + np.exp(-eta))",
        f"{counted.CONCENTRATION_CODE} / (1 + np.exp(eta))",
    )
    pymc = "BetaBinomial", f'n=size.astype("int64"), alpha={_shapes[0]}, beta={_shapes[1]}'
    simulation_code = f"rng.binomial(np.int64(size), rng.beta({_shapes[0]}, {_shapes[1]}))"

    def kernel(self, y: Floats, at: Prediction) -> Floats:
        a, b = _beta_shapes(at)
        return betaln(a + y * at.size, b + (1 - y) * at.size) - betaln(a, b)

    def score(self, y: Floats, at: Prediction) -> Floats:
        a, b = _beta_shapes(at)
        by_a, by_b = digamma(a + y * at.size) - digamma(a), digamma(b + (1 - y) * at.size) - digamma(b)
        return (by_a - by_b) * a * b / (a + b)

    def sd(self, at: Prediction) -> Floats:
        extra = at.parameter("sigma") ** 2
        return super().sd(at) * np.sqrt((1 + at.size * extra) / (1 + extra))

    def _chance(self, at: Prediction, rng: Generator) -> Floats:
        return rng.beta(*_beta_shapes(at))


def _beta_shapes(at: Prediction) -> tuple[Floats, Floats]:
    concentration = counted.concentration(at)
    return expit(at.eta) * concentration + 1e-300, expit(-at.eta) * concentration + 1e-300


def _events(column: Column, event: str | None, standardize: bool) -> Outcome:
    if isinstance(column, Numeric) and column.range in ((0, 0), (1, 1)):
        event, stored = "1", {"0": 0.0, "1": 1.0}
    elif pair := two_values(column):
        if isinstance(event, bool) and isinstance(column, Numeric):
            event = str(int(event))
        event = pair[1] if event is None else level_name(event)
        require_one_of("event", event, pair)
        ends = column.range if isinstance(column, Numeric) else map(column.position, pair)
        stored = dict(zip(pair, ends, strict=True))
    elif isinstance(column, Category):
        raise InputError(no_family_fits(column.name, len(column.levels)))
    else:
        raise InputError(
            f"A yes/no outcome has two values, unlike “{column.name}”. If it counts successes, choose "
            "the column of trials too."
        )
    as_event, (as_other,) = stored.pop(event), stored.values()
    values = 1.0 * (column.observed(slice(None))[0] == as_event)
    name, moments = phrase(f"{mention(column.name)} = {event}"), counted.mean_and_sd(values)
    return Outcome(
        name, values, *moments, standardize, column, event=event, stored_as=(as_other, as_event), linked=True
    )
