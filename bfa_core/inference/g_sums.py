"""One pass over a regression's rows, for the sums that all its sub-models' marginal likelihoods need."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from bfa_core.arrays import Floats, Integers
from bfa_core.errors import InputError
from bfa_core.inference.marginal import Sums, UnitSums
from bfa_core.models.design import BLOCK_ROWS
from bfa_core.models.g_priors import CATEGORY_SCALE, MEAN_SCALE, NUMBER_SCALE, UNIT_SCALE, Effects
from bfa_core.models.variables import Category

MAX_COLUMNS, MAX_CELLS = 400, 30_000_000


def sums_of(y: Floats, fixed: Sequence[Effects], varying: Mapping[Category, Sequence[Effects]]) -> Sums:
    """The columns are those of `fixed`, whose first is the intercept, and then the smaller groupings'.

    The intercept is flat, unless it is all there is, and so is what is tested. The terms with numbers share
    one g, under Zellner's prior.
    """
    sizes = {unit: len(unit.levels) * sum(one.size for one in own) for unit, own in varying.items()}
    largest = max(sizes, key=sizes.__getitem__, default=None)
    crossed = [(unit, one) for unit, own in varying.items() if unit is not largest for one in own]
    own = varying[largest] if largest else []
    widths = [*(one.size for one in fixed), *(len(unit.levels) * one.size for unit, one in crossed)]
    width, effects = sum(widths) + 1, sum(one.size for one in own)
    if width > MAX_COLUMNS or (largest and sizes[largest] * max(width, effects) > MAX_CELLS):
        raise _too_large(varying)

    gram = np.zeros((width, width))
    by_unit = np.zeros((len(largest.levels) if largest else 0, effects, effects + width))
    for start in range(0, len(y), BLOCK_ROWS):
        rows, count = slice(start, start + BLOCK_ROWS), min(BLOCK_ROWS, len(y) - start)
        others = (_by_unit(unit, rows, one.at(rows, count)).toarray() for unit, one in crossed)
        block = np.hstack([*(one.at(rows, count) for one in fixed), *others, y[rows, None]])
        gram += block.T @ block
        if largest:
            weights = np.hstack([one.at(rows, count) for one in own])
            products = _by_unit(largest, rows, weights).T @ np.hstack([weights, block])
            by_unit += products.reshape(by_unit.shape)

    # The first g is that of the numbers.
    scales = [NUMBER_SCALE, MEAN_SCALE, *[CATEGORY_SCALE] * (len(fixed) - 1)]
    scales += [UNIT_SCALE] * (len(crossed) + len(own))
    g_of_terms = [0 if one.has_numbers else place for place, one in enumerate(fixed, 1)]
    g_of = np.repeat([*g_of_terms, *range(len(fixed) + 1, len(widths) + 1)], widths)
    g_of[0] = 1 if len(fixed) == 1 else -1
    units = None
    if largest:
        grams, links = by_unit[..., :effects], by_unit[..., effects:]
        patterns = _patterns(grams)
        if min(int(patterns.max() + 1) * effects, len(patterns)) * effects * width**2 > MAX_CELLS:
            raise _too_large(varying)
        effect_g = np.repeat(np.arange(len(widths) + 1, len(scales)), [one.size for one in own])
        units = UnitSums.of(effect_g, grams, links, patterns)
    return Sums(len(y), gram, g_of, _precision(gram, g_of), np.array(scales), units)


def _by_unit(unit: Category, rows: slice, weights: Floats) -> sparse.csr_array:
    """A column for each effect of each unit."""
    count, size = weights.shape
    columns = unit.codes[rows, None] * size + np.arange(size)
    entries = weights.ravel(), columns.ravel(), size * np.arange(count + 1)
    return sparse.csr_array(entries, shape=(count, len(unit.levels) * size))


def _patterns(grams: Floats) -> Integers:
    rounded = grams.reshape(len(grams), -1).round(9) + 0.0
    numbers: dict[bytes, int] = {}
    return np.array([numbers.setdefault(one.tobytes(), len(numbers)) for one in rounded])


def _precision(gram: Floats, g_of: Integers) -> Floats:
    precision, numbers = np.diag(1.0 * (g_of > 0)), np.flatnonzero(g_of == 0)
    means = gram[0, numbers] / gram[0, 0]
    covariance = gram[np.ix_(numbers, numbers)] / gram[0, 0] - means[:, None] * means
    sds = np.sqrt(covariance.diagonal().clip(1e-300))
    if len(numbers) and np.linalg.eigvalsh(covariance / sds / sds[:, None])[0] < 1e-11:
        raise InputError(
            "Bayes factors need slopes that the data can tell apart, and some of these carry the same "
            "information. Leave out a numeric predictor or an interaction."
        )
    precision[np.ix_(numbers, numbers)] = covariance
    return np.asarray(precision, float)


def _too_large(varying: Mapping[Category, Sequence[Effects]]) -> InputError:
    units = ", group the rows by one column, or let no effects differ between units" if varying else ""
    return InputError(f"This model is too large for Bayes factors. Use fewer levels or interactions{units}.")
