"""The program that `client.py` runs. Pickled jobs come in on standard input, and replies go out."""

import os
import pickle
import signal
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from typing import Any

from bfa_core.errors import InputError
from bfa_core.inference.nuts.client import Finished, NutsJob
from bfa_core.inference.posterior import COMPILING, Progress

REPORT_SECONDS = 0.2


def _finished(job: NutsJob, progress: Progress) -> Finished:
    try:
        # Imported here so that progress is reported while PyMC loads.
        from bfa_core.inference.nuts import run

        try:
            return Finished(run.sample(job, progress), run.worn_out())
        except (InputError, CancelledError) as error:
            return Finished(error, run.worn_out())
    except BaseException:
        return Finished(RuntimeError(f"PyMC's sampler failed.\n{traceback.format_exc()}"), worn_out=True)


def _watched(job: NutsJob, ask: Callable[[object], Any]) -> Finished:
    latest, wanted = (0.0, COMPILING), True

    def progress(share: float, doing: str) -> None:
        nonlocal latest
        latest = share, doing
        if not wanted:
            raise CancelledError

    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(_finished, job, progress)
        while wanted and not wait([running], REPORT_SECONDS).done:
            wanted = ask(latest)
        return running.result()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the caller to act on
    if sys.platform != "win32":
        os.nice(15)
    # Whatever a library prints must stay out of the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def ask(message: object) -> Any:
        try:
            if message is not None:
                pickle.dump(message, replies)
                replies.flush()
            return pickle.load(sys.stdin.buffer)
        except (OSError, EOFError, pickle.UnpicklingError):
            os._exit(0)  # The caller is gone, so there is no reason to wait for a running job.

    job = ask(None)
    while True:
        reply = _watched(job, ask)
        del job  # Its data can be large, and the next job may be long in coming.
        job = ask(reply)


if __name__ == "__main__":
    main()
