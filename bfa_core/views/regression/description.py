"""A regression's likelihood and priors, as a methods section would state them."""

import pandas as pd

from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.distributions import AboveOne, NearPooled, Normal, Normals
from bfa_core.models.further import Further
from bfa_core.models.parameters import Parameter
from bfa_core.models.terms.departures import Bend
from bfa_core.views.numbers import as_table
from bfa_core.views.regression.quantities import names_in
from bfa_core.views.regression.shapes import shape_methods
from bfa_core.views.regression.units import prior_rows, varying_sentences
from bfa_core.wording import listed
from bfa_core.work.names import PLAIN_NAMES, Names

type Row = tuple[str, str, str]  # a name, with its prior on the fitted scale and in own units


def likelihood_sentence(fit: RegressionFit, names: Names = PLAIN_NAMES) -> str:
    family, by = fit.family, names.term(one.name for one in fit.spread_by)
    if family.link.scale:
        details = f"a linear model for the {family.link.scale}"
        if fit.outcome.size and family.link.is_log:
            details += f", with the log {family.size} as an offset"
        if "sigma" in fit.parameters:
            details += "; sigma measures variation between rows beyond chance"
            details += f", in each level of {by}" * bool(fit.spread_by)
    else:
        spread = "residual scale" if family.has_heavy_tails else "residual SD"
        details = f"a {spread} for each level of {by}" if fit.spread_by else f"one {spread}"
    terms = [
        *map(names, fit.predictors),
        *(f"the interaction of {names.listed(term)}" for term in fit.formula.interactions),
    ]
    predictors = listed(terms, most=100) or "a constant"
    text = (
        f"We modelled {names.axis(fit.outcome)} by Bayesian regression on {predictors}, "
        f"with a {family.likelihood} likelihood and {details}."
    )
    text += f" {family.method}" if family.method else ""
    if fit.outcome.standardised and not fit.outcome.linked:
        text += " The outcome and numeric predictors were standardised."
    elif fit.outcome.standardised and fit.numerics:
        text += " Numeric predictors were standardised."
    if fit.categories:
        text += " Categories had one coefficient for each level."
    return " ".join([text, *shape_methods(fit, names), *varying_sentences(fit, names)])


def _rows(fit: RegressionFit, names: Names) -> list[Row]:
    """A term whose priors agree has one row."""
    rows: list[Row] = []
    for term in fit.terms:
        fitted, own = fit.term_priors(term), fit.term_priors(term, in_own_units=True)
        each = [(name, str(fitted[name]), str(own[name])) for name in fitted]
        if isinstance(term, Bend) and term.size > 1:
            each = [(term.name, f"{each[0][1]} down to {each[-1][1]}", f"{each[0][2]} down to {each[-1][2]}")]
        rows += [(term.name, *each[0][1:])] if len(set(fitted.values())) == 1 else each
    for one in reversed(list(fit.parameters.values())):
        rows += _parameter_rows(one, fit.outcome.scale if one.in_outcome_units else 1)
    named = names_in(fit, names).parameter
    return [(named(name), fitted, own) for name, fitted, own in rows + prior_rows(fit)]


def _parameter_rows(parameter: Parameter, scale: float) -> list[Row]:
    name, prior = parameter.name, parameter.prior
    if isinstance(parameter, Further):
        return _further_rows(parameter)
    assert not isinstance(prior, Normals)
    if isinstance(prior, AboveOne):
        return [(f"{name} − 1", str(prior), str(prior))]
    if not isinstance(prior, NearPooled):
        return [
            (
                f"each {name}" if parameter.groups or parameter.labels else name,
                str(prior),
                str(prior.times(scale)),
            )
        ]
    rows = []
    for group, weight, one in zip(parameter.names, prior.weights, prior.scales, strict=True):
        fitted, own = (f"InverseGamma({weight / 2:g}, {weight * sd**2 / 2:.4g})" for sd in (one, one * scale))
        rows.append((f"{group}²", fitted, own))
    return [(f"each {name}²", *rows[0][1:])] if len({row[1] for row in rows}) == 1 else rows


def _further_rows(further: Further) -> list[Row]:
    """One for each term, as its coefficients mostly share a prior."""
    rows = []
    for term, span in further.design.spans.items():
        pairs = dict.fromkeys(zip(further.prior.means[span], further.prior.sds[span], strict=True))
        fitted, own = (
            " or ".join(str(Normal(mean / scale, sd / scale)) for mean, sd in list(pairs)[:3])
            for scale in (1, term.scale)
        )
        rows.append((f"{further.title}: {term.name}", fitted, own))
    return rows


def priors_table(fit: RegressionFit, names: Names = PLAIN_NAMES) -> pd.DataFrame:
    table = as_table(_rows(fit, names), columns=["Parameter", "Standardised", "In own units"])
    return table if fit.outcome.standardised else table.drop(columns="Standardised")


def priors_sentence(fit: RegressionFit, names: Names = PLAIN_NAMES) -> str:
    sharing: dict[str, list[str]] = {}
    for name, prior, _ in _rows(fit, names):
        sharing.setdefault(prior, []).append(name)
    priors = "; ".join(f"{prior} for {listed(some)}" for prior, some in sharing.items())
    scale = fit.family.link.scale or ("standardised" if fit.outcome.standardised else "")
    return f"The priors were, on the {scale} scale, {priors}." if scale else f"The priors were {priors}."
