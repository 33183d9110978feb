"""Each correlation model, as a methods section would state it."""

from collections.abc import Sequence

from bfa_core.arrays import RowNamer
from bfa_core.fits.correlation.fit import CorrelationFit
from bfa_core.models.correlation.polychoric import MAX_BANDS
from bfa_core.models.distributions import AboveOne
from bfa_core.views.numbers import fixed, plain
from bfa_core.wording import listed
from bfa_core.work.names import Names


def modelled_how(fits: Sequence[CorrelationFit]) -> str:
    """Ends the sentence "We estimated the correlation by ..."."""
    if fits[0].model == "rank":
        return (
            "replacing each value with the normal score of its rank, averaged over ties, and modelling the "
            "scores with a bivariate normal distribution"
        )
    if fits[0].model == "polychoric":
        return (
            "taking the answers as slices of an unobserved bivariate normal pair, with cuts set by each "
            f"column's own shares and at most {MAX_BANDS} slices (the two-step polychoric correlation)"
        )
    kinds = sorted({"Student t" if fit.has_tails else "normal" for fit in fits})
    likelihood = " or, where ties required it, a ".join(f"bivariate {one} distribution" for one in kinds)
    return f"modelling the pairs with a {likelihood}, following Bååth's Bayesian First Aid"


def other_priors(fits: Sequence[CorrelationFit]) -> str:
    if fits[0].model == "polychoric":
        return ""
    tails = f", and ν − 1 ~ {AboveOne()} for the degrees of freedom"
    return f", with vague priors on the centres and scales{tails * any(fit.has_tails for fit in fits)}"


def strays_sentence(fit: CorrelationFit, name_rows: RowNamer) -> str:
    if fit.model != "rank" or fit.set_aside.empty:
        return ""
    names = listed(name_rows(fit.set_aside), most=5)
    return f"Set aside, as extreme values that do not follow the pattern: {names}."


def worth_sentence(fit: CorrelationFit) -> str:
    if fit.worth == 1:
        return ""
    return f"As the scores are not quite bivariate normal, each row had a weight of {fixed(fit.worth, 2)}."


def scales_sentence(fit: CorrelationFit, names: Names) -> str:
    sentences = []
    for one in (fit.x, fit.y):
        if one.labels:
            numbers = (f"{label} is {plain(number, 6)}" for number, label in one.labels.items())
            sentences.append(f"In {names(one.name)}, {listed(numbers, most=11)}.")
    return " ".join(sentences)
