"""How often the default 95% interval holds the truth, in simulated tables whose rows are not independent."""

import sys
from functools import partial
from time import perf_counter

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import bfa_core as bfa
from bfa_core.fits.interval import Interval

REPEATS = 200


def correlated(rng, count, rho):
    return rng.multivariate_normal([0, 0], [[1, rho], [rho, 1]], count)


def in_units(rng, sizes, *, between=0.0, within=0.0, level_sd=1.0):
    unit = np.repeat(np.arange(len(sizes)), sizes)
    x, y = (level_sd * correlated(rng, len(sizes), between)[unit] + correlated(rng, len(unit), within)).T
    return pd.DataFrame({"subject": unit, "x": x, "y": y})


def own_slopes(rng):
    frame = in_units(rng, [20] * 20)
    deviation = frame["x"] - frame.groupby("subject")["x"].transform("mean")
    return frame.assign(y=frame["y"] + 0.8 * rng.normal(size=20)[frame["subject"]] * deviation)


def fact_about_unit(rng):
    frame = in_units(rng, [10] * 20)
    return frame.assign(x=rng.normal(size=20)[frame["subject"]])


def with_typos(rng):
    frame = in_units(rng, [10] * 20, between=0.6, within=0.6)
    frame.loc[rng.choice(200, 2, replace=False), "y"] = 99
    return frame


def series(rng, n, phi, *, drift=0.0, noise=0.0):
    """Autoregressive, which for phi = 1 is a random walk, with a trend and an error of measurement."""
    steps = rng.normal(size=n)
    steps[0] /= np.sqrt(1 - phi**2) if phi < 1 else 1
    return lfilter([1], [1, -phi], steps) + drift * np.arange(n) + noise * rng.normal(size=n)


def unrelated(rng, n, phi, *, kept=None, **options):
    x, y = (series(rng, n, phi, **options) for _ in range(2))
    return pd.DataFrame({"year": 1900 + np.arange(n), "x": x, "y": y}).sample(kept or n, random_state=rng)


def smooth(rng):
    frame = unrelated(rng, 100, 0.7).sort_index()
    return frame.assign(x=frame["x"].cumsum(), y=frame["y"].cumsum())


def steady_errors(rng, n=100):
    return unrelated(rng, n, 1).assign(y=rng.normal(size=n))


# Each with the truth of every correlation that it has.
NONE = {"rho": 0, "rho_within": 0, "rho_between": 0}
UNITS = {
    "20 units x 10 rows": (partial(in_units, sizes=[10] * 20), NONE),
    "100 x 2": (partial(in_units, sizes=[2] * 100), NONE),
    "5 x 30": (partial(in_units, sizes=[30] * 5), NONE),
    "3 x 10": (partial(in_units, sizes=[10] * 3), NONE),
    "15 units of 1 to 60 rows": (partial(in_units, sizes=np.geomspace(1, 60, 15).astype(int)), NONE),
    "Units that do not differ": (partial(in_units, sizes=[10] * 20, level_sd=0), {"rho": 0, "rho_within": 0}),
    "Opposite signs within and between": (
        partial(in_units, sizes=[8] * 30, between=0.7, within=-0.5),
        {"rho": 0.1, "rho_within": -0.5, "rho_between": 0.7},
    ),
    "Each unit has its own slope": (own_slopes, NONE),
    "x is a fact about the unit": (fact_about_unit, {"rho": 0, "rho_between": 0}),
    "Two typing errors": (with_typos, dict.fromkeys(NONE, 0.6)),
}
SERIES = {
    "Random walks, n = 100": partial(unrelated, n=100, phi=1),
    "Random walks, n = 20": partial(unrelated, n=20, phi=1),
    "Random walks, n = 1,000": partial(unrelated, n=1000, phi=1),
    "Random walks with drift": partial(unrelated, n=100, phi=1, drift=0.5),
    "With drift, 60 of 150 years": partial(unrelated, n=150, phi=1, drift=0.5, kept=60),
    "Random walks with noise": partial(unrelated, n=100, phi=1, noise=1.5),
    "AR(0.5)": partial(unrelated, n=100, phi=0.5),
    "AR(0.9)": partial(unrelated, n=100, phi=0.9),
    "Straight trends with noise": partial(unrelated, n=100, phi=0, drift=0.03),
    "Smooth walks, whose steps are AR(0.7)": smooth,
    "Independent years": partial(unrelated, n=100, phi=0),
    "Independent errors, x a random walk": steady_errors,
}


def holds(draws, truth):
    low, high = Interval().of(np.asarray(draws))
    return bool(low <= truth <= high)


def rho_coverage(simulate, truths, repeats=REPEATS):
    fits = (bfa.correlate(simulate(np.random.default_rng(seed)), "x", "y") for seed in range(repeats))
    return pd.DataFrame(
        {name: holds(fit.draws[name], truths[name]) for name in truths} for fit in fits
    ).mean()


def slopes(simulate, repeats=REPEATS):
    """How often the interval holds 0, with and without allowing for time, and the mean ratio of widths."""
    rows = []
    for seed in range(repeats):
        frame = simulate(np.random.default_rng(seed))
        own, plain = (bfa.regress(frame, "y", ["x"], time=time).slope("x") for time in ("auto", None))
        widening = np.ptp(Interval().of(own)) / np.ptp(Interval().of(plain))
        rows.append({"covered": holds(own, 0), "plain": holds(plain, 0), "widening": widening})
    return pd.DataFrame(rows).mean()


def main(repeats):
    for title, (simulate, truths) in UNITS.items():
        start, shares = perf_counter(), rho_coverage(simulate, truths, repeats)
        found = ", ".join(f"{name} {share:.0%}" for name, share in shares.items())
        print(f"{title}: {found}; {(perf_counter() - start) / repeats * 1000:.0f} ms", flush=True)
    for title, simulate in SERIES.items():
        rho, slope = rho_coverage(simulate, {"rho": 0}, repeats)["rho"], slopes(simulate, repeats)
        print(
            f"{title}: rho {rho:.0%}, slope {slope['covered']:.0%}, plain {slope['plain']:.0%}, "
            f"{slope['widening']:.2f} times as wide",
            flush=True,
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else REPEATS)
