"""Grouped rows in words: how many units, what was taken as independent, and how much the units vary."""

from collections.abc import Iterable

import pandas as pd

from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.covariance import LKJ_SHAPE
from bfa_core.models.distributions import Exponential
from bfa_core.models.variables import Category, Numeric
from bfa_core.views.numbers import Estimate, as_table, plain
from bfa_core.views.regression.quantities import changed, effect_of, was
from bfa_core.views.regression.serial import serial_methods, serial_sentence
from bfa_core.wording import listed, mention, phrase
from bfa_core.work.names import NO_UNIT, PLAIN_NAMES, Names


def size_clause(rows: int, units: Iterable[Category], names: Names = PLAIN_NAMES) -> str:
    """Such as "n = 180 rows from 18 units (Subject)"."""
    counts = [f"{len(one.levels):,} units ({names(one.name)})" for one in units]
    return f"n = {rows:,} rows from {listed(counts)}" if counts else f"n = {rows:,}"


def size_of(fit: RegressionFit, names: Names = PLAIN_NAMES) -> str:
    return size_clause(fit.n, fit.groupings, names)


def allowances(fit: RegressionFit) -> list[str]:
    """What the model allows for, in a few words each."""
    parts = [f"repeated rows per {mention(name)}" for name in fit.clusters]
    parts += [f"errors that are alike in neighbouring rows of {mention(fit.time)}"] if fit.serial else []
    parts += [
        f"an effect of {listed(map(mention, one.slopes))} that differs by {mention(one.name)}"
        for one in fit.varying
        if one.slopes
    ]
    if fit.family.is_discrete and fit.spread_by:
        parts.append(f"a dispersion that differs by {listed(mention(one.name) for one in fit.spread_by)}")
    if (scatter := fit.family.settled.get("dispersion")) and scatter.columns:
        parts.append(f"a scatter that differs by {listed(map(mention, scatter.columns))}")
    added = {"zeros": "extra zeros", "crowding": "many predictors on few cases, by narrower priors"}
    parts += [added[one.subject] for one in fit.choices if one.subject in added]
    parts += [f"another slope of {mention(one.of.column.name)} between units" for one in fit.unit_means]
    return list(map(phrase, parts))


def independence_sentence(fit: RegressionFit, names: Names = PLAIN_NAMES) -> str:
    if unit := fit.measured_once_in:
        return f"Each {names(unit.name)} was counted once, and these were taken as independent."
    if fit.serial:
        return serial_sentence(fit, names)
    if not fit.clusters:
        return "Rows were taken as independent."
    units = names.listed(fit.clusters)
    return f"The units of {units} were taken as independent, and rows only given their units."


def varying_sentences(fit: RegressionFit, names: Names) -> list[str]:
    """For a methods section."""
    sentences = []
    for term in fit.varying:
        slopes = f" and varying slopes for {listed(map(names, term.slopes), most=20)}" if term.slopes else ""
        tied = ", which could be correlated" if term.covariance.pairs else ""
        sentences.append(
            f"The {len(term.unit.levels):,} units of {names(term.name)} had varying intercepts{slopes}{tied}."
        )
    if means := [one.name for one in fit.unit_means]:
        sentences.append(
            f"To separate effects within and between units, the model included the {names.listed(means)}."
        )
    if fit.varying and fit.family.link.scale:
        sentences.append(
            f"Each {fit.family.quantity} is an average over units, and each {fit.family.link.ratio_name} "
            "holds within a unit."
        )
    return [*sentences, independence_sentence(fit, names), *serial_methods(fit, names)]


def prior_rows(fit: RegressionFit) -> list[tuple[str, str, str]]:
    """A name, with its prior on the fitted scale and in own units."""
    rows = []
    for term in fit.varying:
        prior = Exponential(1 / term.covariance.mean_sd)
        fitted, own = 1 / term.scales(in_own_units=False), fit.outcome.scale / term.scales(in_own_units=True)
        rows += [
            (name, str(prior.times(a)), str(prior.times(b)))
            for name, a, b in zip(term.sd_names, fitted, own, strict=True)
        ]
        rows += [(term.cor_key, f"LKJ({LKJ_SHAPE})", f"LKJ({LKJ_SHAPE})")] if term.covariance.pairs else []
    return rows


def _on_link(fit: RegressionFit, names: Names) -> str:
    scale, y = fit.family.link.scale, names.outcome(fit.outcome)
    return f"the {scale} of {y}" if scale else y


def variation_sentence(fit: RegressionFit, name: str, interval: Interval, names: Names = PLAIN_NAMES) -> str:
    units = fit.units(name)
    unit = NO_UNIT if fit.family.link.scale else names.change(fit.outcome)
    sds = {names.terms(str(label)): Estimate.of(draws, interval) for label, draws in units.sds().items()}
    (_, level), *slopes = sds.items()
    share = Estimate.of(100 * units.share, interval)
    left = "that the predictors leave" if fit.predictors else f"in {names.outcome(fit.outcome)}"
    sd = level.with_interval(interval, unit=unit)
    text = f"From one {names(name)} to another, {_on_link(fit, names)} differs with an SD of {sd}"
    if slopes:
        text += ", and " + listed(
            [f"the effect of {label} with an SD of {one.with_span}" for label, one in slopes]
        )
    return f"{text}. That is {share.value}% ({share.span}) of the variation {left}."


def variation_table(fit: RegressionFit, interval: Interval, names: Names = PLAIN_NAMES) -> pd.DataFrame:
    rows = []
    for units in (fit.units(term.name) for term in fit.varying):
        share = Estimate.of(100 * units.share, interval).with_span
        for place, (label, draws) in enumerate(units.sds().items()):
            varies = f"Effect of {names.terms(str(label))}" if place else "Level"
            rows.append(
                [
                    names(units.name),
                    units.count,
                    varies,
                    Estimate.of(draws, interval).with_span,
                    "" if place else share,
                ]
            )
    return as_table(rows, ["Grouping", "Units", "What varies", f"SD ({interval})", "Share of variation, %"])


def between_sentences(fit: RegressionFit, name: str, interval: Interval, names: Names) -> list[str]:
    """Where a predictor's own sentence holds only within units."""
    sentences = []
    for mean in (one for one in fit.unit_means if one.of.column.name == name):
        column = mean.of.column
        step = column.step if isinstance(column, Numeric) else 1
        if isinstance(column, Numeric):
            gap = f"whose mean {names(name)} is higher by {names.change(name)(plain(step))}"
        else:
            gap = f"with {names(name)} = {column.shown[1]} in every row instead of none"
        between = effect_of(fit, step * fit.between_slope(name, mean.unit.name), interval, names)
        sentences.append(
            f"That is within one {names(mean.unit.name)}. Between them, {changed(fit, names)} {was(fit)} "
            f"{between.hedged} for one {gap} {between.bracket}."
        )
    return sentences
