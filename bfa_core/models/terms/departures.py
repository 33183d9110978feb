"""Terms that add to the straight, separate effects of their columns: a bend, a square or a product."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np
from scipy.linalg import helmert

from bfa_core.arrays import Floats
from bfa_core.models.spline import Spline
from bfa_core.models.terms.base import Basis, Term, subscripted
from bfa_core.models.variables import Column, Ids, Numeric, Values
from bfa_core.wording import mention, phrase

GRID_POINTS = 400


class Departure(Term):
    @property
    def key(self) -> tuple[str, ...]:
        return tuple(sorted((one.name for one in self.columns), key=str))

    @property
    def is_departure(self) -> bool:
        return True

    def on(self, columns: Mapping[str, Column]) -> Self:
        """The same term, for other rows of its columns."""
        same = Product.of([columns[one.name] for one in self.columns])
        return replace(self, numerics=same.numerics, categories=same.categories)

    def matrix(self, values: Values) -> Floats:
        """One row for each point."""
        return self.basis(values).weights[:, 0].T


@dataclass(frozen=True, eq=False)
class Shrunk(Departure):
    """The data settle its prior's width before any engine runs, so it can shrink to nothing."""

    width: float = field(default=1.0, kw_only=True)  # the first coefficient's prior SD
    strength: float = field(default=0.0, kw_only=True)  # the same, in standard errors
    is_clear: bool = field(default=True, kw_only=True)  # or only allowed for, in case

    @property
    def decay(self) -> Floats:
        """Each coefficient's prior SD, as a share of the first's."""
        return np.ones(self.size)

    @property
    def settled_sds(self) -> Floats:
        return self.width * self.decay

    def first(self, count: int) -> Self:
        """Without the later coefficients, if those are ever finer detail."""
        return self


@dataclass(frozen=True, eq=False)
class Bend(Shrunk):
    """A penalised spline, less its straight part."""

    spline: Spline

    @property
    def size(self) -> int:
        return len(self.spline.decay)

    @property
    def decay(self) -> Floats:
        return self.spline.decay

    def first(self, count: int) -> Self:
        return replace(self, spline=self.spline.first(count))

    @property
    def jumps(self) -> bool:
        return bool(np.isfinite(self.spline.jump))

    @property
    def symbol(self) -> str:
        return "bend"

    def basis(self, values: Values) -> Basis:
        return Basis(self.spline.at(values[self.numerics[0].name]))

    def by_draw(self, coefficients: Floats, values: Values) -> Floats:
        x = values[self.numerics[0].name]
        if x.shape[1] < GRID_POINTS / 10 or not np.ptp(x):
            return super().by_draw(coefficients, values)
        # Each draw's curve on a fine grid costs far less than every basis function at every value.
        warp = self.spline.warp
        warped = warp.of(x)
        low, high = warped.min(), warped.max()
        curves = coefficients @ self.spline.at(warp.undone(np.linspace(low, high, GRID_POINTS)))
        place = (warped - low) * ((GRID_POINTS - 1) / (high - low))
        below = np.minimum(place.astype(np.intp), GRID_POINTS - 2)
        start, end = (np.take_along_axis(curves, below + step, axis=1) for step in (0, 1))
        return start + (place - below) * (end - start)

    def source(self, ids: Ids) -> list[tuple[str, str]]:
        return [(str(i), code) for i, code in enumerate(self.spline.source(ids[self.numerics[0].name]))]

    def latex(self, number: list[str], symbols: Ids) -> str:
        return rf"f_{{{','.join(number)}}}({symbols[self.numerics[0].name]}[i])"


class Square(Departure):
    """Of the standardised column, less 1, so that the intercept stays the average level."""

    @property
    def size(self) -> int:
        return 1

    @property
    def title(self) -> str:
        return phrase(f"{mention(self.numerics[0].name)}²")

    def names(self, shown: bool = False) -> list[str]:
        return [self.name]

    @property
    def scale(self) -> float:
        return self.numerics[0].scale ** 2

    def prior_stretch(self, terms: object) -> float:
        return self.numerics[0].sd ** -2

    def basis(self, values: Values) -> Basis:
        x = self.numerics[0]
        return Basis((((values[x.name] - x.mean) ** 2 - x.sd**2) / self.scale)[None])

    def source(self, ids: Ids) -> list[tuple[str, str]]:
        x = self.numerics[0]
        return [("0", f"(({ids[x.name]} - {x.mean!r}) ** 2 - {x.sd**2!r}) / {self.scale!r}")]

    def latex(self, number: list[str], symbols: Ids) -> str:
        return rf"{subscripted('beta', [*number, '2'])}\,{symbols[self.numerics[0].name]}[i]^2"


class Product(Shrunk):
    """An interaction of two columns. Each is centred, so their own effects keep their meaning."""

    @cached_property
    def _contrasts(self) -> list[Floats]:
        return [np.sqrt(len(one.levels)) * helmert(len(one.levels)) for one in self.categories]

    @property
    def size(self) -> int:
        return int(np.prod([len(one) for one in self._contrasts]))

    @property
    def symbol(self) -> str:
        return "gamma"

    def _factors(self, values: Values) -> list[Floats]:
        numbers = [((values[one.name] - one.mean) / one.sd)[None] for one in self.numerics]
        levels = [
            np.tensordot(contrasts, value, 1)
            if (value := values[one.name]).ndim == 3
            else contrasts[:, value]
            for one, contrasts in zip(self.categories, self._contrasts, strict=True)
        ]
        return numbers + levels

    def basis(self, values: Values) -> Basis:
        first, second = self._factors(values)
        return Basis(np.concatenate(first[:, None] * second))

    def source(self, ids: Ids) -> list[tuple[str, str]]:
        numbers = [[f"({ids[one.name]} - {one.mean!r}) / {one.sd!r}"] for one in self.numerics]
        levels = [
            [f"np.take({row}, {ids[one.name]})" for row in contrasts.tolist()]
            for one, contrasts in zip(self.categories, self._contrasts, strict=True)
        ]
        return [(str(i), " * ".join(pair)) for i, pair in enumerate(product(*numbers, *levels))]

    def latex(self, number: list[str], symbols: Ids) -> str:
        return subscripted("gamma", number) + "".join(rf"\,{symbols[one.name]}[i]" for one in self.columns)


def can_bend(column: Column) -> bool:
    return isinstance(column, Numeric) and not column.two_valued
