"""A model's curves, interactions and uneven spread, in words."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.terms.departures import Bend, Product, Square
from bfa_core.views.numbers import plain
from bfa_core.views.regression.quantities import changed, effect_of, was
from bfa_core.wording import listed, mention, phrase
from bfa_core.work.names import Names

CLEARLY = 0.975


def shape_allowances(fit: RegressionFit) -> list[str]:
    """A few words each."""
    parts = [f"a curve in {mention(term.key[0])}" for term in fit.terms if isinstance(term, Bend | Square)]
    parts += [
        f"{mention(one.column.name)} moving with {listed(mention(source.name) for source in one.sources)}"
        for one in fit.derived
    ]
    parts += [
        f"an interaction of {listed(map(mention, term.key))}"
        for term in fit.terms
        if isinstance(term, Product) and term.is_clear
    ]
    if fit.spread_follows:
        parts.append(f"a spread that changes with {listed(map(mention, fit.spread_follows))}")
    return list(map(phrase, parts))


def curve_sentence(fit: RegressionFit, name: str, interval: Interval, names: Names) -> str:
    """It starts in lower case, to follow its conditions."""
    places = fit.turning_points(name)
    changes = [fit.change(name, low, high) for low, high in pairwise(places)]

    def at(place: float) -> str:
        return names.value(name, place, plain(place, 6))

    effects = [effect_of(fit, one, interval, names) for one in changes]
    told = [
        f"{effect.hedged} at {at(high)} {effect.than} at {at(low)} {effect.bracket}"
        for (low, high), effect in zip(pairwise(places), effects, strict=True)
    ]
    over = f", averaged over {names.listed(fit.partners(name))}" if fit.partners(name) else ""
    jumps = [
        f" It jumped at about {at(fit.numerics[name].rounded(one))}." for one in _jumps(fit).get(name, ())
    ]
    shape = f"as {names(name)} rose, {changed(fit, names)} {_shape(fit, name, places, changes, at)}."
    return (
        f"{shape}{''.join(jumps)} {'They' if was(fit) == 'were' else 'It'} {was(fit)} {listed(told)}{over}."
    )


def _jumps(fit: RegressionFit) -> dict[str, list[float]]:
    return {term.key[0]: [term.spline.jump] for term in fit.terms if isinstance(term, Bend) and term.jumps}


def _shape(
    fit: RegressionFit, name: str, places: list[float], changes: list[Floats], at: Callable[[float], str]
) -> str:
    verbs = ["rose" if np.median(one) > 0 else "fell" for one in changes]
    if len(changes) > 1:
        turns = [f"{verb} until about {at(end)}" for verb, end in zip(verbs, places[1:-1], strict=False)]
        return ", then ".join([*turns, verbs[-1]])
    middle = (places[0] + places[1]) / 2
    sign, late = np.sign(np.median(changes[0])), fit.change(name, middle, places[1])
    if (sign * changes[0] > 0).mean() < CLEARLY:
        return "followed a curve, with no clear direction overall"
    faster = (sign * (2 * late - changes[0]) > 0).mean()
    if min(faster, 1 - faster) > 1 - CLEARLY:
        return f"{verbs[0]} along a curve"
    pace = "slowly at first and then faster" if faster > 0.5 else "fast at first and then more slowly"
    return f"{verbs[0]}, {pace}{f' (in the {fit.family.link.scale})' * bool(fit.family.link.scale)}"


def shape_methods(fit: RegressionFit, names: Names) -> list[str]:
    """For a methods section."""
    smooth, squared, joined = (
        [names(term.title).removesuffix("²") for term in fit.terms if isinstance(term, kind)]
        for kind in (Bend, Square, Product)
    )
    sentences = [f"The effect of {listed(squared, most=100)} was quadratic."] * bool(squared)
    if smooth:
        sentences.append(
            f"The effect of {listed(smooth, most=100)} was a penalised natural cubic spline, whose "
            "smoothing was set by restricted maximum likelihood and then held fixed."
        )
    sentences += [
        f"The curve in {names(name)} had a step at {names.value(name, at, plain(at, 6))}, found from the "
        "data."
        for name, (at,) in _jumps(fit).items()
    ]
    if joined:
        sentences.append(
            f"We allowed for {listed(joined, most=100)}, each under a normal prior about as wide as "
            "its estimate."
        )
    if fit.spread_follows:
        sentences.append(
            "The residual spread was proportional to a smooth function of "
            f"{names.listed(fit.spread_follows)}, which was estimated from the sizes of the residuals and "
            "then held fixed."
        )
    return sentences + [names(one.reason) for one in fit.choices if one.subject == "derived"]
