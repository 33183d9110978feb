"""A difference or a ratio told as higher or lower, with its interval facing the same way."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from bfa_core.arrays import Floats
from bfa_core.fits.interval import Interval
from bfa_core.views.numbers import Estimate, decimals_for, fixed, plain, probability
from bfa_core.work.names import NO_UNIT, Unit

# Outside these ratios a percentage reads badly: "100% lower", "2,300% higher".
PERCENT_FROM, PERCENT_TO = 0.05, 2


@dataclass(frozen=True)
class Change:
    estimate: Estimate
    interval: Interval
    unit: Unit = NO_UNIT
    than = "than"

    @classmethod
    def of(cls, draws: ArrayLike, interval: Interval, unit: Unit = NO_UNIT, min_decimals: int = 0) -> Self:
        return cls(Estimate.of(draws, interval, min_decimals), interval, unit)

    @property
    def is_clear(self) -> bool:
        return self.estimate.excludes_zero

    @property
    def word(self) -> str:
        return "lower" if self.estimate.median < 0 else "higher"

    @property
    def amount(self) -> str:
        """Such as "1.4 kg lower"."""
        return f"{self._middle} {self.word}"

    @property
    def hedged(self) -> str:
        """The amount, for a sentence that has not yet said whether its direction is in doubt."""
        return self.amount if self.is_clear else f"an estimated {self.amount}"

    def made_in(self, what: str) -> str:
        """Such as "lower mean weight by 1.4 kg"."""
        size = f"{'' if self.is_clear else 'an estimated '}{self._middle}"
        return f"{'lower' if self.word == 'lower' else 'raise'} {what} by {size}"

    @property
    def span(self) -> str:
        """Such as "0.3 to 2.5 lower", or "1.0 lower to 0.3 higher"."""
        ends = self.estimate.lower, self.estimate.upper
        if ends[0] < 0 < ends[1]:
            return f"{self._size(ends[0])} lower to {self._size(ends[1])} higher"
        near, far = sorted(ends, key=abs)
        return f"{self._size(near)} to {self._size(far)} {'lower' if far < 0 else 'higher'}"

    @property
    def bracket(self) -> str:
        return f"({self.interval.in_words}: {self.span})"

    @property
    def with_span(self) -> str:
        """For where the interval has just been named."""
        return f"{self.amount} ({self.span})"

    @property
    def certainty(self) -> str:
        """A sentence, without its full stop."""
        return self.certainty_of("")

    def certainty_of(self, than: str) -> str:
        lead = "The" if self.is_clear else "The direction is uncertain: the"
        return f"{lead} probability that it is {self.word}{than} is {probability(self.estimate.direction)}"

    def pair(self, first: ArrayLike, second: ArrayLike, unit: Unit) -> str:
        """The two values that differ by this much, with as many decimals."""
        values = (fixed(float(np.median(np.asarray(one))), self.estimate.decimals) for one in (first, second))
        return " against ".join(map(unit, values))

    @property
    def _middle(self) -> str:
        """With one more decimal if it would otherwise read "0 higher"."""
        size, decimals = abs(self.estimate.median), self.estimate.decimals
        return self.unit(fixed(size, decimals + (not round(size, decimals))))

    def _size(self, value: float) -> str:
        return fixed(abs(value), self.estimate.decimals)


@dataclass(frozen=True)
class Factor:
    """A ratio. Its interval is found on the log scale, so that swapping the sides just inverts it."""

    middle: float
    lower: float
    upper: float
    interval: Interval
    name: str = "ratio"

    @classmethod
    def of(cls, log_ratio: Floats, interval: Interval, name: str = "ratio") -> Self:
        middle, lower, upper = np.exp(np.clip([np.median(log_ratio), *interval.of(log_ratio)], -200, 200))
        return cls(middle, lower, upper, interval, name)

    @property
    def is_clear(self) -> bool:
        return not self.lower <= 1 <= self.upper

    @property
    def value(self) -> str:
        return self._shown(self.middle)

    @property
    def span(self) -> str:
        return f"{self._shown(self.lower)} to {self._shown(self.upper)}"

    @property
    def is_percentage(self) -> bool:
        return PERCENT_FROM <= self.middle < PERCENT_TO

    @property
    def than(self) -> str:
        """The word that leads from the amount to what it is compared with."""
        return "than" if self.is_percentage else "as"

    @property
    def amount(self) -> str:
        """Such as "44% lower", or "3.1 times as high"."""
        if not self.is_percentage:
            return f"{self.value} times as high"
        return f"{plain(100 * abs(self.middle - 1), 2)}% {'lower' if self.middle < 1 else 'higher'}"

    @property
    def hedged(self) -> str:
        return self.amount if self.is_clear else f"an estimated {self.amount}"

    @property
    def bracket(self) -> str:
        return f"({self.name} {self.value}; {self.interval.in_words}: {self.span})"

    def _shown(self, ratio: float) -> str:
        if self.upper > 2 * self.lower:
            return plain(ratio)
        return fixed(ratio, decimals_for(self.upper - self.lower))
