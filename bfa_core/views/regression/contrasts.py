"""Group means and contrasts in words and tables."""

from collections.abc import Mapping, Sequence

from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.contrasts import Contrast
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.variables import Setting
from bfa_core.views.changes import Change, Factor
from bfa_core.views.numbers import Estimate, plain, probability
from bfa_core.views.regression.quantities import capitalised, quantity
from bfa_core.views.regression.units import size_of
from bfa_core.wording import listed
from bfa_core.work.names import PLAIN_NAMES, Names

MAX_HELD_NAMED = 3
_ANSWERS = ("yes", "no", "true", "false")


def _side(levels: tuple[str, ...]) -> str:
    return listed(levels, "or")


def sides_in_words(name: str, first: Sequence[str], second: Sequence[str], names: Names) -> tuple[str, str]:
    """The second side repeats the category's name unless its levels are words that stand by themselves."""
    one, other = (f"{names(name)} = {_side(tuple(side))}" for side in (first, second))
    are_words = all(sum(map(str.isalpha, level)) > 1 and level.casefold() not in _ANSWERS for level in second)
    return one, _side(tuple(second)) if are_words else other


def averaged_clause(
    fit: RegressionFit,
    term: Sequence[str],
    others: Sequence[str],
    settings: Mapping[str, Setting],
    names: Names = PLAIN_NAMES,
) -> str:
    """Where these predictors stand in a statement about a term, such as "averaged equally over dose"."""
    of_categories, clauses = set(term) <= set(fit.categories), dict[str, list[str]]()
    restricted = fit.averaged_over(*term) if of_categories else {}
    for other in others:
        at, shown = settings.get(other), names(other)
        if isinstance(at, str):
            lead, text = "for", f"{shown} = {at}"
        elif isinstance(at, Mapping):
            lead, text = "averaged by size over", shown
        elif at is not None:
            lead, text = "with", f"{shown} at {names.value(other, at, plain(at, 6))}"
        elif other in fit.numerics and not (of_categories and fit.family.link.scale):
            mean = fit.numerics[other].mean
            lead, text = "with", f"{shown} at its mean of {names.value(other, mean, plain(mean, 4))}"
        else:
            lead = "averaged over" if fit.family.link.scale else "averaged equally over"
            text = f"{shown} (only {listed(restricted[other])})" if other in restricted else shown
        clauses.setdefault(lead, []).append(text)
    return ", ".join(f"{lead} {listed(texts)}" for lead, texts in clauses.items())


def with_condition(
    fit: RegressionFit, name: str, settings: Mapping[str, Setting] | None, text: str, names: Names
) -> str:
    """A statement about one predictor, after where the others stand.

    Under an interaction it holds only for some values of its partners. With no `settings`, `text` says so.
    """
    partners = fit.partners(name)
    nested = {one.name for pair in fit.nested for one in pair[:2] if name in (pair[0].name, pair[1].name)}
    rest = [other for other in fit.predictors if other not in (name, *partners, *nested)]
    held = names.listed(rest) if len(rest) <= MAX_HELD_NAMED else f"{len(rest)} other predictors"
    where = "" if settings is None else averaged_clause(fit, [name], partners, settings, names)
    return capitalised(", ".join(filter(None, [where, held and f"with {held} held fixed", text])))


def difference_of(contrast: Contrast, interval: Interval, names: Names) -> Change:
    return Change.of(contrast.difference, interval, names.change(contrast.fit.outcome))


def comparison_clause(contrast: Contrast, interval: Interval, names: Names) -> str:
    """Such as "mean y for g = a was 1.4 lower than for g = b (...): 9.3 against 10.7"."""
    fit, change = contrast.fit, difference_of(contrast, interval, names)
    first, second = sides_in_words(contrast.category, contrast.first, contrast.second, names)
    text = f"{quantity(fit, names)} for {first} was {change.hedged} than for {second} {change.bracket}"
    return f"{text}: {change.pair(*contrast.means, names.unit(fit.outcome))}" if contrast.means else text


def contrast_sentence(contrast: Contrast, interval: Interval, names: Names = PLAIN_NAMES) -> str:
    certainty = difference_of(contrast, interval, names).certainty
    text = f"{comparison_clause(contrast, interval, names)}. {certainty}."
    return with_condition(contrast.fit, contrast.category, contrast.settings, text, names)


def extrapolation_notice(contrasts: Sequence[Contrast], names: Names) -> str:
    beyond = {name: one.settings[name] for one in contrasts for name in one.extrapolated}
    held = listed(f"{names(name)} = {names.value(name, at, plain(at, 6))}" for name, at in beyond.items())
    return held and f"This is an extrapolation: {held} lies beyond the data of a group that is compared."


def ratio_clause(contrast: Contrast, interval: Interval) -> str:
    lead = "For cases alike in the rest, the" if len(contrast.fit.predictors) > 1 else "The"
    ratio = Factor.of(contrast.log_ratio, interval)
    return f"{lead} {contrast.fit.family.link.ratio_name} is {ratio.value} ({ratio.span})"


def spread_sentence(contrast: Contrast, interval: Interval, names: Names) -> str:
    fit = contrast.fit
    if fit.category(contrast.category) not in fit.spread_by or not fit.family.spread:
        return ""
    change = Change.of(contrast.spread_difference, interval, names.change(fit.outcome))
    first, second = sides_in_words(contrast.category, contrast.first, contrast.second, names)
    return (
        f"The {fit.family.spread} of individuals for {first} was {change.hedged} than for {second} "
        f"{change.bracket}."
    )


def _size_sentence(contrast: Contrast, interval: Interval, margin: float | None, names: Names) -> str:
    fit, (first, second) = contrast.fit, contrast.sizes
    rows = size_of(fit, names) + (" rows" if fit.family.size and not fit.clusters else "")
    if first + second < fit.n:
        rows += f", with {first:,} and {second:,} on the two sides"
    if fit.family.spread:
        size = Change.of(contrast.standardised, interval, min_decimals=2)
        text = f"In {fit.family.spread}s within groups, it was {size.with_span}; {rows}."
    else:
        text = f"{ratio_clause(contrast, interval)}; {rows}."
    if margin:
        share, within = probability(contrast.share_within(margin)), f"±{plain(margin)}"
        text += (
            f" The probability that the difference is within {names.change(fit.outcome)(within)} is {share}."
        )
    return text


def headline(
    contrasts: Sequence[Contrast],
    asked: int,
    interval: Interval,
    margin: float | None,
    names: Names = PLAIN_NAMES,
) -> str:
    """The contrast or, of several, the clearest."""
    clearest = max(contrasts, key=lambda one: abs(one.difference.mean()) / one.difference.std())
    lead = ""
    if asked > 1:
        clear = sum(Estimate.of(one.difference, interval).excludes_zero for one in contrasts)
        lead = f"Of {asked} comparisons, {clear or 'none'} showed a clear difference"
        if len(contrasts) < asked:
            lead += f", and the data cannot speak to {asked - len(contrasts)}"
        if by_chance := round(len(contrasts) * (1 - interval.prob)):
            lead += f" (about {by_chance} would by chance alone)"
        lead += ". The clearest: "
    size = _size_sentence(clearest, interval, margin, names)
    return f"{lead}{contrast_sentence(clearest, interval, names)} {size}"


def averaging_sentence(
    fit: RegressionFit, name: str, settings: Mapping[str, Setting], names: Names = PLAIN_NAMES
) -> str:
    """What makes these means marginal. Empty where the category is the only predictor."""
    restricted = fit.averaged_over(name)
    if fit.family.link.scale:
        rest = [
            other
            for other in fit.predictors
            if other != name and isinstance(settings.get(other, {}), Mapping)
        ]
        return f"These are averages over the observed values of {names.listed(rest)}." if rest else ""
    places = {n: settings.get(n, one.mean) for n, one in fit.numerics.items()}
    held = [f"{names(n)} at {names.value(n, at, plain(at, 4))}" for n, at in places.items()]
    held += [f"{names(n)} at {settings[n]}" for n in fit.categories if isinstance(settings.get(n), str)]
    nested = {one.name for pair in fit.nested for one in pair[:2]}
    free = [other for other in fit.categories if other not in (name, *settings, *nested)]
    averaged = [
        f"{names(other)} (only {listed(list(restricted[other]))}, where every {names(name)} occurs)"
        if other in restricted
        else names(other)
        for other in free
        if other in fit.partners(name)
    ]
    parts = [f"averaged equally over the levels of {listed(averaged)}"] if averaged else []
    if alike := [other for other in free if other not in fit.partners(name)]:
        parts.append(
            f"with the differences taken to be the same at every level of {names.listed(alike)} (so larger"
            f"{' and quieter' if fit.spread_by else ''} groups count for more)"
        )
    if by_size := [other for other in fit.categories if isinstance(settings.get(other), Mapping)]:
        parts.append(f"averaged over the levels of {names.listed(by_size)} by their number of rows")
    parts += [f"with {listed(held)}"] if held else []
    return f"These are adjusted {fit.family.quantities}: {', '.join(parts)}." if parts else ""


def level_notices(fit: RegressionFit, name: str, known: Sequence[str], names: Names) -> list[str]:
    category, notices = fit.category(name), []
    if fit.family.spread and (single := [level for level in category.shown if category.counts[level] == 1]):
        notices.append(
            f"Only one row has {names(name)} = {listed(single, 'or')}. Such a {fit.family.quantity} is very "
            "uncertain, and its spread is borrowed from the other groups."
        )
    if unknown := [level for level in category.shown if level not in known]:
        notices.append(
            f"No {fit.family.quantity} is given for {listed(unknown)}: the data cannot separate it from the "
            "other predictors, because some combinations of levels never occur."
        )
    return notices
