"""How each kind of column follows from latent normal regressions: amounts, counts and levels."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator

from bfa_core.arrays import Floats, Mask
from bfa_core.models.imputation.latent import Inputs, Latent

LONGEST_STEP = 30
FURTHEST = 1.0  # how far beyond the largest logarithm seen a value is drawn


class Kind(ABC):
    """`sizes` are the rows' trials or exposure."""

    probits = 0  # how many it needs, if it does not take a single regression with an SD

    def arrange(self, matrix: Floats, y: Floats) -> None:
        """Called once, before the first update."""
        return

    @abstractmethod
    def update(
        self, parts: list[Latent], inputs: Inputs, y: Floats, sizes: Floats, rng: Generator
    ) -> None: ...

    @abstractmethod
    def log_density(self, parts: list[Latent], inputs: Inputs, y: Floats, sizes: Floats) -> Floats: ...

    @abstractmethod
    def draw(self, parts: list[Latent], inputs: Inputs, sizes: Floats, rng: Generator) -> Floats: ...


@dataclass(frozen=True)
class Amount(Kind):
    """Normal as it is or, with a `shift`, as the log of its sum with that."""

    centre: float
    scale: float
    shift: float | None
    limits: tuple[float, float]

    @classmethod
    def of(cls, seen: Floats, logged: bool = False, bounded: bool = False) -> Self:
        shift, limits = None, (-np.inf, np.inf)
        if logged and seen.min() >= 0:
            shift = 0.0 if seen.min() else float(np.median(seen[seen > 0])) / 4
            limits = 0, seen.max() * np.exp(FURTHEST)
        limits = (seen.min(), seen.max()) if bounded else limits
        scaled = seen if shift is None else np.log(seen + shift)
        return cls(float(scaled.mean()), float(scaled.std()) or 1.0, shift, limits)

    def standard(self, y: Floats, sizes: Floats) -> Floats:
        return ((y if self.shift is None else np.log(y + self.shift)) - self.centre) / self.scale

    def update(self, parts: list[Latent], inputs: Inputs, y: Floats, sizes: Floats, rng: Generator) -> None:
        parts[0].update(inputs, self.standard(y, sizes), rng)

    def log_density(self, parts: list[Latent], inputs: Inputs, y: Floats, sizes: Floats) -> Floats:
        return parts[0].log_density(inputs, self.standard(y, sizes))

    def draw(self, parts: list[Latent], inputs: Inputs, sizes: Floats, rng: Generator) -> Floats:
        y = self.centre + self.scale * parts[0].draw(inputs, rng)
        return np.clip(y if self.shift is None else np.exp(np.clip(y, -600, 600)) - self.shift, *self.limits)


@dataclass(frozen=True)
class Count(Kind):
    """Negative binomial. The regression's SD is that of the rate, as a share of it."""

    centre: float
    largest: float

    @classmethod
    def of(cls, seen: Floats, sizes: Floats) -> Self:
        return cls(float(np.log(seen.sum() / sizes.sum() + 1e-12)), float(seen.max() + 1) * np.exp(FURTHEST))

    def _means(self, part: Latent, inputs: Inputs, sizes: Floats) -> Floats:
        return np.clip(sizes * np.exp(np.minimum(self.centre + part.mean(inputs), 100)), 1e-8, self.largest)

    def update(self, parts: list[Latent], inputs: Inputs, y: Floats, sizes: Floats, rng: Generator) -> None:
        if not (part := parts[0]).coefficients.any():
            part.update(inputs, np.log((y + 0.5) / sizes) - self.centre, rng, y + 0.5)
        means = self._means(part, inputs, sizes)
        part.sd = float(np.sqrt(max(float(((y - means) ** 2 - means).sum() / (means @ means)), 1e-6)))
        # One scoring step, and a draw from the normal curve there.
        working = np.log(means / sizes) - self.centre + np.minimum(y / means - 1, LONGEST_STEP)
        part.update(inputs, working, rng, means / (1 + part.sd**2 * means))

    def log_density(self, parts: list[Latent], inputs: Inputs, y: Floats, sizes: Floats) -> Floats:
        """Less what does not depend on the predictors."""
        means, extra = self._means(parts[0], inputs, sizes), parts[0].sd ** 2
        return y * np.log(means) - (y + 1 / extra) * np.log1p(extra * means)

    def draw(self, parts: list[Latent], inputs: Inputs, sizes: Floats, rng: Generator) -> Floats:
        extra = parts[0].sd ** 2
        rates = rng.gamma(1 / extra, extra * self._means(parts[0], inputs, sizes))
        return rng.poisson(np.minimum(rates, self.largest)).astype(float)


class Share(Amount):
    """Successes out of trials, as log odds. They help to impute the predictors, and are not imputed."""

    def standard(self, y: Floats, sizes: Floats) -> Floats:
        return np.log((y + 0.5) / (sizes - y + 0.5))


class Levels(Kind):
    """One probit for each value but the last: whether it is this one, given that it is no earlier one."""

    def __init__(self, seen: Floats) -> None:
        self.values = np.unique(seen)
        self.probits = len(self.values) - 1

    def arrange(self, matrix: Floats, y: Floats) -> None:
        """Along the direction in which they differ most. A probit cannot pick out a middle one."""
        centred = matrix - matrix.mean(axis=0)
        means = np.array([centred[y == one].sum(axis=0) / max((y == one).sum(), 1) for one in self.values])
        self.values = self.values[np.linalg.svd(means, full_matrices=False)[0][:, 0].argsort()]

    def _steps(self, y: Floats) -> Iterator[tuple[Mask, Floats, Floats]]:
        """For each probit, the rows that reach it, and the ends of their latent values."""
        for place, value in enumerate(self.values[:-1]):
            yield (
                np.isin(y, self.values[place:]),
                np.where(y == value, 0, -np.inf),
                np.where(y == value, np.inf, 0),
            )

    def update(self, parts: list[Latent], inputs: Inputs, y: Floats, sizes: Floats, rng: Generator) -> None:
        for part, (rows, low, high) in zip(parts, self._steps(y), strict=True):
            part.update_between(inputs.among(rows), low[rows], high[rows], rng)

    def log_density(self, parts: list[Latent], inputs: Inputs, y: Floats, sizes: Floats) -> Floats:
        steps = zip(parts, self._steps(y), strict=True)
        return np.sum(
            [rows * part.log_density(inputs, low, high) for part, (rows, low, high) in steps], axis=0
        )

    def draw(self, parts: list[Latent], inputs: Inputs, sizes: Floats, rng: Generator) -> Floats:
        stops = [*(part.draw(inputs, rng) > 0 for part in parts), np.ones(len(sizes), dtype=bool)]
        return self.values[np.argmax(stops, axis=0)]
