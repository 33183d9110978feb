"""Errors that depend on each other through time, in words and symbols."""

import numpy as np

from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.serial import INDEPENDENT_SHARE
from bfa_core.views.numbers import fixed

LIKELIHOOD = r"y &\sim \text{MVNormal}(\mu,\ \sigma^2 R_k)"


def serial_sentence(fit: RegressionFit) -> str:
    return (
        f"Errors that are close in {fit.time} could be alike, so only each step's new part was taken as "
        "independent."
    )


def serial_methods(fit: RegressionFit) -> list[str]:
    if not fit.serial:
        return []
    neighbours = fixed(np.median(fit.error_autocorrelation()), 2)
    return [
        f"We averaged over {_patterns(fit)}. The correlation of neighbouring errors was about {neighbours}, "
        "and sigma is their SD over the observed times."
    ]


def serial_legend(fit: RegressionFit) -> dict[str, str]:
    return {"R_k": f"how the errors go together: one of {_patterns(fit)}"} if fit.serial else {}


def _patterns(fit: RegressionFit) -> str:
    errors = fit.serial
    assert errors
    trend = (
        f", and a straight trend (prior probability {1 - errors.trends[0]:.2g})"
        if len(errors.trends) > 1
        else ""
    )
    return (
        f"{len(errors.fits):,} patterns of errors in the order of {errors.time}, with independence (prior "
        f"probability {INDEPENDENT_SHARE}) or autoregression of order 1 or 2, up to a random walk, "
        f"with or without noise{trend}"
    )
