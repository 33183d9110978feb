"""Many predictors at a glance: a sentence that sorts them, and a forest plot on one scale."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import prod
from typing import Any

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.effects import Effect, Step
from bfa_core.fits.regression.factorial import Factorial
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.plots.intervals import forest_figure
from bfa_core.plots.theme import Plot
from bfa_core.views.numbers import plain
from bfa_core.views.regression.quantities import capitalised, changed, quantity, was
from bfa_core.wording import listed, quoted
from bfa_core.work.names import Names

MAX_ROWS_OF_A_TERM = 15  # more would bury the other predictors
MAX_NAMED = 5
_DRAWN = ("level", "slope", "average slope", "change", "interaction")


def summary_sentence(
    fit: RegressionFit, effects: Sequence[Effect], interval: Interval, names: Names
) -> tuple[str, str | None]:
    """Which way the outcome goes with each predictor. The plot and the table give the sizes.

    An interaction has no one direction, so with it comes a predictor whose own sentence has to be told.
    """
    design = Factorial(fit)
    crossed = [term for term in fit.formula.interactions if _is_clear(design, term, interval)]
    found: dict[str, list[str]] = {}
    for name in fit.predictors:
        is_crossed = any(name in term for term in crossed)
        if not is_crossed or name in fit.categories:
            own = [one for one in effects if one.names == (name,) and one.kind in _DRAWN and not one.part]
            verdict, words = _verdict(design, name, own, interval, names)
            found.setdefault(f"mostly {verdict}" if is_crossed else verdict, []).append(words)
    found["jointly"] = [f"of {' with '.join(map(names, term))}" for term in crossed]

    def told(leads: Mapping[str, str], joint: str) -> list[str]:
        return [
            f"{lead} {listed(found[key], joint, MAX_NAMED)}" for key, lead in leads.items() if found.get(key)
        ]

    subject = names(fit.outcome.column.name) if _is_unordered(fit) else changed(fit, names)
    verb = was(fit)
    leads = {"higher": f"{verb} higher", "lower": f"{verb} lower", "differs": "differed by"}
    clear = told(leads | {"curve": "followed a curve in", "jointly": "showed an interaction"}, "and")
    unclear = told({"unclear": "showed no clear link with"}, "or")
    clauses = clear + unclear
    text = "; ".join([*clauses[:-1], f"and {clauses[-1]}"]) if len(clauses) > 2 else ", and ".join(clauses)
    sentences = [f"With the other predictors held fixed, {subject} {text}."] * bool(text)
    # Otherwise the largest difference of all could go unmentioned, because its size varies.
    if mostly := told({f"mostly {key}": lead for key, lead in leads.items()}, "and"):
        sentences.append(f"Averaged over what interacts, {subject} {', and '.join(mostly)}.")
    others = {"unknown": "The data cannot separate from the rest:", "many": "The table has the levels of"}
    sentences += [
        f"{one}: a level differs from the reference, but judged together the levels show no clear link."
        for one in told({"mixed": "The evidence is mixed for"}, "and")
    ]
    sentences += [f"{one}." for one in told(others, "and")]
    sentences += [
        f"For {names(one.of.column.name)}, that is within one {names(one.unit.name)}."
        for one in fit.unit_means
    ]
    slopes = (name for term in crossed for name in term if name in fit.numerics)
    return " ".join(dict.fromkeys(sentences)), next(slopes, None)


def _is_unordered(fit: RegressionFit) -> bool:
    return bool(fit.outcome.levels and fit.outcome.event)


def _is_clear(design: Factorial, term: tuple[str, ...], interval: Interval) -> bool:
    return (design.level_at_zero(term) or 0) > interval.prob


def _verdict(
    design: Factorial, name: str, own: Sequence[Effect], interval: Interval, names: Names
) -> tuple[str, str]:
    fit, shown = design.fit, names(name)
    levels = fit.groups[name].shown if name in fit.groups else ()
    if name in fit.clear_curves:
        return "curve", shown
    if len(levels) > 2 * MAX_ROWS_OF_A_TERM:
        return "many", shown
    if len(levels) > 2 or _is_unordered(fit):
        # All the levels are judged together, as one of many would stand out by chance.
        if (level := design.level_at_zero((name,))) is None:
            return "unknown", shown
        if level > interval.prob:
            return "differs", shown
        # The plot and the table must not seem to contradict the sentence.
        ends = (interval.of(one.draws) for one in own if one.draws is not None)
        return "mixed" if any(low > 0 or high < 0 for low, high in ends) else "unclear", shown
    if len(own) == 1 and not own[0].held:
        draws, end = own[0].draws, own[0].steps[0].end if levels else None
    else:  # a row holds for one level of what it interacts with, but this is about their average
        draws, end = fit.slope(name) if fit.knows_slope(name) else None, levels[1] if levels else None
    if draws is None:
        return "unknown", shown
    low, high = interval.of(draws)
    if low <= 0 <= high:
        return "unclear", shown
    return "higher" if low > 0 else "lower", f"with higher {shown}" if end is None else f"for {shown} = {end}"


def forest(
    fit: RegressionFit, effects: Sequence[Effect], interval: Interval, names: Names
) -> tuple[Plot, str] | None:
    """With a caption that states its scale. None if no effect can be drawn."""
    is_unordered = _is_unordered(fit)
    rows = [
        one
        for one in effects
        if one.kind in _DRAWN and one.draws is not None and (is_unordered or not one.part)
    ]
    counts = Counter((one.names, one.part) for one in rows)
    crowded = dict.fromkeys(term for (term, _), count in counts.items() if count > MAX_ROWS_OF_A_TERM)
    if not (rows := [one for one in rows if one.names not in crowded]):
        return None
    series: dict[str, dict[str, Floats]] = {}
    for one in rows:
        scale = prod(fit.numerics[step.name].sd / step.rise for step in one.steps if step.rise)
        series.setdefault(one.part, {})[_label(fit, one, names)] = np.multiply(one.draws, scale)  # type: ignore[arg-type]
    link = fit.family.link
    if is_unordered:
        outcome = fit.outcome.column.name
        base = next(one for one in fit.outcome.levels.names if one not in series)  # type: ignore[union-attr]
        title = f"Odds ratio of each {names(outcome)} against {quoted(base)} (log scale)"
    elif link.ratio:
        title = f"{capitalised(link.ratio_name)} for {names.outcome(fit.outcome)} (log scale)"
    else:
        title = names.change(fit.outcome).titled(f"Difference in {quantity(fit, names).removeprefix('the ')}")
    return forest_figure(series, interval, title, as_ratios=bool(link.ratio)), _caption(
        fit, rows, crowded, names
    )


def _label(fit: RegressionFit, effect: Effect, names: Names) -> str:
    def value(name: str, one: Any) -> str:
        return one if isinstance(one, str) else names.value(name, one, plain(one, 6))

    def told(step: Step) -> str:
        name, start, end = step.name, step.start, step.end
        if step.rise:
            return f"{names(name)}, per SD ({names.change(name)(plain(fit.numerics[name].sd, 2))})"
        if effect.kind == "change":
            return f"{names(name)}, from {value(name, start)} to {value(name, end)}"
        return f"{names(name)}: {value(name, end)} vs {value(name, start)}"

    held = listed(f"{names(name)} = {at}" for name, at in effect.held if isinstance(at, str))
    return " × ".join(map(told, effect.steps)) + (f" ({held})" if held else "")


def _caption(
    fit: RegressionFit, rows: Sequence[Effect], crowded: Mapping[tuple[str, ...], None], names: Names
) -> str:
    steps = [step for one in rows for step in one.steps]
    sentences = []
    if any(step.rise for step in steps):
        sentences.append("To be comparable, slopes are per SD of their predictor.")
    if any(one.kind == "change" for one in rows):
        sentences.append("A curve has a row for each rise or fall.")
    if any(step.name in fit.categories for step in steps):
        sentences.append("Levels are set against their reference.")
    sentences.append(f"A bar that crosses {int(bool(fit.family.link.ratio))} leaves the direction in doubt.")
    if crowded:
        sentences.append(f"Too many levels to draw: {listed(map(names.term, crowded))}.")
    return " ".join(sentences)
