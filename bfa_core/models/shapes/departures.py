"""Which bends and interactions a model gets, and how strongly each is smoothed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import batched, combinations
from typing import NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebvander
from scipy.special import ndtr, ndtri

from bfa_core.arrays import Floats
from bfa_core.errors import InputError
from bfa_core.models.forms import AUTO, QUADRATIC, SMOOTH, Focus, Forms
from bfa_core.models.shapes.pilot import Pilot
from bfa_core.models.shapes.screen import Screen
from bfa_core.models.spline import Spline
from bfa_core.models.terms.departures import Bend, Departure, Product, Shrunk, Square, can_bend
from bfa_core.models.variables import Category, Numeric

BY_CHANCE = 0.04  # that a model which is plain in truth gets anything clear
IN_CASE = 2 * ndtr(-1)  # one standard error
ASKED_FOR = 5.0  # the least prior SD, in standard errors, of an interaction that is the question itself
# The signs of a bend are a square, then so many waves over the ranks. The first few are judged together,
# with these shares of the chance. They overlap, so they add up to over 1.
WAVES = 8
SHARES = {1: 0.45, 3: 0.45, 5: 0.35, 9: 0.15}
SKEWED, ENTANGLED = 1.2, 4  # a skewness, and standard errors
WORTH_A_WARP, WORTH_A_JUMP = 2, 10  # in deviance
MAX_CELLS = 1_000_000  # of signs that are judged at once
MIN_CUTS, CUTS_TRIED, GENTLE = 12, 24, 4
LEAST_WEIGHT = 0.1  # a wiggle that the data would move by less than this share is left out
MIN_FREEDOM, ROWS_PER_COEFFICIENT = 5, 3
MAX_FOUND, MAX_BENDING, MAX_INTERACTING, MAX_LEVELS = 20, 60, 15, 6

type Key = tuple[str, ...]  # one name for a bend, two for an interaction


class Suspect(NamedTuple):
    signs: Floats  # columns that would show it
    shares: Mapping[int, float]


def ranks_of(values: Floats) -> Floats:
    """Between 0 and 1. Ties share theirs."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return ((np.cumsum(counts) - counts / 2) / len(values))[places]


def signs_of_bend(column: Numeric, values: Floats) -> Suspect:
    standard, ranks = (values - column.mean) / column.sd, ranks_of(values)
    # Along a skewed column, the likeliest bend is the one that makes it even.
    first = ndtri(ranks) if abs(standard**2 @ standard / len(values)) > SKEWED else standard**2
    signs = np.asarray(chebvander(np.cos(np.pi * ranks), WAVES), float)  # cos(π k rank), for k from 0
    signs[:, 0] = first
    return Suspect(signs, SHARES)


def departures_for(pilot: Pilot, forms: Forms, by_chance: float = BY_CHANCE) -> list[Departure]:
    """Those that were asked for, then the clear ones, then the faint ones that could bias an answer."""
    model, focus = pilot.model, forms.focus
    for name, form in forms.curves:
        if form in (QUADRATIC, SMOOTH) and name in model.predictors and not can_bend(model.predictors[name]):
            raise InputError(f"“{name}” cannot have a curve, which needs numbers with three values or more.")
    terms: list[Departure] = [
        Square.of([one]) for name, one in model.numerics.items() if forms.form_of(name) == QUADRATIC
    ]
    stated: list[Key] = [(name,) for name in model.numerics if forms.form_of(name) == SMOOTH]
    suspects = dict(_suspects(pilot, forms))
    if not (stated or suspects):
        return terms
    screen = pilot.screen(terms)
    if stated and screen.freedom <= len(stated):
        raise InputError(f"There are too few rows for a smooth curve in “{stated[0][0]}”. Make it straight.")

    def add(key: Key, least: float, is_clear: bool = True) -> Screen:
        suspects.pop(key, None)
        term = replace(_term_for(pilot, screen, key), strength=least, is_clear=is_clear)
        terms.append(_smoothed(term, pilot, screen))
        return pilot.screen(terms) if suspects or key in stated[:-1] else screen

    def has_room(taken: int = 0) -> bool:
        spare = screen.freedom - taken - max(MIN_FREEDOM, len(pilot.rows) / 2)
        return bool(suspects) and spare > 0 and len(terms) < MAX_FOUND

    for key in stated:
        screen = add(key, least=0.1)
    level, carried = by_chance * forms.share_of_chance / max(len(suspects), 1), dict(focus.carried)
    asked = [key for key in suspects if set(key) & set(focus.moved) and set(key) & set(focus.by)]
    carried |= dict.fromkeys(asked, ASKED_FOR)
    usual: dict[Key, Floats] = {}
    while has_room():
        usual = _usual_chances(screen, suspects)
        chances = {
            key: _chance(screen.additions_in_turn(one.signs).joint_chances, one.shares)
            for key, one in suspects.items()
            if _chance(usual[key], one.shares) < level
        }
        if chances and chances[clearest := min(chances, key=chances.__getitem__)] < level:
            screen = add(clearest, carried.get(clearest, 1.0))
        elif needed := [key for key in carried if key in suspects]:
            screen = add(needed[0], carried[needed[0]], is_clear=needed[0] not in asked)
        else:
            break
    if len(terms) > 1 or (terms and model.family.link.scale):
        terms = _resmoothed(pilot, terms, carried)
    faint = {key: chance for key in suspects if has_room() and (chance := min(usual[key][[0, -1]])) < IN_CASE}
    taken = 0
    for key in sorted(faint, key=faint.__getitem__):
        if has_room(taken) and _could_bias(pilot, screen, key, suspects[key], focus):
            term = replace(_term_for(pilot, screen, key), strength=1.0, is_clear=False)
            terms.append(_smoothed(term, pilot, screen))
            taken += terms[-1].size
    return terms


def _usual_chances(screen: Screen, suspects: Mapping[Key, Suspect]) -> dict[Key, Floats]:
    chances: dict[Key, Floats] = {}
    for size in {one.signs.shape[1] for one in suspects.values()}:
        alike = [key for key, one in suspects.items() if one.signs.shape[1] == size]
        for some in batched(alike, max(MAX_CELLS // (size * len(screen.residuals)), 1)):
            chances.update(
                zip(
                    some,
                    screen.usual_joint_chances(np.array([suspects[key].signs.T for key in some])),
                    strict=True,
                )
            )
    return chances


def _resmoothed(pilot: Pilot, terms: Sequence[Departure], least: Mapping[Key, float]) -> list[Departure]:
    """Each beside all the others, and under the pilot's weights."""
    settled = list(terms)
    for place, term in enumerate(terms):
        if isinstance(term, Shrunk):
            strength = least.get(term.key, min(term.strength, 1.0))
            screen = pilot.screen(settled, without=term)
            whole = replace(_term_for(pilot, screen, term.key), strength=strength, is_clear=term.is_clear)
            settled[place] = _smoothed(whole, pilot, screen)
    return settled


def _suspects(pilot: Pilot, forms: Forms) -> Iterator[tuple[Key, Suspect]]:
    model = pilot.model
    # Whoever adds a square of their own has chosen the form.
    for name, column in list(model.numerics.items())[:MAX_BENDING]:
        if forms.form_of(name) == AUTO and can_bend(column) and not model.bends_in(name):
            yield (name,), signs_of_bend(column, pilot.values[name][0])
    few_levels = [
        one
        for one in model.predictors.values()
        if not isinstance(one, Category) or len(one.levels) <= MAX_LEVELS
    ]
    for a, b in combinations(few_levels[:MAX_INTERACTING] if forms.finds_interactions else (), 2):
        if b.name not in model.partners(a.name):
            signs = (term := Product.of([a, b])).matrix(pilot.values)
            yield term.key, Suspect(signs, {term.size: 1})


def _chance(joint: Floats, shares: Mapping[int, float]) -> float:
    return float(min(joint[min(count, len(joint)) - 1] / share for count, share in shares.items()))


def _could_bias(pilot: Pilot, screen: Screen, key: Key, suspect: Suspect, focus: Focus) -> bool:
    """Whether a what-if turns on it, or another predictor would take the credit for it."""
    if len(key) == 2 and not set(key).isdisjoint(focus.moved):
        return True
    design = pilot.model.design
    others = [
        span for term, span in design.spans.items() if term.columns and design.read_by(term).isdisjoint(key)
    ]
    if not others:
        return False
    entangled = screen.entanglement(suspect.signs[:, 0])
    return bool(max(entangled[span].max() for span in others) > ENTANGLED)


def _term_for(pilot: Pilot, screen: Screen, key: Key) -> Shrunk:
    if len(key) == 2:
        return Product.of([pilot.model.predictors[name] for name in key])
    column = pilot.model.numerics[key[0]]
    if column.name not in pilot.splines:
        values = column.values[pilot.rows]
        splines = Spline.choices_for(values if len(np.unique(values)) > 2 else column.values)
        deviances = np.array([screen.smoothing(one.at(values).T * one.decay).deviance for one in splines])
        deviances[0] -= WORTH_A_WARP
        best = splines[deviances.argmin()]
        if jump := _likeliest_jump(screen, values, best):
            stepped = best.with_jump(values, jump[0])
            if (
                screen.smoothing(stepped.at(values).T * stepped.decay).deviance
                < deviances.min() - WORTH_A_JUMP
            ):
                best = stepped
        pilot.splines[column.name] = best
    return Bend((column,), (), pilot.splines[column.name])


def _likeliest_jump(screen: Screen, values: Floats, spline: Spline) -> list[float]:
    """The threshold, if any, that adds most to a gentle curve. Each round looks closer around the best."""
    distinct = np.unique(values)
    cuts = (distinct[1:] + distinct[:-1])[len(distinct) // 20 : -1 - len(distinct) // 20] / 2
    if len(cuts) < MIN_CUTS:
        return []
    gentle = np.linalg.qr(screen.left(spline.first(GENTLE).at(values).T))[0]
    residuals = screen.residuals - gentle @ (screen.residuals @ gentle)
    while True:
        stride = -(-len(cuts) // CUTS_TRIED)
        steps = screen.left((values > cuts[::stride, None]).T.astype(float))
        steps -= (steps.T @ gentle @ gentle.T).T
        gains = (residuals @ steps) ** 2 / (np.vecdot(steps.T, steps.T) + 1e-300)
        best = int(gains.argmax()) * stride
        if stride == 1:
            return (
                [float(cuts[best])]
                if gains.max() * screen.freedom > WORTH_A_JUMP * residuals @ residuals
                else []
            )
        cuts = cuts[max(best - stride, 0) : best + stride + 1]


def _smoothed(term: Shrunk, pilot: Pilot, screen: Screen) -> Shrunk:
    """The term's strength on the way in is the least that it may have."""
    term = term.first(max(screen.freedom // ROWS_PER_COEFFICIENT, 1))
    strength, error, _ = screen.smoothing(term.matrix(pilot.values) * term.decay)
    strength = max(strength, term.strength)
    # A lone coefficient's prior is as wide as its estimate, which REML would cut by a standard error.
    wide = np.hypot(strength, isinstance(term, Product))
    signals = (wide * term.decay) ** 2 * pilot.model.design.n / len(pilot.rows)
    kept = term.first(max(int((signals > LEAST_WEIGHT).sum()), 1))
    return replace(kept, width=wide * error, strength=strength)
