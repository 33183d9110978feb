"""The regression model in PyMC, in a form that one compilation serves for any data of that shape."""

from typing import Any

import numpy as np
import pymc as pm

from bfa_core.models.families import MEAN_NU_MINUS_ONE, MIN_DISPERSION


def build_model(family: str, sigma_prior: str | None, **arrays: np.ndarray) -> pm.Model:
    """Row i adds, for each term t, coefficients[columns[i, t]] * values[i, t]."""
    with pm.Model() as model:
        data = {name: pm.Data(name, array) for name, array in arrays.items()}
        # Each prior is a standard one, rescaled, so that chains start in its bulk whatever the data.
        standard = pm.Normal("standard", shape=len(arrays["means"]))
        coefficients = pm.Deterministic("coefficients", data["means"] + data["sds"] * standard)
        eta, y = (coefficients[data["columns"]] * data["values"]).sum(axis=1), data["y"]
        if family == "binary" and sigma_prior is None:
            pm.Binomial("likelihood", data["size"], logit_p=eta, observed=y)
        elif sigma_prior is None:
            pm.Poisson("likelihood", data["size"] * pm.math.exp(eta), observed=y)
        else:
            sigmas = pm.Deterministic("sigmas", _sigmas(sigma_prior, data, len(arrays["first"])))
            shape = 1 / (sigmas[0] ** 2 + MIN_DISPERSION)
            if family == "binary":
                a, b = shape * pm.math.sigmoid(eta), shape * pm.math.sigmoid(-eta)
                pm.BetaBinomial("likelihood", n=data["size"], alpha=a, beta=b, observed=y)
            elif family == "count":
                pm.NegativeBinomial("likelihood", mu=data["size"] * pm.math.exp(eta), alpha=shape, observed=y)
            elif family == "robust":
                nu = pm.Deterministic("nu", 1 + pm.Exponential("nu_minus_one", 1 / MEAN_NU_MINUS_ONE))
                pm.StudentT("likelihood", nu, mu=eta, sigma=sigmas[data["group"]], observed=y)
            else:
                pm.Normal("likelihood", eta, sigmas[data["group"]], observed=y)
    return model


def _sigmas(prior: str, data: dict[str, Any], count: int) -> Any:
    if prior == "Exponential":
        return pm.Exponential("unit", 1, shape=count) / data["first"]
    if prior == "Uniform":
        return data["first"] + (data["second"] - data["first"]) * pm.Uniform("unit", 0, 1, shape=count)
    return pm.math.sqrt(data["second"] / pm.Gamma("unit", data["first"], 1, shape=count))
