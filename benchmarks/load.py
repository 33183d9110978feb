"""A class of 30 on one local server, against a lone visitor; and the server's memory over 500 visits."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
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


def attend(address, number, seconds, pause=PAUSE, nuts=False):
    """Each response's time. Every answer must be about this visitor's own data and newest prior."""
    rng, times = np.random.default_rng(number), []
    time.sleep(rng.uniform(0, pause))
    with closing(arrive(address, number)) as visitor:
        if nuts:
            visitor.pick("correlation.engine", "PyMC (NUTS)")
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            a = 2 + len(times) % 96 / 2
            times.append(visitor.slide("correlation.a", a))
            shown = " ".join(visitor.texts).replace("\\", "")
            assert not visitor.alerts, visitor.alerts
            assert f"xof{number}end and yof{number}end" in shown and shown.count("end and y") == 1
            assert f"n = {200 + number})" in shown and f"near {(a - 1) / (a + 1):.2f}" in shown
            assert ("NUTS" in shown) == nuts
            time.sleep(max(0, rng.uniform(0.8, 1.2) * pause - times[-1]))
    return times


def lecture(seconds):
    with served(BFA) as address, ThreadPoolExecutor(CLASS) as pool:
        lone = np.quantile(attend(address, 0, 12, pause=0.3)[2:], 0.95)
        for with_nuts in (False, True):
            jobs = [pool.submit(attend, address, n, seconds, nuts=with_nuts and n == 0) for n in range(CLASS)]
            times = np.concatenate([job.result() for job in jobs][with_nuts:])
            slow = np.quantile(times, 0.95)
            measure = f"95th percentile of {len(times):,} responses{', one visitor on NUTS' * with_nuts}"
            report(measure, f"{slow * 1e3:.0f} ms", f"{lone * 1e3:.0f} ms", slow / lone)


def memory():
    with served([*BFA, "--server.disconnectedSessionTTL", "4"]) as address:
        (server,), sizes = psutil.Process().children(), []
        for number in range(1, 501):
            arrive(address, number).close()
            if number % 100 == 0:
                sizes.append(server.memory_info().rss / 1e6)
    measure = f"Memory after 500 visits against 200 ({', '.join(f'{one:.0f}' for one in sizes)} MB)"
    report(measure, f"{sizes[-1]:.0f} MB", f"{sizes[1]:.0f} MB", sizes[-1] / sizes[1], "level")


if __name__ == "__main__":
    lecture(float(sys.argv[1]) if sys.argv[1:] else 180)
    memory()
