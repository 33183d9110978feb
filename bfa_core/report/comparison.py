"""Models side by side, in words and tables."""

import pandas as pd

from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.comparison import MAX_LEVELS_COMPARED, Comparison, comparable_effects
from bfa_core.fits.regression.loo import MAX_ROWS
from bfa_core.inference.posterior import MAX_PARETO_K
from bfa_core.models.model import Formula
from bfa_core.report.numbers import Estimate, as_table, fixed
from bfa_core.wording import listed


def change_sentences(comparison: Comparison, full: Formula, interval: Interval) -> list[str]:
    """Each numeric predictor whose story changes once the others are held fixed."""
    together, sentences = comparison.fits[full], []
    y, slope = together.outcome.name, "standardised slope" if together.outcome.standardised else "slope"
    for name in together.numerics:
        single, others = Formula((name,)), [other for other in full.predictors if other != name]
        if not others or single not in comparison.fits or not together.knows_slope(name):
            continue
        alone, given = (
            Estimate.of(comparable_effects(fit)[name], interval, 2)
            for fit in (comparison.fits[single], together)
        )
        numbers = f"its {slope} is {alone.with_span} alone and {given.with_span} given {listed(others)}"
        if alone.excludes_zero and given.excludes_zero and alone.median * given.median < 0:
            sentences.append(f"The association of {name} with {y} reverses: {numbers}.")
        elif alone.excludes_zero and not given.excludes_zero and abs(given.median) < abs(alone.median) / 2:
            # An interval that has merely grown wide is no evidence that the association has gone.
            if not given.lower < alone.median < given.upper:
                sentences.append(
                    f"The association of {name} with {y} looks spurious, or else indirect: {numbers}. "
                    "It adds little once the rest is known."
                )
        elif given.excludes_zero and not alone.excludes_zero and abs(given.median) > 1.5 * abs(alone.median):
            sentences.append(f"The association of {name} with {y} is masked: {numbers}, which hides it.")
    return sentences


def effects_table(comparison: Comparison, interval: Interval) -> pd.DataFrame:
    columns = {}
    for number, fit in enumerate(comparison.fits.values(), 1):
        estimates = {name: Estimate.of(draws, interval, 2) for name, draws in comparable_effects(fit).items()}
        columns[f"Model {number}"] = {name: one.with_span for name, one in estimates.items()}
    return pd.DataFrame(columns, dtype=object).fillna("").reset_index(names="Coefficient")


def model_names(comparison: Comparison) -> dict[str, str]:
    return {str(formula): f"{number}: {formula}" for number, formula in enumerate(comparison.fits, 1)}


def rows_sentence(comparison: Comparison) -> str:
    fits = list(comparison.fits.values())
    text = f"All models use the same rows. {fits[0].rows}"
    if any(fit.categories for fit in fits):
        text += f" A category's first {MAX_LEVELS_COMPARED} levels are shown, each less the average."
    return text


def loo_table(comparison: Comparison) -> pd.DataFrame:
    names = model_names(comparison)
    return as_table(
        [
            {
                "Model": names[str(model)],
                "ELPD ± SE": f"{fixed(row['elpd'], 1)} ± {fixed(row['se'], 1)}",
                "Against the best ± SE": f"{fixed(row['difference'], 1)} ± {fixed(row['difference_se'], 1)}",
                "Largest Pareto k": fixed(row["max_pareto_k"], 2),
                f"Rows with k > {MAX_PARETO_K}": int(row["unreliable_rows"]),
            }
            for model, row in comparison.table().iterrows()
        ]
    )


def loo_sentence(comparison: Comparison) -> str:
    table, names = comparison.table(), model_names(comparison)
    text = f"Model {names[table.index[0]]} is expected to predict new rows best"
    if len(table) > 1:
        gap = -table["difference"].iloc[1]
        clear = gap > max(4, 2 * table["difference_se"].iloc[1])
        text += ", by a clear margin" if clear else ", but the next is too close to call"
    text += ". Predicting well does not make a model causally right."
    if table["unreliable_rows"].any():
        text += (
            f" Where Pareto k is above {MAX_PARETO_K}, a row is so influential that the model's score "
            "is unreliable."
        )
    if next(iter(comparison.fits.values())).n > MAX_ROWS:
        text += (
            f" With this many rows, Pareto k was checked on {MAX_ROWS}: the most unusual and a random sample."
        )
    return text
