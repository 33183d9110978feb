"""A prediction for values that the visitor types."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.columns import level_name
from bfa_core.models.variables import Numeric, Setting
from bfa_core.views.numbers import Estimate, plain
from bfa_core.views.parts import Control, Line, Parts, words
from bfa_core.views.regression.multiple import MultipleRegression
from bfa_core.views.regression.quantities import capitalised, quantity
from bfa_core.views.values import equals, span_of
from bfa_core.views.view import Context, view
from bfa_core.wording import listed
from bfa_core.work.names import PLAIN_NAMES, Names
from bfa_core.work.setting import Column, Level, Number, declare

AT = declare("regression.at", Number, per=Column, sticky=True)
LEVEL = declare("regression.level", Level, per=Column, sticky=True)
UNIT = declare("regression.unit", Level | None, per=Column)
SIZE = declare("regression.size", Number, per=Column, sticky=True, limits=(1e-9, 1e12))
MAX_UNITS_LISTED = 5000


def _was_opened(subject: MultipleRegression, context: Context) -> bool:
    return bool(context.settings.each(AT) or context.settings.each(LEVEL))


@view("Predict", MultipleRegression, place=60, in_report=_was_opened)
def prediction(subject: MultipleRegression, context: Context) -> Parts:
    fit, names, controls = subject.fit, context.names, {}
    for name, column in fit.predictors.items():
        if isinstance(column, Numeric):
            usual = column.rounded(column.mean)
            controls[name] = context.number(
                AT.of(name), usual, label=names.axis(name), step=column.round_step, width=200
            )
        else:
            controls[name] = context.one(LEVEL.of(name), column.shown, label=names(name), width=200)
    for name in fit.varies_by:
        known = [None, *fit.units(name).labels[:MAX_UNITS_LISTED]]
        controls[name] = context.one(UNIT.of(name), known, label=names(name), nothing="a new one", width=200)
    size = _size_control(fit, context)
    yield Line([*controls.values(), *filter(None, [size])])
    values = {name: control.value for name, control in controls.items() if control.value is not None}
    if context.for_report:
        yield words("plain", f"For {listed(equals(name, value, names) for name, value in values.items())}:")
    yield words(
        "answer", prediction_sentence(fit, values, context.interval, names, size.value if size else 1)
    )
    yield words("warning", extrapolation_warning(fit, values, names))


def _size_control(fit: RegressionFit, context: Context) -> Control | None:
    """The new case's trials or exposure."""
    if not (size := fit.outcome.size):
        return None
    setting, usual = SIZE.of(size.name), plain(float(np.median(size.values))).value
    if fit.family.is_probability:
        setting, usual = replace(setting, limits=(1, setting.limits[1])), round(usual)
    label = f"{context.names.axis(size.name)}, as {fit.family.size}"
    return context.number(setting, usual, label=label, step=1.0, width=200)


def _events_sentence(
    fit: RegressionFit, settings: Mapping[str, Setting], size: float, interval: Interval, names: Names
) -> str:
    """What a probability or a rate comes to, in so many trials or so much exposure."""
    assert fit.outcome.size
    size = round(size) if fit.family.is_probability else size
    expected = Estimate.of(size * fit.mean_at(settings)[:, 0], interval)
    low, high = interval.of(size * fit.individuals_at(settings, size=size)[:, 0])
    return (
        f"With {equals(fit.outcome.size.name, size, names)}, the expected {names(fit.outcome.column.name)} "
        f"is {expected.with_span}, and a single new case would have from {low:,.0f} to {high:,.0f}, with "
        f"probability at least {interval.percent}."
    )


def prediction_sentence(
    fit: RegressionFit,
    settings: Mapping[str, Setting],
    interval: Interval,
    names: Names = PLAIN_NAMES,
    size: float = 1,
) -> str:
    mean = Estimate.of(fit.mean_at(settings)[:, 0], interval)
    known = [
        f"{names(one.name)} {level_name(settings[one.name])}" for one in fit.varying if one.name in settings
    ]
    new = [one.name for one in fit.varying if one.name not in settings]
    where = f" for {listed(known)}" if known else ""
    where += f", averaged over units of {names.listed(new)}," if new else ""
    if levels := fit.outcome.levels:
        chances = zip(levels.names, fit.chances_at(settings)[..., 0], strict=True)
        told = [f"{Estimate.of(draws, interval, 2).with_span} for {name}" for name, draws in chances]
        lead = f"The probabilities of {names(fit.outcome.column.name)}{where} are, each with its {interval}"
        return f"{lead}: {listed(told, most=len(told))}."
    if fit.family.is_probability or fit.outcome.size:
        text = f"{capitalised(quantity(fit, names))}{where} is {mean.with_interval(interval)}."
        return (
            f"{text} {_events_sentence(fit, settings, size, interval, names)}" if fit.outcome.size else text
        )
    case = f"case from a new {names.listed(new)}" if new else "case"
    unit = names.unit(fit.outcome)
    one = Estimate.of(fit.individuals_at(settings)[:, 0], interval)
    one = replace(one, decimals=0) if fit.family.is_discrete else one
    subject = (
        capitalised(quantity(fit, names))
        if fit.family.has_heavy_tails
        else f"The expected {names.outcome(fit.outcome)}"
    )
    return (
        f"{subject}{where} is {mean.with_interval(interval, unit=unit)}. A single new {case} "
        f"would lie from {one.span_in(unit)}, with probability {interval.percent}."
    )


def extrapolation_warning(
    fit: RegressionFit, settings: Mapping[str, Setting], names: Names = PLAIN_NAMES
) -> str | None:
    outside = [
        f"{names(name)} ({span_of(name, *one.range, names)})"
        for name, one in fit.numerics.items()
        if not one.range[0] <= settings[name] <= one.range[1]
    ]
    if outside:
        cause = f"it lies outside the observed range of {listed(outside)}"
    elif not fit.knows_point(settings):
        cause = "no row has such a combination of values, so part of it comes from the prior"
    elif fit.is_further_out_than_any_row(settings):
        cause = "each value occurs, but their combination is further out than any row's"
    else:
        return None
    return f"This is extrapolation: {cause}. The model may not hold there."
