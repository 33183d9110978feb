"""Numbers with as many digits as their uncertainty supports."""

from dataclasses import dataclass
from math import floor, isfinite, log10
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bfa_core.fits.interval import Interval
from bfa_core.work.names import NO_UNIT, Unit


def decimals_for(width: float) -> int:
    """Decimal places that show two significant digits of `width`."""
    return 1 - floor(log10(width)) if width > 0 and isfinite(width) else 2


class Typeset(str):
    """A number as it is shown, which still knows its value."""

    value: float


def _typeset(text: str, value: float) -> Typeset:
    typeset = Typeset(text)
    typeset.value = value
    return typeset


def as_table(cells: Any, columns: list[str] | None = None) -> pd.DataFrame:
    """Left to itself, pandas would copy Typeset cells as plain text."""
    return pd.DataFrame(cells, columns=columns, dtype=object)


def fixed(value: float, decimals: int) -> Typeset:
    if value and (abs(value) >= 1e15 or (decimals > 7 and abs(value) < 1e-4)):
        digits = floor(log10(abs(value))) + decimals if isfinite(value) else 0
        text = f"{value:.{min(max(digits, 0), 15)}e}"
    else:
        text = f"{value:z,.{min(max(decimals, 0), 15 if value else 7)}f}"
    return _typeset(text.replace("-", "−"), round(float(value), max(decimals, 0)) + 0.0)


def plain(value: float, digits: int = 3) -> Typeset:
    """A value with no stated uncertainty, to a few significant digits."""
    text = fixed(value, decimals_for(abs(value)) + digits - 2)
    return _typeset(text.rstrip("0").rstrip("."), text.value) if "." in text and "e" not in text else text


def probability(value: float) -> str:
    """Draws cannot show that something is certain, so the ends are bounds."""
    if value < 0.001:
        return "< 0.001"
    return "> 0.999" if value > 0.999 else fixed(value, 3)


def equals_probability(value: float) -> str:
    text = probability(value)
    return f"= {text}" if isinstance(text, Typeset) else text


def p_value(p: float) -> str:
    return "p < 0.0001" if p < 0.0001 else f"p = {p:.4f}"


@dataclass(frozen=True)
class Estimate:
    """A posterior's median and interval, ready to print."""

    median: float
    lower: float
    upper: float
    above_zero: float
    decimals: int

    @classmethod
    def of(cls, draws: ArrayLike, interval: Interval, min_decimals: int = 0) -> Self:
        values = np.asarray(draws)
        lower, upper = map(float, interval.of(values))
        return cls.of_summary(
            float(np.median(values)), lower, upper, float((values > 0).mean()), min_decimals
        )

    @classmethod
    def of_summary(
        cls, median: float, lower: float, upper: float, above_zero: float, min_decimals: int
    ) -> Self:
        decimals = max(decimals_for(upper - lower), min_decimals)
        # An end that rounds to 0 would hide which side of it the interval stops on.
        decimals += bool(lower and upper and not (round(lower, decimals) and round(upper, decimals)))
        return cls(median, lower, upper, above_zero, decimals)

    @property
    def value(self) -> str:
        return fixed(self.median, self.decimals)

    @property
    def span(self) -> str:
        return f"{fixed(self.lower, self.decimals)} to {fixed(self.upper, self.decimals)}"

    def span_in(self, unit: Unit) -> str:
        return f"{unit(fixed(self.lower, self.decimals))} to {unit(fixed(self.upper, self.decimals))}"

    @property
    def with_span(self) -> str:
        """For where the interval is named nearby, as in a table's heading."""
        return f"{self.value} ({self.span})"

    def with_interval(self, interval: Interval, *remarks: str, unit: Unit = NO_UNIT) -> str:
        return f"{unit(self.value)} ({interval.in_words}: {'; '.join([self.span, *remarks])})"

    @property
    def sign(self) -> str:
        return "positive" if self.above_zero >= 0.5 else "negative"

    @property
    def direction(self) -> float:
        """The probability of the likelier sign."""
        return max(self.above_zero, 1 - self.above_zero)

    @property
    def direction_with_sign(self) -> str:
        return f"{probability(self.direction)} ({self.sign})"

    @property
    def excludes_zero(self) -> bool:
        return self.lower > 0 or self.upper < 0
