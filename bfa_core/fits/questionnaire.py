"""A questionnaire's score, and how well its items agree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats, Mask
from bfa_core.errors import InputError, as_sentence, is_number
from bfa_core.fits.fit import check_run_options, summarise
from bfa_core.fits.interval import Interval
from bfa_core.inference.posterior import DRAWS
from bfa_core.intake.items import LONGEST_RATING, LabelNumbers, NumberItems, Score, item_labels, item_numbers
from bfa_core.models.columns import categories, column, holds_numbers, level_name
from bfa_core.models.columns import numbers as column_numbers
from bfa_core.wording import quoted, quoted_list

MIN_ROWS = 5
MAX_BLOCKS = 500  # more rows are weighted in this many random blocks, which gives the same spread
# An item looks reversed if it goes against the others by this many standard errors.
CLEARLY = 1.5


@dataclass(frozen=True, eq=False)
class Reliability:
    """From the rows that have every item."""

    n: int
    alpha: float  # Cronbach's
    draws: Floats  # of alpha, by the Bayesian bootstrap
    items: pd.DataFrame  # for each: its correlation with the sum of the others, and alpha without it
    looks_reversed: tuple[str, ...]

    def summary(self, prob: float = 0.95, kind: str = "hdi") -> pd.DataFrame:
        return summarise(pd.DataFrame({"alpha": self.draws}), Interval(prob, kind))


@dataclass(frozen=True, eq=False)
class Scored:
    scores: pd.Series
    reliability: Reliability | None  # None if too few rows have every item
    notices: tuple[str, ...]


def number_items(
    frame: pd.DataFrame, items: Sequence[str], numbers: Mapping[str, float] | None = None
) -> pd.DataFrame:
    """A copy of the frame in which the items' labels are numbers, the same in every item.

    numbers: each label's. By default those of a common English scale, or those written in the labels.
    """
    frame = _plain(frame, names := _names(frame, items))
    with as_sentence("The items cannot be numbered"):
        return NumberItems(names, _numbers(frame, names, numbers)).apply(frame, lambda _: None)


def score(
    frame: pd.DataFrame,
    items: Sequence[str],
    reverse: Sequence[str] = (),
    *,
    how: str = "mean",
    least: int | None = None,
    ends: tuple[float, float] | None = None,
    numbers: Mapping[str, float] | None = None,
    seed: int = 0,
) -> Scored:
    """Each row's "mean" or "sum" of the items, and its reliability.

    least: the fewest answers that give a score. By default all.
    ends: the scale's lowest and highest answer, for reversing. By default from the answers given.
    numbers: for worded items, as in `number_items`.
    """
    check_run_options("auto", seed)
    names, turned = _names(frame, items), _names(frame, reverse)
    frame = _plain(frame, names)
    if ends is not None and not (np.iterable(ends) and len(ends) == 2 and all(map(is_number, ends))):
        raise InputError(f"ends must be the scale's lowest and highest answer, such as (1, 5), not {ends!r}.")
    with as_sentence("The score cannot be made"):
        step = Score("score", names, turned, how, least, ends, _numbers(frame, names, numbers))
        return scored(frame, step, seed)


def scored(frame: pd.DataFrame, step: Score, seed: int = 0) -> Scored:
    answers = step.answers(frame)
    found, notices = reliability(answers, seed), _stray_codes(answers)
    if found and found.looks_reversed:
        notices.append(_reversal_notice(found.looks_reversed, step.reversed))
    return Scored(step.of(answers), found, tuple(notices))


def reliability(answers: pd.DataFrame, seed: int = 0) -> Reliability | None:
    values = answers.dropna().to_numpy()
    n, count = values.shape
    if n < MIN_ROWS or not np.ptp(values.sum(axis=1)) > 1e-9 * np.abs(values).max():
        return None
    values = values - values.mean(axis=0)
    values /= np.abs(values).max()
    covariance = values.T @ values / n
    own, shared, total = np.diag(covariance), covariance.sum(axis=1), covariance.sum()
    rest = total - 2 * shared + own
    with np.errstate(all="ignore"):
        items = {
            "with_rest": (shared - own) / np.sqrt(own * rest),
            "alpha_without": _alpha(count - 1, own.sum() - own, rest) if count > 2 else np.nan,
        }
    table = pd.DataFrame(items, index=answers.columns).replace([np.inf, -np.inf], np.nan)
    against = tuple(answers.columns[_goes_against(covariance, n)])
    return Reliability(n, float(_alpha(count, own.sum(), total)), _alpha_draws(values, seed), table, against)


def _alpha(count: int, sum_of_variances: Floats, variance_of_sum: Floats) -> Floats:
    return count / (count - 1) * (1 - sum_of_variances / variance_of_sum)


def _alpha_draws(values: Floats, seed: int) -> Floats:
    """Each draw gives the rows random weights, which assumes nothing about the shape of the answers."""
    rng, (n, count) = np.random.default_rng(seed), values.shape
    block = rng.permutation(n) % MAX_BLOCKS
    columns = [*values.T, values.sum(axis=1)]
    sums, squares = (np.array([np.bincount(block, one**power) for one in columns]).T for power in (1, 2))
    weights = rng.exponential(size=(DRAWS, len(sums)))
    weights /= (weights @ np.bincount(block))[:, None]
    variances = weights @ squares - (weights @ sums) ** 2
    return _alpha(count, variances[:, :-1].sum(axis=1), variances[:, -1])


def _goes_against(covariance: Floats, n: int) -> Mask:
    """The items on the smaller side of the main pattern. A plain sum hides it if half are reversed."""
    sds = np.sqrt(np.where(np.diag(covariance) > 0, np.diag(covariance), 1))
    correlations = covariance / np.outer(sds, sds)
    signs = np.where(np.linalg.eigh(correlations)[1][:, -1] < 0, -1, 1)
    signs *= np.sign(signs.sum()) or signs[0]
    with_all = correlations @ signs
    with_rest = (with_all - signs * np.diag(correlations)) / np.sqrt(
        np.maximum(signs @ with_all - 2 * signs * with_all + np.diag(correlations), 1e-12)
    )
    return (signs < 0) & (with_rest < -max(CLEARLY / np.sqrt(n), 0.1))


def _reversal_notice(against: Sequence[str], turned: Sequence[str]) -> str:
    goes, it = ("goes", "it") if len(against) == 1 else ("go", "them")
    lead = f"{quoted_list(against)} {goes} against the other items"
    if set(against) <= set(turned):
        return f"Once reversed, {lead}. Check that you meant to reverse {it}."
    return f"{lead}, as a reversed item does. Check the wording, and reverse {it} if so."


def _stray_codes(answers: pd.DataFrame) -> list[str]:
    """A short scale, and one far value such as 9 or 99."""
    if answers.nunique().max() > LONGEST_RATING:
        return []
    levels = np.unique(answers.to_numpy()[answers.notna().to_numpy()])
    steps = np.diff(levels)
    if len(steps) < 3 or np.median(steps) != 1 or steps.max() < 3:
        return []
    return [
        f"The answers jump from {levels[steps.argmax()]:g} to {levels[steps.argmax() + 1]:g}. If one "
        "of these is a code for no answer or a typing error, declare it missing first."
    ]


def _names(frame: pd.DataFrame, names: Sequence[str]) -> tuple[str, ...]:
    if not np.iterable(names):
        raise InputError(f"Give the items as a list of names, not {names!r}.")
    listed = (names,) if isinstance(names, str) else tuple(names)
    for name in listed:
        column(frame, name)
    return listed


def _plain(frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """With each item as floats, or as a category of text, whatever type pandas gave it."""
    frame = frame.copy(deep=False)
    for name in names:
        if holds_numbers(values := column(frame, name)):
            frame[name] = column_numbers(frame, name)
        else:
            codes, levels = categories(frame, name)
            labels = pd.Categorical.from_codes(codes, pd.Index(levels, dtype="str"))
            if isinstance(values.dtype, pd.CategoricalDtype) and values.cat.ordered:
                # An answer that nobody chose keeps its place.
                order = dict.fromkeys(map(level_name, values.cat.categories))
                labels = labels.set_categories(list(order), ordered=True)
            frame[name] = labels
    return frame


def _numbers(frame: pd.DataFrame, names: Sequence[str], given: Mapping[str, float] | None) -> LabelNumbers:
    if given is not None:
        if not isinstance(given, Mapping) or not all(map(is_number, given.values())):
            raise InputError('numbers must give each label a number, as in {"Never": 1, "Often": 2}')
        return tuple((str(label), float(number)) for label, number in given.items())
    found = item_numbers(frame, names)
    if unknown := [label for label in item_labels(frame, names) if label not in found]:
        raise InputError(
            f"the place of {quoted(unknown[0])} on the scale is not known, so pass `numbers`, leaving out "
            "any label that should be missing"
        )
    return tuple(found.items())
