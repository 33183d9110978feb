"""A regression's likelihood and priors, as a methods section would state them."""

import pandas as pd

from bfa_core.models.distributions import NearPooled, Normal
from bfa_core.models.families import MEAN_NU_MINUS_ONE
from bfa_core.models.model import RegressionModel
from bfa_core.models.priors import own_units
from bfa_core.wording import listed

NU_PRIOR = f"Exponential(mean {MEAN_NU_MINUS_ONE})"  # of nu − 1


def likelihood_name(model: RegressionModel) -> str:
    variants = {("count", False): "Poisson", ("binary", True): "beta-binomial"}
    return variants.get((model.family.name, bool(model.sigma_prior)), model.family.likelihood)


def likelihood_sentence(model: RegressionModel) -> str:
    terms = [*model.predictors, *(f"the interaction of {a} and {b}" for a, b in model.formula.interactions)]
    groups = model.spread_groups
    spread = (
        f"a residual SD for each level of {' × '.join(one.name for one in groups.categories)}"
        if groups
        else "one residual SD"
    )
    spread = spread.replace("SD", "scale") if model.family.name == "robust" else spread
    if not model.family.linear:
        offset = ", with the log exposure as an offset" * (
            model.family.name == "count" and len(model.columns) > 1 + len(model.predictors)
        )
        extra = "; sigma measures variation between rows beyond chance" * bool(model.sigma_prior)
        spread = f"a linear model for the {model.family.scale}{offset}{extra}"
    scaled = "The outcome and numeric predictors" if model.family.linear else "Numeric predictors"
    predictors = listed(terms, most=100) or "a constant"
    return (
        f"We modelled {model.outcome.name} by Bayesian regression on {predictors}, "
        f"with a {likelihood_name(model)} likelihood and {spread}."
        + f" {scaled} were standardised."
        * (model.outcome.standardised and bool(model.family.linear or model.numerics))
        + " Categories had one coefficient for each level." * bool(model.categories)
    )


def _rows(model: RegressionModel) -> list[tuple[str, str, str]]:
    """Each name with its prior on both scales. A term whose priors agree has one row."""
    rows = []
    for term, span in model.design.spans.items():
        shift, factor = own_units(model.design, term, model.outcome)
        priors = list(zip(model.prior_means[span], model.prior_sds[span], strict=True))
        named = (
            {term.name: priors[0]} if len(set(priors)) == 1 else dict(zip(term.names(), priors, strict=True))
        )
        for name, (mean, sd) in named.items():
            rows.append((name, str(Normal(mean, sd)), str(Normal(shift + factor * mean, factor * sd))))
    prior, scale = model.sigma_prior, model.outcome.scale
    if model.family.name == "robust":
        rows.append(("nu − 1", NU_PRIOR, NU_PRIOR))
    if prior is None:
        return rows
    if not isinstance(prior, NearPooled):
        return [
            *rows,
            ("each sigma" if model.spread_groups else "sigma", str(prior), str(prior.times(scale))),
        ]
    assert model.spread_groups is not None
    squares = {
        f"{name}²": [
            f"InverseGamma({weight / 2:g}, {weight * (one * unit) ** 2 / 2:.4g})" for unit in (1, scale)
        ]
        for name, weight, one in zip(model.spread_groups.names, prior.weights, prior.scales, strict=True)
    }
    if len({fitted for fitted, _ in squares.values()}) == 1:
        squares = {"each sigma²": next(iter(squares.values()))}
    return rows + [(name, fitted, own) for name, (fitted, own) in squares.items()]


def priors_table(model: RegressionModel) -> pd.DataFrame:
    table = pd.DataFrame(_rows(model), columns=["Parameter", "Standardised", "In own units"])
    return table if model.outcome.standardised else table.drop(columns="Standardised")


def priors_sentence(model: RegressionModel) -> str:
    names: dict[str, list[str]] = {}
    for name, prior, _ in _rows(model):
        names.setdefault(prior, []).append(name)
    priors = "; ".join(f"{prior} for {listed(some)}" for prior, some in names.items())
    scale = model.family.scale or "standardised" * model.outcome.standardised
    return f"The priors were{f', on the {scale} scale,' * bool(scale)} {priors}."
