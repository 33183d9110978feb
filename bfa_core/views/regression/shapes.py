"""A model's curves, interactions and uneven spread, in words."""

from itertools import pairwise

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.terms.departures import Bend, Product, Square
from bfa_core.views.numbers import Estimate, plain
from bfa_core.views.regression.quantities import ratio_text
from bfa_core.wording import listed

CLEARLY = 0.975


def shape_allowances(fit: RegressionFit) -> list[str]:
    """A few words each."""
    parts = [f"a curve in {term.key[0]}" for term in fit.terms if isinstance(term, Bend | Square)]
    parts += [f"{one.column.name} moving with {listed(s.name for s in one.sources)}" for one in fit.derived]
    parts += [
        f"an interaction of {listed(term.key)}"
        for term in fit.terms
        if isinstance(term, Product) and term.is_clear
    ]
    return parts + [f"a spread that changes with {listed(fit.spread_follows)}"] * bool(fit.spread_follows)


def curve_sentence(fit: RegressionFit, name: str, interval: Interval) -> str:
    places, y, ratio = fit.turning_points(name), fit.outcome.name, fit.family.link.ratio
    changes = [fit.change(name, low, high) for low, high in pairwise(places)]
    told = [
        f"from {plain(low, 6)} to {plain(high, 6)}"
        + (f" in {name}" if low == places[0] else "")
        + (f" multiplies {f'the {ratio} of {y}' if low == places[0] else 'that'} by " if ratio else "")
        + ("" if ratio else f" goes with a change in {y} of " if low == places[0] else " with ")
        + (ratio_text(change, interval) if ratio else Estimate.of(change, interval).with_interval(interval))
        for (low, high), change in zip(pairwise(places), changes, strict=True)
    ]
    over = f", averaged over {listed(fit.partners(name))}" if fit.partners(name) else ""
    jumps = [
        f" It jumps at about {plain(fit.numerics[name].rounded(at), 6)}." for at in _jumps(fit).get(name, ())
    ]
    return f"{_shape(fit, name, places, changes)}{''.join(jumps)} A rise {listed(told)}{over}."


def _jumps(fit: RegressionFit) -> dict[str, list[float]]:
    return {term.key[0]: [term.spline.jump] for term in fit.terms if isinstance(term, Bend) and term.jumps}


def _shape(fit: RegressionFit, name: str, places: list[float], changes: list[Floats]) -> str:
    scale = fit.family.link.scale
    subject = f"As {name} rises, {f'the {scale} of ' if scale else ''}{fit.outcome.name}"
    verbs = ["rises" if np.median(one) > 0 else "falls" for one in changes]
    if len(changes) > 1:
        turns = [
            f"{verb} until about {plain(end, 6)}" for verb, end in zip(verbs, places[1:-1], strict=False)
        ]
        return f"{subject} {', then '.join([*turns, verbs[-1]])}."
    middle = (places[0] + places[1]) / 2
    sign, late = np.sign(np.median(changes[0])), fit.change(name, middle, places[1])
    if (sign * changes[0] > 0).mean() < CLEARLY:
        return f"{subject} follows a curve, with no clear direction overall."
    faster = (sign * (2 * late - changes[0]) > 0).mean()
    if min(faster, 1 - faster) > 1 - CLEARLY:
        return f"{subject} {verbs[0]} along a curve."
    pace = "slowly at first and then faster" if faster > 0.5 else "fast at first and then more slowly"
    return f"{subject} {verbs[0]}, {pace}."


def shape_methods(fit: RegressionFit) -> list[str]:
    """For a methods section."""
    smooth, squared, joined = (
        [term.title.removesuffix("²") for term in fit.terms if isinstance(term, kind)]
        for kind in (Bend, Square, Product)
    )
    sentences = [f"The effect of {listed(squared, most=100)} was quadratic."] * bool(squared)
    if smooth:
        sentences.append(
            f"The effect of {listed(smooth, most=100)} was a penalised natural cubic spline, whose "
            "smoothing was set by restricted maximum likelihood and then held fixed."
        )
    sentences += [
        f"The curve in {name} had a step at {plain(at, 6)}, found from the data."
        for name, (at,) in _jumps(fit).items()
    ]
    if joined:
        sentences.append(
            f"We allowed for {listed(joined, most=100)}, each under a normal prior about as wide as "
            "its estimate."
        )
    if fit.spread_follows:
        sentences.append(
            f"The residual spread was proportional to a smooth function of {listed(fit.spread_follows)}, "
            "which was estimated from the sizes of the residuals and then held fixed."
        )
    return sentences + [one.reason for one in fit.choices if one.subject == "derived"]
