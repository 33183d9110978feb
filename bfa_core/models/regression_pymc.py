"""The regression model in PyMC, in a form that one compilation serves for any data of that shape."""

import numpy as np
import pymc as pm


def build_model(sigma_prior: str, **arrays: np.ndarray) -> pm.Model:
    """Row i adds, for each term t, coefficients[columns[i, t]] * values[i, t]."""
    with pm.Model() as model:
        data = {name: pm.Data(name, array) for name, array in arrays.items()}
        size, groups = len(arrays["means"]), len(arrays["first"])
        # Each prior is a standard one, rescaled, so that chains start in its bulk whatever the data.
        standard = pm.Normal("standard", shape=size)
        coefficients = pm.Deterministic("coefficients", data["means"] + data["sds"] * standard)
        first, second = data["first"], data.get("second")
        if sigma_prior == "Exponential":
            sigmas = pm.Exponential("unit", 1, shape=groups) / first
        elif sigma_prior == "Uniform":
            sigmas = first + (second - first) * pm.Uniform("unit", 0, 1, shape=groups)
        else:
            sigmas = pm.math.sqrt(second / pm.Gamma("unit", first, 1, shape=groups))
        sigmas = pm.Deterministic("sigmas", sigmas)
        mu = (coefficients[data["columns"]] * data["values"]).sum(axis=1)
        pm.Normal("likelihood", mu, sigmas[data["group"]], observed=data["y"])
    return model
