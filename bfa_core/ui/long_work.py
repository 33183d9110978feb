"""Work that takes a while: it shows progress and the time left, waits its turn, and can be cancelled."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bfa_core.errors import InputError
from bfa_core.inference.nuts.client import SamplerDied
from bfa_core.inference.posterior import COMPILING, Progress
from bfa_core.work.time_left import Pace, time_left

QUIET_SECONDS = 0.4
SECONDS_BETWEEN_DRAWS = 0.2
CANCELLED = "cancelled"

_bar_place: ContextVar[DeltaGenerator] = ContextVar("bar_place")

# Shared by all visitors. Quick work never waits for it.
heavy_work = threading.BoundedSemaphore(max(2, (os.cpu_count() or 1) // 2))


class Stopped(InputError):
    """The work ended early, though nothing is wrong with its data or settings."""


class _Cancelled(Exception):
    """Not an InputError, which a job of several parts would record for one part and then carry on."""


def reserve_progress_bar() -> None:
    """One place for all the work of a run or a fragment. style.css pins it beside Cancel."""
    _bar_place.set(st.empty())


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A reporter whose bar appears only if the work turns out to be slow."""
    place, started, computed = _bar_place.get(None) or st.empty(), time.monotonic(), time.thread_time()
    has_turn, last_drawn, pace = False, None, Pace(started)

    def draw(text: str) -> None:
        nonlocal last_drawn
        last_drawn = time.monotonic()
        if st.session_state.pop(CANCELLED, False):
            raise _Cancelled
        # Drawing is also where Streamlit stops a run whose settings have changed.
        place.progress(pace.share, text)

    def show(share: float, doing: str) -> None:
        nonlocal has_turn
        # Its own processor time tells heavy work from light work on a busy machine.
        heavy = doing == COMPILING or time.thread_time() - computed > QUIET_SECONDS
        while heavy and not has_turn and not (has_turn := heavy_work.acquire(timeout=0.3)):
            draw("Waiting for other long calculations to finish…")
            pace.restart(share, time.monotonic())
        pace.note(share, now := time.monotonic())
        if doing == COMPILING:
            pace.restart(share, now)
        is_due = last_drawn is None or doing == COMPILING or now - last_drawn > SECONDS_BETWEEN_DRAWS
        if is_due and (heavy or now - started > QUIET_SECONDS):
            seconds = pace.seconds_left(now)
            draw(f"{doing}…" if seconds is None else f"{doing}: {time_left(seconds)}")

    try:
        yield show
    except _Cancelled:
        raise Stopped("Cancelled, so there is no result.") from None
    except SamplerDied as error:
        raise Stopped(str(error)) from None
    finally:
        if has_turn:
            heavy_work.release()
        if last_drawn is not None:
            place.empty()


def cancel_button() -> None:
    """Outside any fragment, because only a click there interrupts running work. It shows while a bar does."""
    st.session_state[CANCELLED] = st.button("Cancel", key="cancel", icon=":material/stop_circle:")
