"""Run every benchmark, each in a process of its own."""

import subprocess
import sys

for name in (
    "correlation",
    "correlation_views",
    "matrix",
    "regression",
    "multilevel",
    "families",
    "designs",
    "reading",
    "pages",
    "canvas",
    "scaling",
    "views",
    "load",
    "calibration",
    "dependent_rows",
    "misfit_correlation",
    "misfit",
    "multilevel_calibration",
    "misfit_families",
    "trust",
    "tables",
    "missing",
):
    print(f"\n{name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
