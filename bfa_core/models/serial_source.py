"""Errors that depend on each other through time, in PyMC. A Kalman filter states the patterns afresh."""

from collections.abc import Mapping
from itertools import batched

import numpy as np

from bfa_core.models.serial import SerialErrors
from bfa_core.models.source import Source

_FILTER = """\
# In the order of time: what each coefficient is multiplied by, the outcome, and a trend's straight line.
design = np.zeros((len(when), prior_means.get_value().size))
np.add.at(design, (np.arange(len(when))[:, None], positions), weights)
table = np.c_[design, observed, (when - when.mean()) / when.std(ddof=1)][when.argsort()]
phi = np.exp(-1 / memory)
level, push, products, log_det = 0, 0, 0, 0
for row, (values, gap) in enumerate(zip(table, np.diff(np.sort(when), prepend=-np.inf))):
    kept, carried = phi**gap, momentum**gap * (row > 1)
    pushed = (1 - kept**2) / (1 - phi**2)
    if row == 0:
        doubt = pushed * (1 + phi * momentum) / (1 - phi * momentum)
    else:
        doubt = kept**2 * doubt + pushed * (1 - carried**2)
    expected = kept * level + np.sqrt(pushed) * carried * push
    surprise, variance = values - expected, doubt + noise
    products = products + surprise[:, :, None] * (surprise / variance)[:, None]
    log_det = log_det + np.log(variance)
    seen = expected + surprise * doubt / variance
    level, push, doubt = seen, (seen - kept * level) / np.sqrt(pushed), doubt * noise / variance
# Each process with each trend, whose slope is integrated out.
trend = (trends * spread)[:, :, None, None]
sums, crossed, squared = products[:, None, :-1, :-1], products[:, None, :-1, -1:], products[:, None, -1:, -1:]
grams = stretch[:, :, None, None] * (sums - trend / (1 + trend * squared) * crossed * crossed.mT)
log_dets = log_det + np.log(1 + trend * squared)[:, :, 0, 0] - len(when) * np.log(stretch)"""
_MIXTURE = """\
to_errors = pm.math.concatenate([-coefficients, [1.0]])
squares = ((pattern_grams * to_errors).sum(axis=2) * to_errors).sum(axis=1)
mixture = pm.math.logsumexp(pattern_weights - squares / (2 * sigma**2))
pm.Potential("errors", mixture - rows * pm.math.log(sigma))"""


def add_serial_likelihood(source: Source, errors: SerialErrors, inputs: Mapping[str, str]) -> None:
    """`inputs` holds the code for `positions`, `weights` and `observed`. Only their sums are sampled."""
    for name, code in inputs.items():
        source.prepare(f"{name} = {code}")
    when = errors.when
    is_even = np.array_equal(when, np.arange(len(when)))
    code = f"np.arange({len(when)}.0)" if is_even else f"np.array({when.tolist()})"
    source.prepare(f"when = {code}", f"each row's {errors.time!r}, in steps from the first")
    source.prepare(
        "# The errors are a level that fades over `memory` steps and is pushed at each, plus `noise`.\n"
        "# Pushes are correlated by `momentum`. A trend's variance is a multiple of the process's, `spread`."
    )
    source.prepare("memory, noise, momentum, spread, chance = np.array([")
    for process, chance in errors.processes.items():
        source.prepare(f"    {[*process, process.variance_over(when), chance]},")
    source.prepare("]).T[:, :, None]")
    source.prepare(f"trends, trend_chances = np.array({[list(errors.trends), list(errors.trends.values())]})")
    source.prepare("stretch = np.array([", "sigma squared, over the variance of a push, for each trend")
    for some in batched(errors.fits, len(errors.trends)):
        source.prepare(f"    {[one.stretch for one in some]},")
    source.prepare("])")
    source.prepare(_FILTER)
    source.data("pattern_grams", "np.concatenate(grams)", per_row=True)
    log_weights = "(np.log(trend_chances * chance) - log_dets / 2).ravel()"
    source.data("pattern_weights", log_weights, per_row=True)
    source.numbers("rows", len(when))
    source.add(_MIXTURE)
