"""An effect, split among the paths that carry it. The parts sum to the whole."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np

from bfa_core.arrays import Floats, Integers
from bfa_core.fits.equation import Equation, Equations
from bfa_core.fits.estimands import Estimand, average
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.inference.posterior import Sample
from bfa_core.models.families.base import Prediction
from bfa_core.models.variables import Numeric, Values, at_points

MAX_PATHS = 20
ONWARD = "…"  # in a path, it stands for every way from there to the outcome

type Path = tuple[str, ...]
type Chain = Mapping[str, RegressionFit]


@dataclass(frozen=True, eq=False)
class _Seeing(Equation):
    """An equation that sees its own value of the cause."""

    seen: Values

    def predict(
        self, values: Values, sample: Sample | None = None, rows: Integers | None = None
    ) -> Prediction:
        return super().predict(values | self.seen, sample, rows)


def path_effects(
    chain: Chain, x: str, total: Estimand, estimate: Callable[[Equations], Floats], draws: int
) -> dict[Path, Floats]:
    """The cause changes along one of its arrows at a time: the direct one first, then from last to first.

    Where later steps are straight lines, what passes along an arrow splits exactly among the paths beyond.
    """
    y, ends = [*chain][-1], [at_points({x: total.settings[x]}, slice(i, i + 1)) for i in (0, 1)]
    firsts = [name for name in reversed([*chain]) if x in chain[name].predictors]
    parts: dict[Path, Floats] = {}
    for place, first in enumerate(firsts):
        seeing = {
            name: _Seeing(chain[name].spec, chain[name].sample, ends[other < place])
            for other, name in enumerate(firsts)
            if name != first
        }
        effect = estimate({**chain, **seeing})
        onward = list(islice(_paths(chain, (first,)), MAX_PATHS + 1))
        steps = {step for path in onward for step in pairwise(path)}
        if len(onward) == 1:
            parts[x, *onward[0]] = effect
        elif len(parts) + len(onward) <= MAX_PATHS and all(_is_a_line(chain, *step) for step in steps):
            slopes = {step: _slope(chain, *step, draws) for step in steps}
            products = np.array([np.prod([slopes[step] for step in pairwise(one)], axis=0) for one in onward])
            parts |= {
                (x, *one): effect * part / products.sum(axis=0)
                for one, part in zip(onward, products, strict=True)
            }
        elif onward:
            parts[x, first, ONWARD, y] = effect
    return parts


def _paths(chain: Chain, start: Path) -> Iterator[Path]:
    if start[-1] == [*chain][-1]:
        yield start
    for name, fit in chain.items():
        if start[-1] in fit.predictors:
            yield from _paths(chain, (*start, name))


def _is_a_line(chain: Chain, cause: str, effect: str) -> bool:
    fit, column = chain[effect], chain[effect].predictors[cause]
    return (isinstance(column, Numeric) or len(column.levels) == 2) and not (
        fit.family.link.scale or fit.derived or fit.spec.bends_in(cause) or fit.partners(cause)
    )


def _slope(chain: Chain, cause: str, effect: str, draws: int) -> Floats:
    """Per unit of a number, or from a category's first level to its second."""
    column = chain[effect].predictors[cause]
    start, step = (column.mean, column.sd) if isinstance(column, Numeric) else (0, 1)
    rise = Estimand({cause: np.array([[start, start + step]])}, weights=(-1, 1))
    return rise.combined(average({effect: chain[effect]}, rise, draws), chain[effect].outcome) / step
