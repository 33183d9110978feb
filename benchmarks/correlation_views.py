"""The matrix against one pair in JAGS."""

import numpy as np
import pandas as pd

import bfa_core as bfa
from benchmarks.correlation import jags
from benchmarks.timing import report, timed


def matrix():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((500, 20)) + rng.standard_normal((500, 1)) * rng.uniform(-1, 1, 20)
    frame = pd.DataFrame(values * np.sqrt(8 / rng.chisquare(8, (500, 1)))).add_prefix("c")
    fit = bfa.correlate(frame, "c0", "c1")
    ours, summary = timed(lambda: bfa.correlate_matrix(frame, list(frame)).summary())
    peer, (_, rho) = timed(lambda: jags(fit.spec.x.standardised, fit.spec.y.standardised))
    measure = (
        f"{summary['median'].count()} pairs against one in JAGS (rho {summary['median'][0]:.3f}, {rho:.3f})"
    )
    report(measure, f"{ours:.2f} s", f"{peer:.1f} s", ours / peer)


if __name__ == "__main__":
    matrix()
