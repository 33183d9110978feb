"""Group means and contrasts in words and tables."""

from collections.abc import Mapping, Sequence

from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.contrasts import Contrast
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.variables import Setting
from bfa_core.views.numbers import Estimate, plain, probability
from bfa_core.views.regression.quantities import capitalised, classical_sentence, quantity, ratio_text
from bfa_core.views.regression.units import no_classical_test, size_of
from bfa_core.wording import listed


def _side(levels: tuple[str, ...]) -> str:
    return listed(levels, "or")


def averaged_clause(
    fit: RegressionFit, term: Sequence[str], others: Sequence[str], settings: Mapping[str, Setting]
) -> str:
    """Where these predictors stand in a statement about a term, such as "averaged equally over dose"."""
    of_categories, clauses = set(term) <= set(fit.categories), dict[str, list[str]]()
    restricted = fit.averaged_over(*term) if of_categories else {}
    for other in others:
        at = settings.get(other)
        if isinstance(at, str):
            lead, text = "for", f"{other} = {at}"
        elif isinstance(at, Mapping):
            lead, text = "averaged by size over", str(other)
        elif at is not None:
            lead, text = "with", f"{other} at {plain(at, 6)}"
        elif other in fit.numerics and not (of_categories and fit.family.link.scale):
            lead, text = "with", f"{other} at its mean of {plain(fit.numerics[other].mean, 4)}"
        else:
            lead = "averaged over" if fit.family.link.scale else "averaged equally over"
            text = f"{other} (only {listed(restricted[other])})" if other in restricted else str(other)
        clauses.setdefault(lead, []).append(text)
    return ", ".join(f"{lead} {listed(texts)}" for lead, texts in clauses.items())


def with_condition(fit: RegressionFit, name: str, settings: Mapping[str, Setting], text: str) -> str:
    """Under an interaction, a statement about one predictor holds only for some values of the others."""
    condition = averaged_clause(fit, [name], fit.partners(name), settings)
    return capitalised(f"{condition}, {text}" if condition else text)


def contrast_sentence(contrast: Contrast, interval: Interval) -> str:
    estimate = Estimate.of(contrast.difference, interval)
    text = (
        f"{quantity(contrast.fit)} where {contrast.category} is {_side(contrast.first)}, minus where it is "
        f"{_side(contrast.second)}, is {estimate.with_interval(interval)}. The probability that it is "
        f"{estimate.sign} is {probability(estimate.direction)}."
    )
    return with_condition(contrast.fit, contrast.category, contrast.settings, text)


def extrapolation_notice(contrasts: Sequence[Contrast]) -> str:
    beyond = {name: one.settings[name] for one in contrasts for name in one.extrapolated}
    held = listed(f"{name} = {plain(at, 6)}" for name, at in beyond.items())
    return held and f"This is an extrapolation: {held} lies beyond the data of a group that is compared."


def ratio_clause(contrast: Contrast, interval: Interval) -> str:
    lead = "For cases alike in the rest, the" if len(contrast.fit.predictors) > 1 else "The"
    return f"{lead} {contrast.fit.family.link.ratio_name} is {ratio_text(contrast.log_ratio, interval)}"


def spread_sentence(contrast: Contrast, interval: Interval) -> str:
    if contrast.fit.category(contrast.category) not in contrast.fit.spread_by:
        return ""
    return (
        "The difference in spread is "
        f"{Estimate.of(contrast.spread_difference, interval).with_interval(interval)}."
    )


def side_notes(contrasts: Sequence[Contrast], interval: Interval) -> str:
    """For a single contrast: the difference in spread, and the classical test."""
    if len(contrasts) != 1:
        return ""
    fit = contrasts[0].fit
    test = (
        no_classical_test(fit)
        if not fit.rows_are_independent
        else classical_sentence(contrasts[0].classical(), len(fit.predictors) > 1)
    )
    return f"{spread_sentence(contrasts[0], interval)} {test}".strip()


def _size_sentence(contrast: Contrast, interval: Interval, margin: float | None) -> str:
    first, second = contrast.sizes
    rows = size_of(contrast.fit) + (" rows" if contrast.fit.family.size and not contrast.fit.clusters else "")
    if first + second < contrast.fit.n:
        rows += f", with {first:,} and {second:,} on the two sides"
    if contrast.fit.family.spread:
        size = Estimate.of(contrast.standardised, interval, min_decimals=2)
        text = (
            f"In {contrast.fit.family.spread}s within groups the difference is "
            f"{size.with_interval(interval)}; {rows}."
        )
    else:
        text = f"{ratio_clause(contrast, interval)}; {rows}."
    if margin:
        share = probability(contrast.share_within(margin))
        text += f" The probability that the difference is within ±{plain(margin)} is {share}."
    return text


def headline(contrasts: Sequence[Contrast], asked: int, interval: Interval, margin: float | None) -> str:
    """The contrast or, of several, the clearest."""
    clearest = max(contrasts, key=lambda one: abs(one.difference.mean()) / one.difference.std())
    lead = ""
    if asked > 1:
        clear = sum(Estimate.of(one.difference, interval).excludes_zero for one in contrasts)
        lead = f"Of {asked} contrasts, {clear} exclude zero from their interval"
        if len(contrasts) < asked:
            lead += f", and the data cannot speak to {asked - len(contrasts)}"
        if by_chance := round(len(contrasts) * (1 - interval.prob)):
            lead += f" (about {by_chance} would by chance alone)"
        lead += ". The clearest: "
    return f"{lead}{contrast_sentence(clearest, interval)} {_size_sentence(clearest, interval, margin)}"


def averaging_sentence(fit: RegressionFit, name: str, settings: Mapping[str, Setting]) -> str:
    """What makes these means marginal. Empty where the category is the only predictor."""
    restricted = fit.averaged_over(name)
    if fit.family.link.scale:
        rest = [
            other
            for other in fit.predictors
            if other != name and isinstance(settings.get(other, {}), Mapping)
        ]
        return f"These are averages over the observed values of {listed(rest)}." if rest else ""
    held = [f"{n} at {plain(settings.get(n, one.mean), 4)}" for n, one in fit.numerics.items()]
    held += [f"{n} at {settings[n]}" for n in fit.categories if isinstance(settings.get(n), str)]
    nested = {one.name for pair in fit.nested for one in pair[:2]}
    free = [other for other in fit.categories if other not in (name, *settings, *nested)]
    averaged = [
        f"{other} (only {listed(list(restricted[other]))}, where every {name} occurs)"
        if other in restricted
        else other
        for other in free
        if other in fit.partners(name)
    ]
    parts = [f"averaged equally over the levels of {listed(averaged)}"] if averaged else []
    if alike := [other for other in free if other not in fit.partners(name)]:
        parts.append(
            f"with the differences taken to be the same at every level of {listed(alike)} (so larger"
            f"{' and quieter' if fit.spread_by else ''} groups count for more)"
        )
    if by_size := [other for other in fit.categories if isinstance(settings.get(other), Mapping)]:
        parts.append(f"averaged over the levels of {listed(by_size)} by their number of rows")
    parts += [f"with {listed(held)}"] if held else []
    return f"These are marginal {fit.family.quantities}: {', '.join(parts)}." if parts else ""


def level_notices(fit: RegressionFit, name: str, known: Sequence[str]) -> list[str]:
    category, notices = fit.category(name), []
    if fit.family.spread and (single := [level for level in category.shown if category.counts[level] == 1]):
        notices.append(
            f"Only one row has {name} = {listed(single, 'or')}. Such a {fit.family.quantity} is very "
            "uncertain, and its spread is borrowed from the other groups."
        )
    if unknown := [level for level in category.shown if level not in known]:
        notices.append(
            f"No {fit.family.quantity} is given for {listed(unknown)}: the data cannot separate it from the "
            "other predictors, because some combinations of levels never occur."
        )
    return notices
