"""PyMC's NUTS, in a process of its own.

There it cannot slow the pages or take them down with it, and even its compiler can be cancelled. A process
that has finished a job waits for the next, which saves compiling the same model again.
"""

import os
import pickle
import subprocess
import sys
import weakref
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from bfa_core.arrays import Floats
from bfa_core.inference.posterior import COMPILING, Diagnostics, Progress
from bfa_core.models.source import Source

# (draws per chain, target acceptance rate): each attempt is longer and more careful.
ATTEMPTS = ((2500, 0.85), (6000, 0.95), (15_000, 0.99))


@dataclass(frozen=True)
class NutsJob:
    source: Source
    names: list[str]  # the variables to return, with the one of main interest first
    seed: int
    adaptation: str = "diag"
    attempts: Sequence[tuple[int, float]] = field(default_factory=lambda: ATTEMPTS)


@dataclass(frozen=True)
class Finished:
    outcome: tuple[dict[str, Floats], Diagnostics] | Exception
    worn_out: bool  # the process holds so much compiled code that it should make way for a new one


class SamplerDied(RuntimeError):
    """Not an InputError, which a job of several parts would record for one part and then carry on."""


class _Sampler:
    """Our end of `process.py`. It reports its progress several times a second, and asks to go on."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "bfa_core.inference.nuts.process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        )
        self.reusable = True
        self.end = weakref.finalize(self, _end, self.process, os.getpid())

    def run(self, job: NutsJob, progress: Progress) -> Finished:
        self.reusable = False
        reply = self._ask(job)
        while not isinstance(reply, Finished):
            try:
                progress(*reply)
            except BaseException:
                # Only ending the process can stop its compiler.
                if reply[1] != COMPILING:
                    self.reusable = not self._ask(False).worn_out
                raise
            reply = self._ask(True)
        self.reusable = not reply.worn_out
        return reply

    def _ask(self, message: NutsJob | bool) -> Any:
        assert self.process.stdin and self.process.stdout
        try:
            pickle.dump(message, self.process.stdin)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise SamplerDied(
                "PyMC's sampler stopped before it had finished, perhaps because memory ran out."
            ) from None


def _end(process: subprocess.Popen, owner: int) -> None:
    if os.getpid() == owner:
        with suppress(OSError), process:
            process.kill()


# By owner, since a forked program must not share its parent's samplers.
_idle: defaultdict[int, list[_Sampler]] = defaultdict(list)


def _take_sampler() -> _Sampler:
    with suppress(IndexError):
        while (sampler := _idle[os.getpid()].pop()).process.poll() is not None:
            sampler.end()
        return sampler
    return _Sampler()


def nuts_sample(job: NutsJob, progress: Progress) -> tuple[dict[str, Floats], Diagnostics]:
    """Draws of the named variables, chain after chain."""
    progress(0, COMPILING)
    sampler = _take_sampler()
    try:
        outcome = sampler.run(job, progress).outcome
    finally:
        if sampler.reusable:
            _idle[os.getpid()].append(sampler)
        else:
            sampler.end()
    if isinstance(outcome, Exception):
        raise outcome
    return outcome
