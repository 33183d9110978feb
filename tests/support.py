"""Data and helpers shared by the tests."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
from hypothesis import settings

ROOT = Path(__file__).parent.parent
AWKWARD_NAMES = ["Größe (cm)", "身長", "km/h", "a:b", "sigma", "$x$", "<b>y", "=1+1", "![](a.png)"]
quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)


def example(name):
    return pd.read_csv(ROOT / "data" / f"{name.removesuffix('.csv')}.csv")


def reference(name):
    return json.loads((ROOT / "tests" / "reference" / f"{name}.json").read_text(encoding="utf-8"))


def run_script(script, folder, result="trace.posterior"):
    """Run an exported script in a process of its own, and return its scalar draws."""
    assert "bfa_core" not in script
    saving = f"\n    {result}.to_dataset().to_dataframe().to_csv('draws.csv')\n"
    (folder / "analysis.py").write_text(script + saving, encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "analysis.py"], cwd=folder, capture_output=True, env=os.environ | {"PYTHONPATH": ""}
    )
    assert done.returncode == 0, done.stderr.decode()
    return pd.read_csv(folder / "draws.csv")
