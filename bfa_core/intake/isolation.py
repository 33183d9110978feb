"""Runs `unpacker.py` in a process of its own.

A few kilobytes of workbook can describe billions of cells, and one wrong byte can crash the SPSS parser.
Either would end the app for every visitor, so these files are opened apart, with a cap on memory.
"""

import json
import os
import pickle
import subprocess
import sys
from pathlib import Path
from typing import Any

from bfa_core.intake.limits import MAX_CELLS, MAX_ROWS, MEGABYTE

_PROGRAM = Path(__file__).with_name("unpacker.py")
_MOST_MEMORY = 8_000 * MEGABYTE
_MOST_SECONDS = 300
# Backtraces and idle threads would only use up the memory.
_ENVIRONMENT = {"RUST_BACKTRACE": "0", "OPENBLAS_NUM_THREADS": "1"}


def unpack(data: bytes, kind: str, memory: int, **options: str | bool | None) -> dict[str, Any]:
    """The file's contents, or {"problem": "size", "password" or "damaged"}."""
    request = {"kind": kind, "memory": min(memory, _MOST_MEMORY), "cells": MAX_CELLS, "rows": MAX_ROWS}
    try:
        done = subprocess.run(
            [sys.executable, "-P", _PROGRAM, json.dumps(request | options)],
            input=data,
            env=os.environ | _ENVIRONMENT,
            capture_output=True,
            timeout=_MOST_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return {"problem": "size"}
    if done.returncode == 0:
        return dict(pickle.loads(done.stdout))
    causes = {b"PasswordError": "password", b"MemoryError": "size", b"memory allocation": "size"}
    return {"problem": next((cause for sign, cause in causes.items() if sign in done.stderr), "damaged")}
