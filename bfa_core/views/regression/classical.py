"""The classical test beside an answer, and why the two need not agree."""

from collections.abc import Iterator

from bfa_core.fits.regression.contrasts import Contrast
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.families.base import ClassicalTest
from bfa_core.models.priors import Priors
from bfa_core.views.numbers import fixed, p_value, plain
from bfa_core.wording import listed
from bfa_core.work.names import Names


def one_sample_note(fit: RegressionFit, value: float, names: Names) -> str:
    if not (test := fit.classical(value)):
        return _why_none(fit, names)
    return _note(test, [*_of_family(fit, test), *_of_prior(fit)])


def contrast_note(contrast: Contrast, names: Names) -> str:
    fit = contrast.fit
    if not (test := contrast.classical()):
        return _why_none(fit, names)
    return _note(test, [*_of_design(contrast, test, names), *_of_family(fit, test), *_of_prior(fit)])


def _note(test: ClassicalTest, reasons: list[str]) -> str:
    has_t = test.t is not None and test.df
    statistic = f"t = {fixed(test.t or 0, 3)}, df = {plain(test.df or 0, 4)}, " if has_t else ""
    why = f" It can differ from the answer above, because it {'; it '.join(reasons)}." if reasons else ""
    return f"{test.name}: {statistic}{p_value(test.p)}.{why}"


def _why_none(fit: RegressionFit, names: Names) -> str:
    if fit.serial:
        reason = f"it would take rows that are close in {names(fit.serial.time)} as independent"
    elif fit.clusters:
        reason = f"it would take rows of the same {names.listed(fit.clusters, 'or')} as independent"
    elif fit.diagnostics.imputations:
        reason = "it would take imputed values as observed"
    else:
        reason = "it needs rows with some spread on both sides"
    return f"No classical test is shown: {reason}."


def _of_design(contrast: Contrast, test: ClassicalTest, names: Names) -> Iterator[str]:
    fit, category = contrast.fit, contrast.fit.category(contrast.category)
    within = [name for name, at in contrast.settings.items() if isinstance(at, str)]
    if ignored := [name for name in fit.predictors if name not in (contrast.category, *within)]:
        yield f"ignores {listed(map(names, ignored), most=4)}"
    if len(contrast.first) > 1 or len(contrast.second) > 1:
        yield "pools the rows of each side, where the answer counts each level equally"
    if test.t is not None and fit.family.spread:
        if category not in fit.spread_by:
            yield "gives each group its own spread, where the model has one for all"
        elif sum(contrast.sizes) < fit.n:
            yield "learns nothing of the spread from the other groups"


def _of_family(fit: RegressionFit, test: ClassicalTest) -> Iterator[str]:
    """A test without a t is of ranks, or an exact one of events."""
    family = fit.family
    if family.has_heavy_tails:
        yield "compares means, which outliers pull, where the answer compares centres"
    elif family.has_units:
        yield "assumes normal scatter, where the model allows for skew"
    elif family.has_levels and fit.outcome.event:
        yield f"sets {fit.outcome.event} against all other levels together, where the model keeps them apart"
    elif family.has_levels and test.t is None:
        yield "compares ranks, where the model gives each level a probability"
    elif family.has_levels:
        yield "takes the levels as amounts, where the model gives each a probability"
    elif family.is_discrete and family.sigma_meaning:
        yield "allows for chance alone, where the model lets rows differ by more"


def _of_prior(fit: RegressionFit) -> Iterator[str]:
    if fit.prior_driven:
        yield "has no prior, and here the prior matters"
    elif fit.priors != Priors():
        yield "does not use your prior"
