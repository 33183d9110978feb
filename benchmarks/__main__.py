"""Run every benchmark, each in a process of its own."""

import subprocess
import sys

for name in ("correlation", "regression", "reading", "pages"):
    print(f"\n{name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
