"""The regression and the DAG fit, against Bambi and against plain least squares.

Times are processor seconds, and Bambi's chains take turns on one core.
"""

import logging
import tracemalloc
from statistics import median

import bambi
import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from scipy.special import expit

import bfa_core as bfa
from benchmarks.timing import processor_seconds, report, typical_processor_seconds
from bfa_core.site_files import SITE

A, M, D = "MedianAgeMarriage", "Marriage", "Divorce"


def in_bambi(frame):
    slope = bambi.Prior("Normal", mu=0, sigma=0.5)
    priors = {"Intercept": bambi.Prior("Normal", mu=0, sigma=0.2), A: slope, M: slope}
    priors["sigma"] = bambi.Prior("Exponential", lam=1)
    model = bambi.Model(f"{D} ~ {M} + {A}", (frame - frame.mean()) / frame.std(), priors=priors)
    return model.fit(chains=4, cores=1, progressbar=False)


def family_data(family):
    rng = np.random.default_rng(9)
    frame = pd.DataFrame(rng.standard_normal((500, 5)), columns=list("abcde"))
    eta = frame @ rng.normal(0, 0.4, 5)
    outcomes = {
        "robust": eta + rng.standard_t(3, 500),
        "binary": (rng.random(500) < expit(eta)).astype(int),
        "count": rng.poisson(np.exp(1 + eta) * rng.gamma(3, 1 / 3, 500)),
    }
    return frame.assign(y=outcomes[family])


def compare_family(family, bambi_family):
    """Effective draws of the first slope per second, and how far apart the two posterior means are."""
    frame = family_data(family)
    fit = bfa.regress(frame, "y", list("abcde"), family)
    ours = fit.diagnostics.effective_size / typical_processor_seconds(
        lambda: bfa.regress(frame, "y", list("abcde"), family), 9
    )

    def run():
        return bambi.Model("y ~ a + b + c + d + e", frame, family=bambi_family).fit(
            chains=4, cores=1, progressbar=False
        )

    slopes = run().posterior["a"].to_numpy()
    peer = array_stats.ess(slopes) / median(processor_seconds(run)[0] for _ in range(3))
    gap = abs(fit.slope("a").mean() - slopes.mean()) / slopes.std()
    measure = f"{family}, 500 x 5, against Bambi (means {gap:.2f} SD apart)"
    report(measure, f"{ours:,.0f} /s", f"{peer:,.0f} /s", ours / peer)


def main():
    logging.getLogger("pymc").setLevel(logging.ERROR)
    divorce = pd.read_csv(SITE / "data" / "WaffleDivorce.csv")[[A, M, D]]
    one = typical_processor_seconds(lambda: bfa.regress(divorce, D, [M, A], priors="textbook"), 200)
    peer = typical_processor_seconds(lambda: in_bambi(divorce), 3)
    report("m5.3, times as fast as Bambi", f"{one * 1e3:.2f} ms", f"{peer:.2f} s", peer / one)

    dag, ages = bfa.Dag.parse(f"{A} -> {M} -> {D}; {A} -> {D}"), np.linspace(23, 30, 30)
    ours = typical_processor_seconds(lambda: bfa.fit_dag(divorce, dag, "textbook").curve(A, ages, on=D), 100)
    report(
        "Divorce DAG and curve, against one regress",
        f"{ours * 1e3:.2f} ms",
        f"{one * 1e3:.2f} ms",
        ours / one,
    )

    for family, in_bambi_terms in {"robust": "t", "binary": "bernoulli", "count": "negativebinomial"}.items():
        compare_family(family, in_bambi_terms)

    rng = np.random.default_rng(0)
    x = rng.standard_normal((1_000_000, 20))
    y = x @ rng.standard_normal(20) + rng.standard_normal(len(x))
    frame = pd.DataFrame(x).add_prefix("x").assign(y=y)
    ours = typical_processor_seconds(lambda: bfa.regress(frame, "y", list(frame)[:-1]), 5)
    peer = typical_processor_seconds(lambda: np.linalg.lstsq(x, y), 5)
    report("1M rows x 20, against numpy.linalg.lstsq", f"{ours:.2f} s", f"{peer:.2f} s", ours / peer)

    levels = pd.DataFrame({"y": y, "g": rng.integers(200, size=len(y)).astype(str)})
    seconds = typical_processor_seconds(lambda: bfa.regress(levels, "y", ["g"]), 3)
    tracemalloc.start()
    bfa.regress(levels, "y", ["g"])
    peak, dense = tracemalloc.get_traced_memory()[1] / 1e6, len(y) * 200 * 8 / 1e6
    measure = f"1M rows, 200 levels ({seconds:.2f} s), against a dense design"
    report(measure, f"{peak:.0f} MB", f"{dense:.0f} MB", peak / dense)


if __name__ == "__main__":
    main()
