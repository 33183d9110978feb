"""Why an answer is far from Pearson's r."""

import numpy as np

from bfa_core.arrays import Floats, Integers
from bfa_core.models.columns import row_name
from bfa_core.models.correlation.model import MIN_ROWS, CorrelationModel, Variable
from bfa_core.models.correlation.scores import correlation
from bfa_core.wording import listed

NOTABLE_GAP = 0.15
FAR_OUT = 3.5  # in robust SDs
MOST_BLAMED_SHARE, ROWS_NAMED = 0.2, 5


def why_pearson_differs(spec: CorrelationModel, rho: float) -> str:
    """Nothing where the two are close, or where only the prior sets them apart."""
    if spec.kind == "normal" or spec.slopes_removed or not spec.pairs_are_independent:
        return ""
    r = correlation(spec.x.values, spec.y.values)
    if abs(r - rho) < NOTABLE_GAP:
        return ""
    lead = f"Pearson's r is {_shown(r)}, far from this answer, because"
    if spec.kind == "polychoric":
        return f"{lead} it takes the answers as amounts, and a coarse scale hides part of a correlation."
    far = _far_rows(spec, rho)
    x, y = (Variable.classical(one.name, one.values).standardised for one in (spec.x, spec.y))
    without = _without_each(x, y, far)
    if (is_close := np.abs(without - rho) < abs(r - rho) / 3).any():
        count = int(is_close.argmax()) + 1
        lie, them = ("lies", "it") if count == 1 else ("lie", "them")
        return (
            f"{lead} {_named(spec, far[:count])} {lie} far from the rest. Without {them}, r is "
            f"{_shown(without[count - 1])}. Check {them} for mistakes."
        )
    if spec.kind == "rank" and abs(correlation(*spec.counted) - r) > NOTABLE_GAP / 2:
        most = f" The farthest out: {_named(spec, far[:3])}." if len(far) else ""
        return (
            f"{lead} it measures only a straight-line relation, and leans on the most extreme values.{most}"
        )
    if len(far) and spec.prior == (1, 1):
        return f"{lead} it leans on the rows that lie farthest from the rest: {_named(spec, far)}."
    return ""


def _far_rows(spec: CorrelationModel, rho: float) -> Integers:
    """Positions, the farthest first."""
    u, v = (Variable.robust(one.name, one.values, one.ranks).standardised for one in (spec.x, spec.y))
    distances = u**2 + (v - rho * u) ** 2 / max(1 - rho**2, 1e-12)
    far = np.flatnonzero(distances > FAR_OUT**2)
    return far[np.argsort(-distances[far])][: min(int(MOST_BLAMED_SHARE * len(u)), len(u) - MIN_ROWS)]


def _without_each(x: Floats, y: Floats, rows: Integers) -> Floats:
    """Pearson's r without the first of `rows`, without the first two, and so on."""
    rest = np.delete(np.array([x, y]), rows, axis=1)
    u, v = np.array([x, y]) - rest.mean(axis=1, keepdims=True)
    terms = np.array([np.ones_like(u), u, v, u * u, u * v, v * v])
    # Added up from the inside, so that a wild value cannot swamp the sums that leave it out.
    inwards = np.c_[np.delete(terms, rows, axis=1).sum(axis=1), terms[:, rows[:0:-1]]]
    n, su, sv, uu, uv, vv = np.cumsum(inwards, axis=1)[:, ::-1][:, : len(rows)]
    with np.errstate(all="ignore"):
        return (uv - su * sv / n) / np.sqrt((uu - su**2 / n) * (vv - sv**2 / n))


def _named(spec: CorrelationModel, rows: Integers) -> str:
    labels = spec.rows.used[np.r_[np.sort(rows[:ROWS_NAMED]), rows[ROWS_NAMED:]]].unique()
    return listed([*map(row_name, labels[:ROWS_NAMED]), *labels[ROWS_NAMED:]], most=ROWS_NAMED)


def _shown(r: float) -> str:
    return f"{r:z.2f}".replace("-", "−")
