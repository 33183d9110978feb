"""Timing and printing, shared by the benchmarks."""

import time
from statistics import median


def timed(work):
    """Seconds taken, and the result."""
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def typical_seconds(work, repeats, timer=timed):
    """The median, after one run that loads and compiles whatever is needed."""
    work()
    return median(timer(work)[0] for _ in range(repeats))


def report(measure, ours, peer, ratio):
    print(f"{measure:<58} ours {ours:>12}   peer {peer:>12}   {ratio:>9,.2f} x", flush=True)


def processor_seconds(work):
    """The same in processor time, which other work on the machine disturbs less."""
    started = time.process_time()
    result = work()
    return time.process_time() - started, result


def typical_processor_seconds(work, repeats):
    return typical_seconds(work, repeats, processor_seconds)
