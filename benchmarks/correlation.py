"""Effective draws of rho per second, against the same model in JAGS and in precompiled nutpie."""

import subprocess
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
import nutpie
import pandas as pd
import pymc as pm
from arviz_stats.base import array_stats

import bfa_core as bfa
from benchmarks.timing import report, timed
from bfa_core.models.correlation.pymc_source import correlation_source


def simulated(rows, seed=0):
    rng = np.random.default_rng([rows, seed])
    x, noise = rng.standard_normal((2, rows)) * np.sqrt(8 / rng.chisquare(8, rows))
    return pd.DataFrame({"x": 170 + 10 * x, "y": 70 + 4 * x + 7 * noise})


def ours(frame):
    runs = [timed(lambda seed=seed: bfa.correlate(frame, "x", "y", seed=seed)) for seed in range(21)]
    return median(fit.diagnostics.effective_size / seconds for seconds, fit in runs), runs[0][1]


def jags(x, y):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pairs.csv")
        pd.DataFrame({"x": x, "y": y}).to_csv(path, index=False)
        printed = subprocess.check_output(["Rscript", Path(__file__).with_suffix(".R"), path], text=True)
    seconds, size, rho = map(float, printed.split())
    return size / seconds, rho


def precompiled_nutpie(x, y):
    source = correlation_source(bfa.correlate(pd.DataFrame({"x": x, "y": y}), "x", "y").spec)
    with pm.Model() as model:
        exec(source.code, {"np": np, "pm": pm, **source.columns})
    compiled = nutpie.compile_pymc_model(model)
    options = {"chains": 4, "draws": 2500, "progress_bar": False, "save_warmup": False}
    runs = [timed(lambda seed=seed: nutpie.sample(compiled, seed=seed, **options)) for seed in range(7)]
    rates = [array_stats.ess(trace.posterior["rho"].to_numpy()) / seconds for seconds, trace in runs]
    return median(rates), float(runs[0][1].posterior["rho"].median())


def main():
    frame = simulated(100)
    rate, fit = ours(frame)
    x, y = fit.spec.x.standardised, fit.spec.y.standardised
    for name, peer in [("JAGS", jags), ("nutpie", precompiled_nutpie)]:
        peer_rate, rho = peer(x, y)
        measure = f"n = 100 against {name} (median rho {fit.draws['rho'].median():.3f} and {rho:.3f})"
        report(measure, f"{rate:,.0f} /s", f"{peer_rate:,.0f} /s", rate / peer_rate)
    for rows in (100, 5000, 100_000, 1_000_000):
        frame = simulated(rows, seed=1)
        seconds, _ = timed(lambda frame=frame: bfa.correlate(frame, "x", "y"))
        print(f"One fit of {rows:,} rows: {seconds:.3f} s")


if __name__ == "__main__":
    main()
