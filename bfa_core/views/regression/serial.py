"""Errors that depend on each other through time, in words and symbols."""

import numpy as np

from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.serial import INDEPENDENT_SHARE
from bfa_core.views.numbers import fixed
from bfa_core.work.names import Names

LIKELIHOOD = r"y &\sim \text{MVNormal}(\mu,\ \sigma^2 R_k)"


def serial_sentence(fit: RegressionFit, names: Names) -> str:
    return (
        f"Errors that are close in {names(fit.time)} could be alike, so only each step's new part was taken "
        "as independent."
    )


def serial_methods(fit: RegressionFit, names: Names) -> list[str]:
    if not fit.serial:
        return []
    neighbours = fixed(np.median(fit.error_autocorrelation()), 2)
    return [
        f"We averaged over {_patterns(fit, names)}. The correlation of neighbouring errors was about "
        f"{neighbours}, and sigma is their SD over the observed times."
    ]


def serial_legend(fit: RegressionFit, names: Names) -> dict[str, str]:
    return {"R_k": f"how the errors go together: one of {_patterns(fit, names)}"} if fit.serial else {}


def _patterns(fit: RegressionFit, names: Names) -> str:
    errors = fit.serial
    assert errors
    trend = (
        f", and a straight trend (prior probability {1 - errors.trends[0]:.2g})"
        if len(errors.trends) > 1
        else ""
    )
    return (
        f"{len(errors.fits):,} patterns of errors in the order of {names(errors.time)}, with independence "
        f"(prior probability {INDEPENDENT_SHARE}) or autoregression of order 1 or 2, up to a random walk, "
        f"with or without noise{trend}"
    )
