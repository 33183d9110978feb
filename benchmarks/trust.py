"""Coverage of the 95% interval under poor overlap, with instruments and by the front door."""

from functools import partial

import numpy as np

import bfa_core as bfa
from tests import causal_scenarios as scenarios

EIGHT = "{z z1 z2 z3 z4 z5 z6 z7} -> x -> y; x <-> y"
CASES = {
    "Front door": (scenarios.front_door, scenarios.FRONT_DOOR, 1.2),
    **{
        f"{count} instrument(s) of slope {strength}": (
            partial(scenarios.instrumented, strength=strength, count=count),
            dag,
            1.0,
        )
        for count, dag in ((1, scenarios.INSTRUMENT), (8, EIGHT))
        for strength in (0.6, 0.1, 0.05, 0)
    },
    "Distant controls": (scenarios.distant_controls, scenarios.TRAINING, 1.5),
}


def main():
    for name, (simulate, dag, truth) in CASES.items():
        # Straight lines are wrong for the distant controls, so only leaving those out can save the answer.
        options = {"curves": [], "interactions": {}} if simulate is scenarios.distant_controls else {}
        runs = 40 if options else 100
        fits = (
            bfa.fit_dag(simulate(np.random.default_rng(seed)), dag, seed=seed, **options)
            for seed in range(runs)
        )
        low, high = np.array([bfa.Interval().of(fit.effect("x", 0, 1, "y")) for fit in fits]).T
        covered = np.mean((low < truth) & (truth < high))
        print(f"{name}: {covered:.0%} of {runs}, median width {np.median(high - low):.2f}", flush=True)


if __name__ == "__main__":
    main()
