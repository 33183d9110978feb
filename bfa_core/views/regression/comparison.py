"""Each predictor alone against all together, and any models that the visitor has pinned."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats
from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.comparison import MAX_LEVELS_COMPARED, Comparison, comparable_effects, compare
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.fits.regression.loo import MAX_ROWS
from bfa_core.inference.posterior import MAX_PARETO_K
from bfa_core.models.model import Formula
from bfa_core.plots.intervals import interval_trace, row_layout
from bfa_core.plots.theme import Plot, axis, figure, zero_line
from bfa_core.views.numbers import Estimate, as_table, fixed
from bfa_core.views.parts import Button, Figure, Line, Parts, Table, Unused, words
from bfa_core.views.regression.contrasts import averaged_clause
from bfa_core.views.regression.multiple import MultipleRegression
from bfa_core.views.regression.subject import from_complete_rows
from bfa_core.views.view import Context, view
from bfa_core.wording import listed, quoted
from bfa_core.work.declared import CODES
from bfa_core.work.forms import chosen_forms, two_valued_numbers
from bfa_core.work.names import PLAIN_NAMES, Names
from bfa_core.work.priors import MAX_PINNED, PINNED, Pinned, chosen_priors

MAX_ALONE = 8
_ELPD = "ELPD scores how well a model predicts each row from all the others (PSIS-LOO). Higher is better."


@view("Compare models", MultipleRegression, place=30, is_slow=True, tab="Evidence")
@from_complete_rows
def comparison(subject: MultipleRegression, context: Context) -> Parts:
    formula, interval, names = subject.request.formula, context.interval, context.names
    stored = context.settings[subject.request.equation(context.data).own(PINNED)]
    pins = {Formula.of(one["predictors"], one["interactions"]): one for one in stored}
    yield Line(_pin_buttons(subject, context, pins))
    compared = _compared(subject, context, pins)
    yield words("answer", *change_sentences(compared, formula, interval, names))
    yield Figure("coefficients across models", models_figure(compared, interval, names))
    yield Table(effects_table(compared, interval, names))
    alone = (
        f" Only the first {MAX_ALONE} predictors are fitted alone."
        if len(formula.predictors) > MAX_ALONE
        else ""
    )
    yield words("note", conditions_sentence(compared, names), rows_sentence(compared, names) + alone)
    yield words("plain", loo_sentence(compared, names), help=_ELPD)
    yield Table(loo_table(compared, names))


def _pin_buttons(subject: MultipleRegression, context: Context, pins: dict[Formula, Pinned]) -> Parts:
    formula, equation = subject.request.formula, subject.request.equation(context.data)
    setting, priors = equation.own(PINNED), chosen_priors(context.settings, "regression", equation)
    terms = list(formula.interactions)
    more = pins | {formula: Pinned(predictors=list(formula.predictors), interactions=terms, priors=priors)}
    looks = {"icon": ":material/push_pin:", "disabled": more == pins or len(more) > MAX_PINNED}
    looks["help"] = "A pinned model stays in the comparison, with the priors that it has now."
    yield Button("Pin this model", {setting: list(more.values())}, looks=looks)
    for pinned, pin in pins.items():
        unpin = {setting: [one for one in pins.values() if one is not pin]}
        yield Button(
            f"Unpin {context.names(pinned)}", unpin, looks={"type": "tertiary", "icon": ":material/close:"}
        )
        if not set(pinned.predictors) <= set(context.data.variables) - set(subject.fit.clusters):
            yield Unused(f"the pinned model {quoted(context.names(pinned))}", unpin)
        elif pinned == formula and pin["priors"] != priors:
            yield Unused(
                f"the pinned priors of {quoted(context.names(pinned))}, while it is the current model", unpin
            )


def _compared(subject: MultipleRegression, context: Context, pins: dict[Formula, Pinned]) -> Comparison:
    request, data = subject.request, context.data
    coded = tuple(context.settings.some_of(CODES["regression"], data.coded).value)
    coded += tuple(two_valued_numbers(data, context.settings))
    pinned = {
        formula: replace(request, formula=formula, categorical=coded).equation(data).priors(pin["priors"])
        for formula, pin in pins.items()
        if set(formula.predictors) <= set(data.variables) and formula != request.formula
    }
    # Every model has the groupings of the one on the screen, so that their scores can be compared.
    rows = request.rows(context)
    clusters = replace(rows.clusters, names=subject.fit.clusters)
    pinned = {one: priors for one, priors in pinned.items() if not set(one.predictors) & set(clusters.names)}
    alone = [Formula((name,)) for name in request.formula.predictors[:MAX_ALONE]]
    formulas = tuple(dict.fromkeys([*alone, request.formula, *pinned]))
    amounts = dict.fromkeys(name for one in formulas for name in one.predictors if name not in coded)
    forms = chosen_forms(data, context.settings, amounts)
    return context.worked_out(
        "comparison",
        (request, subject.fit.priors, clusters, rows, coded, forms, tuple(pinned.items())),
        lambda progress: compare(
            data.frame,
            request.y,
            formulas if len(formulas) > 1 else (Formula(()), request.formula),
            priors=subject.fit.priors,
            standardize=request.options.standardize,
            # NUTS would compile each model in turn, only to give the same posteriors.
            engine="quadratic" if request.options.engine == "quadratic" else "auto",
            categorical=coded,
            spread=request.options.spread,
            curves=forms,
            family=request.outcome,
            model_priors=pinned,
            clusters=clusters,
            time=rows.time,
            progress=progress,
        ),
    )


def change_sentences(
    comparison: Comparison, full: Formula, interval: Interval, names: Names = PLAIN_NAMES
) -> list[str]:
    """Each numeric predictor whose story changes once the others are held fixed."""
    together, sentences = comparison.fits[full], []
    y, slope = (
        names.outcome(together.outcome),
        "standardised slope" if together.outcome.standardised else "slope",
    )
    for name in together.numerics:
        single, others = Formula((name,)), [other for other in full.predictors if other != name]
        if not others or single not in comparison.fits or not together.knows_slope(name):
            continue
        if partners := together.partners(name):
            sentences.append(_moderated_sentence(together, name, partners, interval, names))
            continue
        alone, given = (
            Estimate.of(comparable_effects(fit)[name], interval, 2)
            for fit in (comparison.fits[single], together)
        )
        numbers = f"its {slope} is {alone.with_span} alone and {given.with_span} given {names.listed(others)}"
        if alone.excludes_zero and given.excludes_zero and alone.median * given.median < 0:
            sentences.append(f"The association of {names(name)} with {y} reverses: {numbers}.")
        elif alone.excludes_zero and not given.excludes_zero and abs(given.median) < abs(alone.median) / 2:
            # An interval that has merely grown wide is no evidence that the association has gone.
            if not given.lower < alone.median < given.upper:
                # With an interaction in the model, a predictor may yet matter through one that is left out.
                change = "fades" if full.interactions else "looks spurious, or else indirect"
                sentences.append(
                    f"The association of {names(name)} with {y} {change}: {numbers}. "
                    "It adds little once the rest is known."
                )
        elif given.excludes_zero and not alone.excludes_zero and abs(given.median) > 1.5 * abs(alone.median):
            sentences.append(
                f"The association of {names(name)} with {y} is masked: {numbers}, which hides it."
            )
    return sentences


def _moderated_sentence(
    fit: RegressionFit, name: str, partners: list[str], interval: Interval, names: Names = PLAIN_NAMES
) -> str:
    text = (
        f"The slope of {names(name)} can depend on {names.listed(partners)}, so no single number tells "
        "whether it matters"
    )
    if not (by := fit.slope_split(name)):
        return f"{text}."
    scale = fit.numerics[name].scale / fit.outcome.scale
    slopes = [
        f"{Estimate.of(scale * fit.slope(name, {by.name: level}), interval, 2).with_span} for {level}"
        for level in by.shown
        if fit.knows_slope(name, {by.name: level})
    ]
    rest = averaged_clause(fit, [name], [other for other in partners if other != by.name], {}, names)
    slope = "standardised slope" if fit.outcome.standardised else "slope"
    return f"{text}. Its {slope} is {listed(slopes)}{rest and f', {rest}'}."


def conditions_sentence(comparison: Comparison, names: Names = PLAIN_NAMES) -> str:
    """What a single coefficient stands for, in the models where it is part of an interaction."""
    sentences = []
    for number, fit in enumerate(comparison.fits.values(), 1):
        clauses = {
            name: averaged_clause(fit, [name], fit.partners(name), {}, names) for name in fit.predictors
        }
        if told := [f"{names(name)} is shown {clause}" for name, clause in clauses.items() if clause]:
            sentences.append(f"In model {number}, {'; '.join(told)}.")
    return " ".join(sentences)


def named_effects(fit: RegressionFit, names: Names) -> dict[str, Floats]:
    return {names.terms(name): draws for name, draws in comparable_effects(fit).items()}


def effects_table(comparison: Comparison, interval: Interval, names: Names = PLAIN_NAMES) -> pd.DataFrame:
    columns = {}
    for number, fit in enumerate(comparison.fits.values(), 1):
        estimates = {
            name: Estimate.of(draws, interval, 2) for name, draws in named_effects(fit, names).items()
        }
        columns[f"Model {number}"] = {name: one.with_span for name, one in estimates.items()}
    return pd.DataFrame(columns, dtype=object).fillna("").reset_index(names="Coefficient")


def model_names(comparison: Comparison, names: Names = PLAIN_NAMES) -> dict[str, str]:
    return {str(formula): f"{number}: {names(formula)}" for number, formula in enumerate(comparison.fits, 1)}


def rows_sentence(comparison: Comparison, names: Names = PLAIN_NAMES) -> str:
    fits = list(comparison.fits.values())
    text = f"All models use the same rows. {names(fits[0].rows)}"
    if any(fit.categories for fit in fits):
        text += f" A category's first {MAX_LEVELS_COMPARED} levels are shown, each less the average."
    return text


def loo_table(comparison: Comparison, names: Names = PLAIN_NAMES) -> pd.DataFrame:
    titles = model_names(comparison, names)
    return as_table(
        [
            {
                "Model": titles[str(model)],
                "ELPD ± SE": f"{fixed(row['elpd'], 1)} ± {fixed(row['se'], 1)}",
                "Against the best ± SE": f"{fixed(row['difference'], 1)} ± {fixed(row['difference_se'], 1)}",
                "Largest Pareto k": fixed(row["max_pareto_k"], 2),
                f"Rows with k > {MAX_PARETO_K}": int(row["unreliable_rows"]),
            }
            for model, row in comparison.table().iterrows()
        ]
    )


def _spread_remark(comparison: Comparison, best: str, names: Names) -> str:
    """A category also improves predictions where it only changes the spread."""
    fit = next(fit for formula, fit in comparison.fits.items() if str(formula) == best)
    own = [
        one.name
        for one in fit.spread_by
        if any(one.name not in [its.name for its in other.spread_by] for other in comparison.fits.values())
    ]
    if not own:
        return ""
    return (
        f" It gives each level of {names.listed(own)} its own spread, which not all the others do, so it "
        f"can lead even if their {fit.family.quantities} are the same. To compare only those, choose one "
        "spread for all groups under Options."
    )


def loo_sentence(comparison: Comparison, names: Names = PLAIN_NAMES) -> str:
    table, titles = comparison.table(), model_names(comparison, names)
    units = list(dict.fromkeys(one.name for fit in comparison.fits.values() for one in fit.varying))
    rows = f"new rows of a known {names.listed(units)}" if units else "new rows"
    times = [fit.time for fit in comparison.fits.values() if fit.serial]
    rows = f"the next {names(times[0])}, given its predictors and the earlier rows," if times else rows
    text = f"Model {titles[table.index[0]]} is expected to predict {rows} best"
    if len(table) > 1:
        gap = -table["difference"].iloc[1]
        clear = gap > max(4, 2 * table["difference_se"].iloc[1])
        text += ", by a clear margin" if clear else ", but the next is too close to call"
    remark = _spread_remark(comparison, table.index[0], names)
    text += f".{remark} Predicting well does not make a model causally right."
    if any(fit.engine == "quadratic" for fit in comparison.fits.values()):
        text += " The scores come from the full posteriors, since the approximation is too rough for them."
    if units:
        text += (
            " A known unit's own rows already show its level, so this score says little about a predictor "
            "that differs only between units: read its interval instead."
        )
    if table["unreliable_rows"].any():
        text += (
            f" Where Pareto k is above {MAX_PARETO_K}, a row is so influential that the model's score "
            "is unreliable."
        )
    if next(iter(comparison.fits.values())).n > MAX_ROWS and not times:
        text += (
            f" With this many rows, Pareto k was checked on {MAX_ROWS}: the most unusual and a random sample."
        )
    return text


def models_figure(comparison: Comparison, interval: Interval, names: Names = PLAIN_NAMES) -> Plot:
    """The same coefficients under several models."""
    titles, fits = model_names(comparison, names), comparison.fits
    models = {titles[str(formula)]: named_effects(fit, names) for formula, fit in fits.items()}
    title = "Standardised coefficient" if next(iter(fits.values())).outcome.standardised else "Coefficient"
    rows = list(dict.fromkeys(name for effects in models.values() for name in effects))
    holders = {name: [model for model, effects in models.items() if name in effects] for name in rows}
    traces = []
    for style, (model, effects) in enumerate(models.items()):
        if effects:
            shifts = [
                0.7 * ((holders[name].index(model) + 0.5) / len(holders[name]) - 0.5) for name in effects
            ]
            places = np.add([rows.index(name) for name in effects], shifts)
            traces.append(interval_trace(effects, places, interval, model, style))
    layout = row_layout(rows, 16 + 14 * max(map(len, holders.values()), default=1))
    layout["height"] += 12 * len(models)
    return figure(traces, xaxis=axis(f"{title}: median and {interval}"), shapes=[zero_line()], **layout)
