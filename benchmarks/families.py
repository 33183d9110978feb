"""Four families against Bambi, in effective draws per processor second."""

import logging
from statistics import median

import bambi
import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

import bfa_core as bfa
from benchmarks.misfit_families import CASES
from benchmarks.multilevel import HERE, data
from benchmarks.timing import processor_seconds, report


def bambi_rate(frame, formula, family, predictors):
    def run(draws):
        model = bambi.Model(formula, frame, family=family)
        return model.fit(draws=draws, tune=draws, chains=2, cores=1, progressbar=False, random_seed=1)

    logging.disable(logging.WARNING)
    run(20)  # fills the compiler's cache
    seconds, trace = processor_seconds(lambda: run(1000))
    slopes = (trace.posterior[name].to_numpy().reshape(2, 1000, -1) for name in predictors)
    return min(array_stats.ess(np.moveaxis(one, -1, 0)).min() for one in slopes) / seconds


def against_bambi(title, frame, y, predictors, family, theirs, formula=None, **options):
    def run():
        return bfa.regress(frame, y, predictors, family, **{"clusters": [], "interactions": []} | options)

    ours = run().diagnostics.effective_size / median(processor_seconds(run)[0] for _ in range(5))
    peer = bambi_rate(frame, formula or f"{y} ~ {' + '.join(predictors)}", theirs, predictors)
    report(title, f"{ours:,.0f} /s", f"{peer:,.1f} /s", ours / peer)


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    costs, counts = (CASES[name].data(rng) for name in ("Lognormal groups of 100", "Counts, zeros along x"))
    housing, wine = data("housing"), pd.read_csv(HERE.parent / "data" / "wine.csv")
    housing = housing.loc[housing.index.repeat(housing["Freq"])].reset_index(drop=True)
    housing["Sat"] = pd.Categorical(housing["Sat"], ["Low", "Medium", "High"], ordered=True)
    wine["rating"] = pd.Categorical(wine["rating"], ordered=True)
    tenants, judges = ["Infl", "Type", "Cont"], bfa.Clusters(["judge"], slopes=[])

    against_bambi("Positive, 200 simulated rows", costs, "y", ["g"], "positive", "gamma")
    both = bambi.Formula("y ~ x", "psi ~ x")
    against_bambi(
        "Extra zeros, 200 simulated rows", counts, "y", ["x"], "count", "zero_inflated_negativebinomial", both
    )
    against_bambi("Ordinal, housing", housing, "Sat", tenants, "ordinal", "cumulative")
    formula = "rating ~ temp + contact + (1 | judge)"
    against_bambi(
        "Ordinal, wine",
        wine,
        "rating",
        ["temp", "contact"],
        "ordinal",
        "cumulative",
        formula,
        clusters=judges,
    )
    against_bambi("Unordered, housing", housing, "Sat", tenants, "unordered", "categorical")
