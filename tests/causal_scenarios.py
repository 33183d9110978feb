"""Simulated studies with a known effect of x on y, for the tests and the benchmarks."""

import numpy as np
import pandas as pd
from scipy.special import expit

TRAINING = "{age before} -> {x y}; x -> y"
INSTRUMENT = "z -> x -> y; x <-> y"
FRONT_DOOR = "x -> m -> y; x <-> y"


def distant_controls(rng, treated=180, controls=3000):
    """Like Lalonde's job training with survey controls. The effect is 1.5 for people like the trainees."""
    x = np.r_[np.ones(treated, dtype=int), np.zeros(controls, dtype=int)]
    is_poor = (x == 1) | (rng.random(len(x)) < 0.08)
    age = np.where(is_poor, rng.normal(25, 4, len(x)), rng.normal(40, 8, len(x)))
    before = np.where(is_poor, rng.gamma(2, 1.2, len(x)), rng.gamma(9, 2, len(x)))
    y = 4 + 0.03 * before**2 + 0.1 * age + x * 1.5 * (before < 10) + rng.normal(0, 3, len(x))
    return pd.DataFrame({"age": age, "before": before, "x": x, "y": y})


def instrumented(rng, n=500, strength=0.6, count=1):
    """The effect is 1. A regression would say nearly 2."""
    z, u = rng.normal(size=(n, count)), rng.normal(size=n)
    x = strength * z.sum(axis=1) + u + 0.4 * rng.normal(size=n)
    y = x + u + 0.4 * rng.normal(size=n) * (1 + abs(z[:, 0]))
    return pd.DataFrame(z, columns=["z", *(f"z{i}" for i in range(1, count))]).assign(x=x, y=y)


def front_door(rng, n=1000):
    """The effect is 0.6 x 2 = 1.2."""
    u = rng.normal(size=n)
    x = 1 * (rng.random(n) < expit(2 * u))
    m = 1 * (rng.random(n) < 0.2 + 0.6 * x)
    return pd.DataFrame({"x": x, "m": m, "y": 2 * m + 2 * u + rng.normal(size=n)})
