"""Which model suits a pair of columns, and why."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from bfa_core.errors import InputError
from bfa_core.models.correlation.scores import Ranks, row_worth
from bfa_core.models.ties import Ties
from bfa_core.wording import mention, phrase, quoted

# "unranked" is robust or, with ties, normal: what "auto" meant in analyses saved before the rank model.
MODELS = ("auto", "robust", "normal", "rank", "polychoric", "unranked")
# The standard error of the skew in a column's bulk is about 1.7 / √n.
MIN_SKEW, MIN_SKEW_TIMES_ROOT_N, MIN_ROWS_FOR_SKEW = 0.2, 4.6, 30
MIN_EXCESS_KURTOSIS = 1
# Tied values that follow their normal scores this closely have no wild value and no long tail.
MIN_LIKENESS, MIN_WORTH = 0.97, 0.75

_HARM = "would shrink onto the tied rows and treat the others as outliers"


class Chosen(NamedTuple):
    kind: str
    notices: tuple[str, ...] = ()


def choose_model(asked: str, columns: dict[str, Ranks], ties: Ties | None, worth: float = 1.0) -> Chosen:
    """For "auto", "unranked" or "robust". `worth` is how much of an independent row each one is."""
    if asked == "robust":
        return _robust(ties)
    plain = Chosen("robust")
    if ties:
        plain = Chosen(
            "normal",
            (phrase(f"The normal model was used because {mention(ties.cause)}. The robust model {_HARM}."),),
        )
    cause = _why_ties_need_ranks(columns, ties) if ties else _why_skew_needs_ranks(columns, worth)
    x, y = columns.values()
    if not cause or 1 - abs(x.agreement(y)) < 1e-12:
        return plain
    if asked == "unranked":
        return Chosen(
            plain.kind,
            (*plain.notices, phrase(f"Automatic would use the rank model, because {mention(cause)}.")),
        )
    return Chosen("rank", (phrase(f"The rank model was used because {mention(cause)}."),))


def shared_model(kinds: Collection[str]) -> str:
    """One for groups that would each choose their own. Ranks suit any data that the others suit."""
    return next(iter(kinds)) if len(set(kinds)) == 1 else "rank"


def _robust(ties: Ties | None) -> Chosen:
    if not ties:
        return Chosen("robust")
    if ties.unbounded:
        raise InputError(
            f"The robust model cannot be fitted: {ties.cause}. It {_HARM}. Use the normal or the rank model."
        )
    return Chosen(
        "robust",
        (phrase(f"Ties can distort the robust model, and {mention(ties.cause)}. Compare the rank model."),),
    )


def _why_ties_need_ranks(columns: dict[str, Ranks], ties: Ties) -> str:
    lead = phrase(f"{mention(ties.cause)}, which misleads the robust model")
    likeness = {name: one.likeness for name, one in columns.items()}
    name = min(likeness, key=likeness.__getitem__)
    if likeness[name] < MIN_LIKENESS:
        return phrase(
            f"{mention(lead)}, and {quoted(mention(name))} has far-out values or is lopsided, which "
            "misleads the normal one"
        )
    if row_worth(*(one.levels[one.codes] for one in columns.values())) < MIN_WORTH:
        return phrase(
            f"{mention(lead)}, and a few rows decide the result, which makes the normal one too certain"
        )
    return ""


def _why_skew_needs_ranks(columns: dict[str, Ranks], worth: float) -> str:
    for name, one in columns.items():
        if _has_one_long_tail(one, worth):
            return phrase(
                f"{quoted(mention(name))} is skewed, with a long tail that the robust model would take for "
                "outliers"
            )
    return ""


def _has_one_long_tail(column: Ranks, worth: float) -> bool:
    """Skew without a long tail does no harm, as the robust model then discounts no rows."""
    if (n := len(column.codes)) < MIN_ROWS_FOR_SKEW:
        return False
    skew, kurtosis = column.shape
    return (
        abs(skew) > max(MIN_SKEW, MIN_SKEW_TIMES_ROOT_N / np.sqrt(n * worth))
        and kurtosis > MIN_EXCESS_KURTOSIS
    )
