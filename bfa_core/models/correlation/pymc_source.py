"""The correlation model in PyMC."""

from bfa_core.models.correlation.density import PRIOR_WIDTH
from bfa_core.models.correlation.model import CorrelationModel
from bfa_core.models.distributions import MEAN_NU_MINUS_ONE
from bfa_core.models.source import Source

_SHARED = f"""\
# A Beta distribution, stretched from (0, 1) to (-1, 1).
rho = pm.Deterministic("rho", 2 * pm.Beta("unit_rho", a, b, initval=0.5) - 1)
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
pm.Potential("bivariate_t", -log_area - (nu + 2) / 2 * pm.math.log(1 + distance / nu))"""
_NORMAL = 'pm.Potential("bivariate_normal", -log_area - distance / 2)'


def correlation_source(model: CorrelationModel) -> Source:
    """The columns are standardised, so that the vague priors suit any units."""
    source = Source({"x": model.x.values, "y": model.y.values})
    source.prepare(
        f"# Scaled by the {'20% trimmed mean and 1.4826 x MAD' if model.robust else 'mean and SD'}."
    )
    for name, column in (("x", model.x), ("y", model.y)):
        source.data(f"standard_{name}", f"({name} - {column.centre!r}) / {column.scale!r}", per_row=True)
    for name, value in model.prior._asdict().items():
        source.numbers(name, value)
    source.add(_SHARED)
    source.add(_ROBUST if model.robust else _NORMAL)
    return source
