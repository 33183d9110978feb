"""Factorial designs: Bayes factors against anovaBF, and how often a term that is not there is said to matter.

Times are processor seconds. `speed` needs R with BayesFactor, and takes minutes.
Name a part to run it alone.
"""

import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

import bfa_core as bfa
from benchmarks.timing import processor_seconds, report
from bfa_core.views.groups.terms import verdict

RUNS = 100


def within(rng, people, sizes, repeats=1, slope_sd=0.0):
    """No term has an average effect, but each may differ from person to person."""
    names = list("abc"[: len(sizes)])
    levels = [[f"{name}{i}" for i in range(size)] for name, size in zip(names, sizes, strict=True)]
    subjects = [f"S{i:03}" for i in range(people)]
    frame = pd.DataFrame([*product(subjects, *levels)] * repeats, columns=["subject", *names])
    frame["y"] = rng.normal(size=len(frame))
    for columns, sd in [([], 1), *(([name], slope_sd) for name in names), (names, slope_sd)]:
        groups = frame.groupby(["subject", *columns]).ngroup()
        frame["y"] += rng.normal(0, sd, groups.max() + 1)[groups]
    return frame


def speed():
    frame = within(np.random.default_rng(0), 240, (2, 2, 2))
    frame["y"] += 0.3 * (frame["a"] == "a1")
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(file := Path(folder) / "rows.csv", index=False)
        command = ["Rscript", Path(__file__).with_suffix(".R"), file]
        peer, log_bf, error = map(float, subprocess.check_output(command, text=True).split())

    def fit(slopes):
        return bfa.regress(frame, "y", ["a", "b", "c"], clusters=bfa.Clusters(["subject"], slopes=slopes))

    levels_only = fit([])
    works = {
        "Bayes factors, varying intercepts": levels_only.evidence,
        "The same with the fit": lambda: fit([]).evidence(),
        "Bayes factors, varying slopes too": fit("auto").evidence,
    }
    for title, work in works.items():
        seconds = median(processor_seconds(work)[0] for _ in range(5))
        report(title, f"{seconds:.3f} s", f"{peer:.0f} s", peer / seconds)
    ours = levels_only.evidence().iloc[-1]
    print(f"ln BF of a × b × c: ours {ours.log_bf:.3f} ± {ours.error:.3f}, peer {log_bf:.3f} ± {error:.3f}")


def unequal(rng):
    """The small cells are the noisy ones."""
    cell = np.repeat(range(6), [8, 30, 30, 30, 30, 8])
    y = rng.normal(0, np.where(cell % 5, 1, 3))
    return pd.DataFrame({"a": cell // 3, "b": cell % 3, "y": y})


def false_alarms():
    cases = {
        "2 x 3 between, unequal sizes and spreads": unequal,
        "2 x 2 within, 20 people x 8, effects vary": lambda rng: within(rng, 20, (2, 2), 8, 0.5),
        "3 x 3 within, 20 people x 5, effects vary": lambda rng: within(rng, 20, (3, 3), 5, 0.5),
    }
    runs = int(sys.argv[2]) if len(sys.argv) > 2 else RUNS
    for title, simulate in cases.items():
        said, covered = [], []
        for seed in range(runs):
            fit = bfa.regress(simulate(np.random.default_rng(seed)), "y", ["a", "b"], categorical=["a", "b"])
            design, factors = bfa.factorial(fit), fit.evidence()["log_bf"]
            pairs = zip(design.terms, factors, strict=True)
            said.append([verdict(design, term, one, bfa.Interval()) == "yes" for term, one in pairs])
            ends = np.array([bfa.Interval().of(one.draws) for one in design.differences_of_differences])
            covered.append((ends.prod(axis=1) < 0).mean())
        shares = ", ".join(f"{share:.1%}" for share in np.mean(said, axis=0))
        print(f"{title}: a, b and a × b said to matter in {shares}; ", end="")
        print(f"differences of differences covered in {np.mean(covered):.1%}", flush=True)


if __name__ == "__main__":
    for part in (speed, false_alarms):
        if sys.argv[1:2] in ([], [part.__name__]):
            part()
