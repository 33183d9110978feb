"""The correlation model in PyMC."""

import numpy as np

from bfa_core.models.correlation.density import PRIOR_WIDTH
from bfa_core.models.correlation.model import CorrelationModel
from bfa_core.models.correlation.polychoric import FAR, LEAST_PROBABILITY, bands
from bfa_core.models.correlation.units import Units
from bfa_core.models.distributions import MEAN_NU_MINUS_ONE
from bfa_core.models.source import Source

_RHO = """\
# A Beta distribution, stretched from (0, 1) to (-1, 1).
rho = pm.Deterministic("rho", 2 * pm.Beta("unit_rho", a, b, initval=0.5) - 1)"""
_SHARED = f"""\
mu_x = pm.Normal("mu_x", 0, {PRIOR_WIDTH})
mu_y = pm.Normal("mu_y", 0, {PRIOR_WIDTH})
sigma_x = pm.Uniform("sigma_x", 1 / {PRIOR_WIDTH}, {PRIOR_WIDTH}, initval=1)
sigma_y = pm.Uniform("sigma_y", 1 / {PRIOR_WIDTH}, {PRIOR_WIDTH}, initval=1)
# The squared Mahalanobis distance of each row from the centre.
zx, zy = (standard_x - mu_x) / sigma_x, (standard_y - mu_y) / sigma_y
distance = zx**2 + (zy - rho * zx) ** 2 / (1 - rho**2)
log_area = pm.math.log(2 * np.pi * sigma_x * sigma_y * pm.math.sqrt(1 - rho**2))"""
_ROBUST = f"""\
nu = pm.Deterministic("nu", 1 + pm.Exponential("nu_minus_one", 1 / {MEAN_NU_MINUS_ONE}, initval=5))
pm.Potential("bivariate_t", weight * (-log_area - (nu + 2) / 2 * pm.math.log(1 + distance / nu)))"""
_NORMAL = 'pm.Potential("bivariate_normal", weight * (-log_area - distance / 2))'

_SCORES = """\
from scipy.stats import norm

def normal_scores(values):
    # Each different value takes a slice of a standard normal as large as its share, and gets its mean.
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    cuts = norm.ppf(np.r_[0, np.cumsum(counts)] / len(values))
    return (-np.diff(norm.pdf(cuts)) * len(values) / counts)[codes]
"""
_TABLE = f"""\
from scipy.stats import norm

# The table of answers. Each column's own shares set the cuts between its answers, on a standard normal.
answers = [np.searchsorted(starts_x, x, "right"), np.searchsorted(starts_y, y, "right")]
table = np.zeros((len(starts_x) + 1, len(starts_y) + 1))
np.add.at(table, tuple(answers), 1)
cuts = [np.r_[-{FAR}, norm.ppf(np.cumsum(table.sum(axis))[:-1] / len(x)), {FAR}] for axis in (1, 0)]"""
_POLYCHORIC = f"""\
# The bivariate normal's CDF at the cuts, by integrating its density over rho (Plackett 1954).
nodes, widths = (one[:, None, None] for one in np.polynomial.legendre.leggauss(40))
angle, h, k = np.arcsin(rho) * (nodes + 1) / 2, cuts_x[:, None], cuts_y[None, :]
growth = pm.math.exp(-(h**2 + k**2 - 2 * h * k * pm.math.sin(angle)) / (2 * pm.math.cos(angle) ** 2))
cdf = pm.math.invprobit(h) * pm.math.invprobit(k) + np.arcsin(rho) * (widths * growth).sum(0) / (4 * np.pi)
cells = cdf[1:, 1:] - cdf[:-1, 1:] - cdf[1:, :-1] + cdf[:-1, :-1]
pm.Potential("answers", weight * counts * pm.math.log(pm.math.maximum(cells, 0) + {LEAST_PROBABILITY}))"""

_UNIT_SUMS = """\
pairs = np.delete(np.c_[standard_x, standard_y], wild, axis=0)
_, codes, counts = np.unique(np.delete(unit, wild), return_inverse=True, return_counts=True)
unit_means = np.array([np.bincount(codes, one) / counts for one in pairs.T]).T
deviations = pairs - unit_means[codes]"""
_BETWEEN = """\
def covariance(name):
    # The entries xx, xy and yy of a matrix with a flat prior.
    sd = pm.HalfFlat(f"sd_{name}", shape=2, initval=np.full(2, 0.7))
    r = pm.Uniform(f"rho_{name}", -1, 1)
    pm.Potential(f"jacobian_{name}", 2 * pm.math.log(sd).sum())
    return pm.math.stack([sd[0] ** 2, r * sd[0] * sd[1], sd[1] ** 2])

def log_det(m):
    return pm.math.log(m[0] * m[2] - m[1] ** 2)

def distance(m, xx, xy, yy):
    return (m[2] * xx - 2 * m[1] * xy + m[0] * yy) / (m[0] * m[2] - m[1] ** 2)

# A row is its unit's level plus its own deviation. Both are bivariate normal.
between = covariance("between")"""
_WITHIN = """\
within = covariance("within")
pm.Potential("jeffreys", -1.5 * log_det(within))
misfit = distance(within, squares[0, 0], squares[0, 1], squares[1, 1])
pm.Potential("deviations", -weight * (repeats * log_det(within) + misfit) / 2)"""
_WITHIN_ONE_WAY = """\
# A unit's rows differ in one direction only. Jeffreys' prior is flat in the log variance.
variance = pm.math.exp(pm.Flat("log_variance_within"))
within = variance * pm.math.stack([way[0] ** 2, way[0] * way[1], way[1] ** 2])
misfit = (squares[0, 0] + squares[1, 1]) / variance
pm.Potential("deviations", -(repeats * pm.math.log(variance) + misfit) / 2)"""
_OVERALL = f"""\
# The two together have the priors of the model without units: Beta on rho, and uniform on each SD.
total = between + within
sigma_x = pm.Deterministic("sigma_x", pm.math.sqrt(total[0]))
sigma_y = pm.Deterministic("sigma_y", pm.math.sqrt(total[2]))
rho = pm.Deterministic("rho", total[1] / (sigma_x * sigma_y))
pm.Potential("rho_prior", pm.logp(pm.Beta.dist(a, b), (rho + 1) / 2))
sds = pm.math.stack([sigma_x, sigma_y])
pm.Potential("sd_prior", pm.logp(pm.Uniform.dist(1 / {PRIOR_WIDTH}, {PRIOR_WIDTH}), sds))
pm.Potential("jacobian_total", -2 * pm.math.log(sds))
# Measured in SDs, the centre is easier to sample.
mu = sds * pm.Flat("standard_mu", shape=2)
pm.Potential("mu_prior", pm.logp(pm.Normal.dist(0, {PRIOR_WIDTH}), mu) + pm.math.log(sds))
dx = means[:, 0] - pm.Deterministic("mu_x", mu[0])
dy = means[:, 1] - pm.Deterministic("mu_y", mu[1])
of_mean = between[:, None] + within[:, None] / sizes
pm.Potential("unit_means", -(log_det(of_mean) + distance(of_mean, dx**2, dx * dy, dy**2)) / 2)"""


def correlation_source(model: CorrelationModel) -> Source:
    """The columns are standardised, so that the vague priors suit any units."""
    source = Source({"x": model.x.values, "y": model.y.values})
    for name, value in model.prior._asdict().items():
        source.numbers(name, value)
    (_add_ratings if model.kind == "polychoric" else _add_pairs)(source, model)
    if model.units:
        _add_units(source, model.units)
        return source
    source.prepare("# How much of an independent row each one is worth.")
    source.numbers("weight", model.weight)
    source.add(_RHO)
    if model.kind == "polychoric":
        source.add(_POLYCHORIC)
    else:
        source.add(_SHARED)
        source.add(_ROBUST if model.robust else _NORMAL)
    return source


def _add_pairs(source: Source, model: CorrelationModel) -> None:
    scaled = f"# Scaled by the {'20% trimmed mean and 1.4826 x MAD' if model.robust else 'mean and SD'}."
    source.prepare(_SCORES if model.kind == "rank" else scaled)
    if model.kind == "rank" and not model.units:
        strays = np.flatnonzero(model.strays).tolist()
        source.prepare(f"counted = np.delete(np.arange(len(x)), {strays})", "less the rows set aside")
        source.rows = "counted"
    for name, column in (("x", model.x), ("y", model.y)):
        code = (
            f"normal_scores({name})" if column.ranks else f"({name} - {column.centre!r}) / {column.scale!r}"
        )
        if model.units:  # only their sums reach the sampler
            source.prepare(f"standard_{name} = {code}")
        else:
            source.data(f"standard_{name}", code, per_row=True)


def _add_ratings(source: Source, model: CorrelationModel) -> None:
    for name, column in (("x", model.x), ("y", model.y)):
        assert column.ranks
        order = column.values.argsort()
        starts = column.values[order][1:][np.diff(bands(column.ranks)[order]) > 0]
        source.prepare(f"starts_{name} = {starts.tolist()}", "where each answer but the lowest begins")
    source.prepare(_TABLE)
    for name, code in {"counts": "table", "cuts_x": "cuts[0]", "cuts_y": "cuts[1]"}.items():
        source.data(name, code)


def _add_units(source: Source, units: Units) -> None:
    source.columns["unit"] = units.codes
    source.prepare(f"wild = np.array({np.flatnonzero(units.wild).tolist()}, int)", "rows that are set aside")
    source.prepare(_UNIT_SUMS)
    source.data("means", "unit_means", per_row=True)
    source.data("sizes", "counts.astype(float)", per_row=True)
    source.data("squares", "deviations.T @ deviations")
    source.data("repeats", "np.array(float(len(codes) - len(counts)))")
    if units.is_flat:
        source.numbers("way", units.axes[:, 1] / np.linalg.norm(units.axes[:, 1]))
    else:
        source.prepare("# A repeat is worth less than 1 where units disagree on the correlation within them.")
        source.numbers("weight", units.sums.within_weight)
    for part in (_BETWEEN, _WITHIN_ONE_WAY if units.is_flat else _WITHIN, _OVERALL):
        source.add(part)


def sampled_names(model: CorrelationModel) -> list[str]:
    """The parameters that the data can speak to, with rho first."""
    # Ranks have no centre or scale to report.
    names = ["rho"] if model.x.ranks else ["rho", "mu_x", "mu_y", "sigma_x", "sigma_y"]
    if not (units := model.units):
        return [*names, "nu"] if model.robust else names
    defined = {"rho_within": not units.is_flat, "rho_between": units.sums.varies_between.all()}
    return names + [name for name in defined if defined[name]]
