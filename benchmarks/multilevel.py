"""Multilevel regression against rstanarm, Bambi and lme4, at scale, and with many coefficients.

Times are processor seconds. It needs R with rstanarm and lme4, and Bambi.
"""

import logging
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from scipy.special import expit

import bfa_core as bfa
from benchmarks.timing import processor_seconds, report

HERE = Path(__file__).parent
R_FAMILIES = {"normal": "gaussian", "binary": "binomial"}
BAMBI_FAMILIES = {"normal": "gaussian", "binary": "bernoulli"}


def data(name):
    return pd.read_csv(HERE.parent / "tests" / "reference" / "data" / f"{name}.csv")


def in_r(*arguments):
    command = ["Rscript", HERE / "multilevel.R", *arguments]
    return [*map(float, subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())]


def rstanarm_rate(frame, formula, family):
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(file := Path(folder) / "rows.csv", index=False)
        seconds, size = in_r("rstanarm", file, formula, R_FAMILIES[family])
    return size / seconds


def bambi_rate(frame, formula, family, predictors):
    import bambi  # only now, so that it is no part of the memory measured before

    def run(draws):
        model = bambi.Model(formula, frame, family=BAMBI_FAMILIES[family])
        return model.fit(draws=draws, tune=draws, chains=2, cores=1, progressbar=False, random_seed=1)

    logging.disable(logging.WARNING)
    run(20)  # fills the compiler's cache
    seconds, trace = processor_seconds(lambda: run(1000))
    sizes = [
        array_stats.ess(trace.posterior[name].to_numpy().squeeze()) for name in ("Intercept", *predictors)
    ]
    return min(sizes) / seconds


def against_samplers(title, frame, y, predictors, family, clusters, varying):
    def run():
        return bfa.regress(frame, y, predictors, family, clusters=clusters, curves=[], interactions=[])

    size = run().diagnostics.effective_size
    ours = size / median(processor_seconds(run)[0] for _ in range(5))
    formula = f"{y} ~ {' + '.join(predictors)} + {varying}"
    peers = {
        "rstanarm": rstanarm_rate(frame, formula, family),
        "Bambi": bambi_rate(frame, formula, family, predictors),
    }
    for name, peer in peers.items():
        report(f"{title}, against {name}", f"{ours:,.0f} /s", f"{peer:,.1f} /s", ours / peer)


def against_lmer():
    with tempfile.TemporaryDirectory() as folder:
        (peer,) = in_r("lmer", file := Path(folder) / "rows.csv")
        frame = pd.read_csv(file)
    same_model = bfa.Clusters(["s", "d"], slopes=[], between=[])
    ours, _ = processor_seconds(lambda: bfa.regress(frame, "y", ["service"], clusters=same_model))
    report("InstEval, time against lmer", f"{ours:.1f} s", f"{peer:.1f} s", ours / peer)


def a_million_rows():
    rng, unit = np.random.default_rng(0), np.repeat(np.arange(50_000), 20)
    x, levels, slopes = rng.normal(size=len(unit)), rng.normal(size=50_000), rng.normal(0.5, 0.3, 50_000)
    frame = pd.DataFrame({"subject": unit, "x": x, "y": rng.normal(levels[unit] + slopes[unit] * x)})
    seconds, _ = processor_seconds(lambda: bfa.regress(frame, "y", ["x"]))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    print(f"1M simulated rows in 50,000 units, varying slopes: {seconds:.1f} s, {peak:.2f} GB")


def many_coefficients():
    rng = np.random.default_rng(0)
    frames = [pd.DataFrame(rng.normal(size=(2000, size - 1))).add_prefix("x") for size in (38, 42, 990)]
    frames.append(pd.DataFrame({"x0": rng.normal(size=2000), "g": [f"level {i % 989}" for i in range(2000)]}))
    for frame in frames:
        rows = frame.assign(y=1 * (rng.random(2000) < expit(frame["x0"])))
        seconds, fit = processor_seconds(lambda rows=rows: bfa.regress(rows, "y", list(rows)[:-1], "binary"))
        size = f"{fit.spec.design.size} coefficients of {frame.shape[1]} predictors"
        print(f"Yes/no, 2,000 simulated rows, {size}: {seconds:.1f} s ({fit.engine})", flush=True)


def samplers():
    against_samplers(
        "sleepstudy", data("sleepstudy"), "Reaction", ["Days"], "normal", "auto", "(Days | Subject)"
    )
    against_samplers(
        "toenail", data("toenail"), "outcome", ["treatment", "month"], "binary", "auto", "(1 | ID)"
    )
    answers = data("VerbAgg").query("id <= 80").assign(r2=lambda rows: 1 * (rows.r2 == "Y"))
    crossed, varying = bfa.Clusters(slopes=[], between=[]), "(1 | id) + (1 | item)"
    against_samplers(
        "VerbAgg, 80 people", answers, "r2", ["Anger", "Gender", "situ"], "binary", crossed, varying
    )


PARTS = {
    "memory": a_million_rows,
    "samplers": samplers,
    "lmer": against_lmer,
    "coefficients": many_coefficients,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
