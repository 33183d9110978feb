"""A class of 30 on one local server, against a lone visitor; and the server's memory over 500 visits."""

import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count, islice

import numpy as np
import pandas as pd
import psutil

from benchmarks.correlation import simulated
from benchmarks.timing import report
from benchmarks.visitor import Visitor
from tests.driver import BFA, served

CLASS, PAUSE = 30, 3.0


def arrive(address, number):
    visitor = Visitor(address)
    visitor.upload(
        "mine.csv", simulated(200 + number, number).add_suffix(f"of{number}end").to_csv(index=False).encode()
    )
    return visitor


def correlating(address, number, nuts=False):
    """Yields each response's time. Every answer must be about this visitor's own data and newest prior."""
    with closing(arrive(address, number)) as visitor:
        if nuts:
            visitor.pick("correlation.engine", "PyMC (NUTS)")
        for step in count():
            a = 2 + step % 96 / 2
            seconds, shown = visitor.slide("correlation.a", a), visitor.shown
            assert set(re.findall(r"of(\d+)end", shown)) == {str(number)}
            assert f"n = {200 + number}" in shown and f"near {(a - 1) / (a + 1):.2f}" in shown
            yield seconds


def with_units(address, number):
    """The same for a multilevel regression with varying slopes. Every other one has a yes/no outcome."""
    rng, subjects = np.random.default_rng(number), np.repeat(np.arange(20 + number), 8)
    x, (levels, slopes) = rng.normal(size=len(subjects)), rng.normal(size=(2, 20 + number))[:, subjects]
    y = levels + (1 + slopes / 2) * x + rng.logistic(size=len(x))
    columns = {f"yof{number}end": np.where(y > 0, "yes", "no") if number % 2 else y, f"xof{number}end": x}
    with closing(Visitor(address, "regression")) as visitor:
        visitor.upload(
            "mine.csv", pd.DataFrame(columns).assign(subject=subjects).to_csv(index=False).encode()
        )
        visitor.pick("regression.y", f"yof{number}end")
        for step in count():
            seconds, shown = visitor.slide("regression.beta_sd", 0.5 + step % 90 / 20), visitor.shown
            assert set(re.findall(r"of(\d+)end", shown)) == {str(number)}
            assert f"{20 + number} units" in shown
            yield seconds


def attend(responses, seconds, seed, pause=PAUSE):
    rng, times = np.random.default_rng(seed), []
    time.sleep(rng.uniform(0, pause))
    end = time.monotonic() + seconds
    with closing(responses):
        while time.monotonic() < end:
            times.append(next(responses))
            time.sleep(max(0, rng.uniform(0.8, 1.2) * pause - times[-1]))
    return times


def lecture(seconds):
    with served(BFA) as address, ThreadPoolExecutor(CLASS) as pool:
        classes = {
            "all correlating": lambda n: correlating(address, n),
            "one of them on NUTS": lambda n: correlating(address, n, nuts=n == 0),
            "a third multilevel": lambda n: (correlating if n % 3 else with_units)(address, n),
        }
        for name, visitor in classes.items():
            # Six visitors, one after another, do what the class does.
            lone = np.concatenate([list(islice(visitor(n), 2, 12)) for n in range(1, 7)])
            jobs = [pool.submit(attend, visitor(n), seconds, n) for n in range(CLASS)]
            times = np.concatenate([job.result() for job in jobs]["NUTS" in name :])
            slow, alone = np.quantile(times, 0.95), np.quantile(lone, 0.95)
            measure = f"95th percentile of {len(times):,} responses, {name}"
            report(measure, f"{slow * 1e3:.0f} ms", f"{alone * 1e3:.0f} ms", slow / alone)


def memory():
    with served([*BFA, "--server.disconnectedSessionTTL", "4"]) as address:
        (server,), sizes = psutil.Process().children(), []
        for number in range(1, 501):
            arrive(address, number).close()
            if number % 100 == 0:
                sizes.append(server.memory_info().rss / 1e6)
    measure = f"Memory after 500 visits against 200 ({', '.join(f'{one:.0f}' for one in sizes)} MB)"
    report(measure, f"{sizes[-1]:.0f} MB", f"{sizes[1]:.0f} MB", sizes[-1] / sizes[1])


if __name__ == "__main__":
    lecture(float(sys.argv[1]) if sys.argv[1:] else 180)
    memory()
