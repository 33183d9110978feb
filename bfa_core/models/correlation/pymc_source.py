"""The correlation model in PyMC. Scripts quote this file, so it imports nothing from the project."""

import numpy as np
import pymc as pm


def build_model(x: np.ndarray, y: np.ndarray, a: float, b: float, robust: bool) -> pm.Model:
    """x and y are standardised, so the vague priors suit any units."""
    with pm.Model() as model:
        x, y = pm.Data("x", x), pm.Data("y", y)

        # A Beta distribution, stretched from (0, 1) to (-1, 1).
        unit_rho = pm.Beta("unit_rho", pm.Data("a", a), pm.Data("b", b), initval=0.5)
        rho = pm.Deterministic("rho", 2 * unit_rho - 1)
        mu_x = pm.Normal("mu_x", 0, 1000)
        mu_y = pm.Normal("mu_y", 0, 1000)
        sigma_x = pm.Uniform("sigma_x", 1 / 1000, 1000, initval=1)
        sigma_y = pm.Uniform("sigma_y", 1 / 1000, 1000, initval=1)

        # The squared Mahalanobis distance of each row from the centre.
        zx, zy = (x - mu_x) / sigma_x, (y - mu_y) / sigma_y
        distance = zx**2 + (zy - rho * zx) ** 2 / (1 - rho**2)
        log_area = pm.math.log(2 * np.pi * sigma_x * sigma_y * pm.math.sqrt(1 - rho**2))
        if robust:
            nu = pm.Deterministic("nu", 1 + pm.Exponential("nu_minus_one", 1 / 29, initval=5))
            pm.Potential("bivariate_t", -log_area - (nu + 2) / 2 * pm.math.log(1 + distance / nu))
        else:
            pm.Potential("bivariate_normal", -log_area - distance / 2)
    return model
