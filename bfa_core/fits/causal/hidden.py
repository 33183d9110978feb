"""How far a confounder that nobody measured could move an effect.

These are Cinelli and Hazlett's (2020) bounds for an omitted variable. Its strength is the share that it
explains of what the measured confounders leave of the cause, and of the outcome.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from bfa_core.arrays import Floats, Integers
from bfa_core.errors import InputError, is_number
from bfa_core.fits.causal.covariates import at_most, basis, can_afford_bends
from bfa_core.models.variables import Column


@dataclass(frozen=True, eq=False)
class HiddenConfounder:
    effect: Floats
    scale: float  # the SD left in the outcome over that left in the cause, for the what-if's change
    measured: Mapping[str, tuple[float, float]]  # each confounder's share of the cause and of the outcome

    def bias(self, of_cause: float, of_outcome: float) -> float:
        """The most that a confounder with these shares can add, in the outcome's units."""
        if not all(is_number(one) and 0 <= one <= 1 for one in (of_cause, of_outcome)) or of_cause == 1:
            raise InputError("A share is from 0 to 1, and that of the cause is under 1.")
        return self.scale * float(np.sqrt(of_outcome * of_cause / (1 - of_cause)))

    def adjusted(self, of_cause: float, of_outcome: float) -> Floats:
        """Draws of the effect, if all of that bias had worked in its favour."""
        return self.effect - np.sign(np.median(self.effect)) * self.bias(of_cause, of_outcome)

    @property
    def share_to_remove(self) -> float:
        """The robustness value: the share of both that would bring the median to 0."""
        squared = (float(np.median(self.effect)) / self.scale) ** 2
        return 2 / (1 + (1 + 4 / squared) ** 0.5) if squared else 0.0

    @property
    def strongest(self) -> str | None:
        """The measured confounder whose like would bias the effect most."""
        return max(self.measured, key=lambda name: self.bias(*self.like(name, 1)), default=None)

    def like(self, name: str, times: float) -> tuple[float, float]:
        """The shares of a confounder that is `times` as strong as this one, and unrelated to the others."""
        if name not in self.measured or not is_number(times) or times < 0:
            raise InputError(f"Give one of {list(self.measured)}, and a multiple from 0 up.")
        cause, outcome = self.measured[name]
        of_cause = times * cause / (1 - cause)
        if of_cause >= 0.99:
            return 0.99, 1.0
        # Given the cause, the two confounders are no longer unrelated.
        tie = of_cause * cause / (1 - times * cause)
        return of_cause, min(1, (times**0.5 + tie**0.5) ** 2 / (1 - tie) * outcome / (1 - outcome))

    def times_to_remove(self, name: str, most: float = 100) -> float | None:
        """None if even `most` times this confounder would leave some of the effect."""

        def remains(times: float) -> float:
            return abs(float(np.median(self.effect))) - self.bias(*self.like(name, times))

        return None if remains(most) > 0 else float(brentq(remains, 0, most))


def hidden_confounder(
    effect: Floats,
    cause: Floats,
    outcome: Floats,
    confounders: Sequence[Column],
    held: Sequence[Column],
    rows: Integers,
) -> HiddenConfounder:
    """`cause` is in units of the what-if's change."""
    rows, given = at_most(rows), [*confounders, *held]
    blocks = [basis(one, rows, can_afford_bends(given, len(rows))) for one in given]
    owners = np.repeat(np.arange(len(given)), [block.shape[1] for block in blocks])
    terms = np.column_stack([*blocks, cause[rows], outcome[rows]])
    terms -= terms.mean(axis=0)
    sds = terms.std(axis=0)
    if len(rows) < len(owners) + 5 or not sds[-2:].all():
        raise InputError("There are too few rows to judge a hidden confounder.")
    terms /= np.where(sds > 0, sds, 1)
    products = terms.T @ terms / len(rows)

    def left(without: int) -> Floats:
        """The variance left in the cause, and then in the outcome given the cause too."""
        known = np.flatnonzero(owners != without)
        across = products[known, -2:]
        inverse = np.linalg.pinv(products[np.ix_(known, known)], 1e-10, hermitian=True)
        (xx, xy), (_, yy) = products[-2:, -2:] - across.T @ inverse @ across
        return np.maximum([xx, yy - xy**2 / max(xx, 1e-12)], 1e-12)

    if (full := left(-1))[0] < 1e-9:
        raise InputError("The measured confounders fix the cause exactly, so a hidden one cannot be judged.")
    shares = ((1 - full / left(place)).clip(0, 0.999).tolist() for place in range(len(confounders)))
    measured = {one.name: (x, y) for one, (x, y) in zip(confounders, shares, strict=True)}
    return HiddenConfounder(effect, float(np.sqrt(full[1] / full[0]) * sds[-1] / sds[-2]), measured)
