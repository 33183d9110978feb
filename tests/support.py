"""Data and helpers shared by the tests."""

import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import settings

from bfa_core.export.files import script_bundle

ROOT = Path(__file__).parent.parent
AWKWARD_NAMES = ["Größe (cm)", "身長", "km/h", "a:b", "sigma", "$x$", "<b>y", "=1+1", "![](a.png)"]
HARD_NAMES = [
    *AWKWARD_NAMES,
    'say "hi"',
    "a\\b",
    "end\\",
    'a\\"b',
    "two\nlines",
    "two lines",
    "node",
    "graph",
]
DAG_PIECES = [
    *'abc{}[]=,;"\\\n-#',
    "->",
    "<-",
    "<->",
    "dag",
    "graph",
    "pos",
    "column",
    "e",
    "o",
    "u",
    '"1,2"',
]
# Each makes a column of n values.
MAKERS = [
    lambda rng, n: rng.normal(size=n),
    lambda rng, n: rng.standard_cauchy(n) * 10.0 ** rng.integers(-12, 12),
    lambda rng, n: rng.poisson(1, n),
    lambda rng, n: rng.integers(2, size=n),
    lambda rng, n: np.where(rng.random(n) < 0.4, np.nan, rng.normal(size=n)),
    lambda rng, n: rng.choice(AWKWARD_NAMES[: rng.integers(1, 5)], n),
    lambda rng, n: np.arange(n),
    lambda rng, n: np.ones(n),
]
quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)


def example(name):
    return pd.read_csv(ROOT / "data" / f"{name.removesuffix('.csv')}.csv")


def reference(name):
    return json.loads((ROOT / "tests" / "reference" / f"{name}.json").read_text(encoding="utf-8"))


_SAVE_DRAWS = """
    import pandas

    draws = {}
    for name, values in trace.posterior.data_vars.items():
        for i, one in enumerate(values.to_numpy().reshape(-1, values[0, 0].size).T):
            key = f"{name}[{i}]" if values.ndim > 2 else name
            if label := globals().get("labels", {key: key}).get(key):
                draws[label] = one
    pandas.DataFrame(draws).to_pickle("draws.pickle")
"""


def run_script(fit, folder):
    """Run the script of a fit's bundle in a process of its own, and return its labelled draws."""
    zipfile.ZipFile(io.BytesIO(script_bundle(fit, fit.data))).extractall(folder)
    script = (folder / "analysis.py").read_text(encoding="utf-8")
    assert "bfa_core" not in script
    (folder / "analysis.py").write_text(script + _SAVE_DRAWS, encoding="utf-8")
    done = subprocess.run([sys.executable, "analysis.py"], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return pd.read_pickle(folder / "draws.pickle")
