"""From a request and a table to an explicit model, with a reason for each choice made on the way."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.special import chdtrc

from bfa_core.arrays import Floats
from bfa_core.errors import InputError, require_one_of
from bfa_core.models import pooling
from bfa_core.models import spread as spreads
from bfa_core.models.counts import trials_of
from bfa_core.models.distributions import Normals
from bfa_core.models.families import FAMILIES, FOR_TWO_VALUES, OutcomeChoice, family_for_labels
from bfa_core.models.family_defaults import with_family_defaults
from bfa_core.models.forms import CurveChoice, Forms
from bfa_core.models.model import Choice, Formula, RegressionModel, design_for
from bfa_core.models.outcome import two_values
from bfa_core.models.parameters import Groups
from bfa_core.models.priors import (
    Priors,
    own_units,
    preset_priors,
    require_in_scale,
    shared_sigma_prior,
    stated_priors,
)
from bfa_core.models.serial_choice import with_serial_errors
from bfa_core.models.shapes.pilot import Pilot
from bfa_core.models.shapes.settle import find_shapes, shaped
from bfa_core.models.spread_shape import SpreadShape
from bfa_core.models.terms.base import Term
from bfa_core.models.terms.departures import Departure
from bfa_core.models.terms.fixed import Fixed
from bfa_core.models.units import ClusterChoice, Clusters
from bfa_core.models.variables import Category, Column, Numeric, Variables, cell_codes
from bfa_core.wording import crossed, listed, mention, phrase


def default_outcome(column: Column) -> OutcomeChoice:
    if two_values(column):
        return OutcomeChoice(
            FOR_TWO_VALUES,
            reason=phrase(f"{mention(column.name)} has two values, so it was taken as yes/no."),
        )
    if isinstance(column, Category):
        family = family_for_labels(len(column.levels), bool(column.scale_numbers))
        return OutcomeChoice(
            family, reason=phrase(f"{mention(column.name)} has several labels, so its family is {family}.")
        )
    return OutcomeChoice()


def clusters_for(asked: ClusterChoice, priors: Priors, engine: str) -> Clusters:
    """The textbook's priors and engine mean its model, so units that nobody named are only pointed out."""
    clusters = Clusters.of(asked)
    is_textbook = priors.preset == "textbook" or engine == "quadratic"
    return replace(clusters, only_suggests=True) if is_textbook else clusters


def forms_for(curves: CurveChoice, priors: Priors, engine: str) -> Forms:
    """Nor is anything added to the textbook's model that nobody asked for."""
    forms = Forms.of(curves)
    return forms.as_stated() if priors.preset == "textbook" or engine == "quadratic" else forms


def regression_model(
    variables: Variables,
    y: str,
    formula: Formula,
    *,
    choice: OutcomeChoice,
    priors: Priors,
    spread: str,
    engine: str,
) -> RegressionModel:
    """Priors for parameters that this model lacks are passed over."""
    require_one_of("spread", spread, ("auto", "shared", "groups"))
    model = plain_model(variables, y, formula, choice, priors)
    units = pooling.usable_units(variables, list(model.predictors.values()))
    if unit := pooling.unit_of_outcome(model, units):
        fewer = pooling.one_row_each(variables, unit)
        inner = regression_model(
            fewer, y, formula, choice=choice, priors=priors, spread="shared", engine=engine
        )
        departures = [term for term in inner.design.terms if isinstance(term, Departure)]
        model = plain_model(
            variables, y, formula, choice, priors, [one.on(variables.columns) for one in departures]
        )
        return _counted_once(model, unit, units, inner)
    means = [Fixed.of([one]) for one in pooling.unit_means(model, units, variables.clusters)]
    plain = plain_model(variables, y, formula, choice, priors, means) if means else model

    # Two numbers are groups like any others, unless the spread may not follow a number.
    numbers = plain.numerics if variables.forms.finds_spread else variables.forms.spread_by
    grouping = [one for name, one in plain.groups.items() if name in plain.categories or name in numbers]

    @cache
    def with_terms(terms: tuple[Departure, ...], shape: SpreadShape | None) -> RegressionModel:
        model = plain_model(variables, y, formula, choice, priors, [*means, *terms]) if terms else plain
        model = pooling.with_varying_terms(replace(model, spread_shape=shape), units, variables.clusters)
        return _with_spreads(_with_final_priors(model), grouping, spread, engine)

    forms = variables.forms
    if spread != "auto" or "sigma" in dict(priors.changed):
        forms = replace(forms, finds_spread=False)
    time = variables.time.values if variables.time and variables.time.name != y else None
    # Everything that the search reads. The priors' widths are not among it, so a slider does not repeat it.
    searched = (
        *(variables.columns[name] for name in (y, *formula.predictors, choice.size) if name is not None),
        *(variables.units, variables.clusters, time is None, variables.arrows),
        *(formula, choice, forms, spread, engine, priors.preset, "sigma" in dict(priors.changed)),
    )
    found = variables.remembered(
        searched, lambda: find_shapes(Pilot.of(plain, units, time), forms, with_terms, units)
    )
    model = shaped(found, forms, with_terms)
    model = with_family_defaults(model, choice, spread)
    if variables.time and variables.time.name != y:
        return with_serial_errors(model, variables.time, spread, engine)
    return model


def _counted_once(
    model: RegressionModel, unit: Category, units: Sequence[Category], inner: RegressionModel
) -> RegressionModel:
    """It keeps all the rows, so that they still line up with those of a DAG's other equations."""
    by_name = {one.name: one for one in units}
    reason = phrase(
        f"{mention(model.outcome.column.name)} has one value for each {mention(unit.name)}, so each was "
        "counted once."
    )
    return replace(
        model,
        family=inner.family,
        family_parameters=inner.family_parameters,
        prior_means=inner.prior_means,
        prior_sds=inner.prior_sds,
        choices=(Choice("clusters", reason), *inner.choices),
        varying=tuple(replace(one, unit=by_name[one.name]) for one in inner.varying),
        possible_units={},
        measured_once_in=unit,
        one_row_each=inner,
    )


def plain_model(
    variables: Variables,
    y: str,
    formula: Formula,
    choice: OutcomeChoice,
    priors: Priors,
    further: Sequence[Term] = (),
) -> RegressionModel:
    family, size = FAMILIES[choice.family], None if choice.size is None else variables.columns[choice.size]
    assert not isinstance(size, Category)
    if size and choice.size_is_failures:
        size = trials_of(variables.columns[y], size)
    standardised = all(one.standardised for one in variables.columns.values() if isinstance(one, Numeric))
    outcome = family.outcome(variables.columns[y], size, choice.event, standardised)
    family = family.for_outcome(outcome)
    design = design_for(variables, formula, further)
    for term in design.terms:
        # Summaries square the draws in own units.
        if not 1e-120 < own_units(design, term, outcome)[1] < 1e120:
            raise InputError(f"The scales of “{y}” and “{term.title}” are too far apart. Rescale a column.")
    priors, first_fit = priors.only_for(design), family.first_fit(design, outcome)
    choices = [Choice("family", choice.reason)] if choice.reason else []
    choices += [Choice("levels", family.reason)] if outcome.levels and family.reason else []
    choices += [Choice("order", family.caution, is_notice=True)] if family.caution else []
    if not first_fit.degrees_of_freedom and (simpler := family.simpler()):
        family = simpler
        choices.append(Choice("likelihood", family.reason, is_notice=True))
    means, sds = preset_priors(priors, design, outcome, family)
    return RegressionModel(
        outcome=outcome,
        family=family,
        predictors={
            name: variables.columns[name] for name in formula.predictors if name in design.predictors
        },
        formula=formula,
        rows=variables.rows,
        design=design,
        least_squares=first_fit,
        priors=priors,
        prior_means=means,
        prior_sds=sds,
        family_parameters=family.parameters(shared_sigma_prior(priors, outcome), None),
        choices=tuple(choices),
        possible_units=variables.possible_units,
    )


def widened(model: RegressionModel, errors: Floats) -> RegressionModel | None:
    """The family's wider variant, if Pearson's test finds the fit's standardised errors too large."""
    several = model.outcome.sizes > 1  # single trials cannot show any excess
    family, freedom = model.family.wider(), several.sum() - len(model.least_squares.root)
    if not family or freedom <= 0 or chdtrc(freedom, errors[several] @ errors[several]) >= 0.01:
        return None
    parameters = family.parameters(shared_sigma_prior(model.priors, model.outcome), None)
    choices = (*model.choices, Choice("likelihood", family.reason, is_notice=True))
    return replace(model, family=family, family_parameters=parameters, choices=choices)


def _with_final_priors(model: RegressionModel) -> RegressionModel:
    design, outcome, data, choices = model.design, model.outcome, model.least_squares, model.choices
    adapts = model.priors.preset == "weak" and not outcome.linked
    means, sds = model.prior_means.copy(), _weak_sds(model) if adapts else model.prior_sds.copy()
    wider = sds > model.prior_sds
    for position, stated in stated_priors(model.priors, design, outcome).items():
        (means[position], sds[position]), wider[position] = stated, False
    require_in_scale(
        means, sds, outcome.unit / outcome.scale * np.sqrt(data.n) / data.column_norms, design.names
    )
    if wider.any():
        names = listed(design.names[position] for position in np.flatnonzero(wider))
        choices += (Choice("priors", f"The prior was widened for {names}, so that it stays weak here."),)
    return replace(model, prior_means=means, prior_sds=sds, choices=choices)


def _weak_sds(model: RegressionModel) -> Floats:
    data, sds = model.least_squares, model.prior_sds.copy()
    for term, span in model.design.spans.items():
        if term.holds_levels:
            # Where a small level varies far more than the whole outcome, a weak prior is in its SDs.
            codes, residuals = (
                cell_codes(term.categories),
                data.residuals * model.outcome.scale / model.outcome.unit,
            )
            squares, counts = (
                np.bincount(codes, residuals**2, term.size),
                np.bincount(codes, minlength=term.size),
            )
            level_sds = np.sqrt(squares / np.maximum(counts - 1, 1))
            sds[span] *= np.where(level_sds > 1.5, level_sds, 1)
        # The data can put a coefficient far outside any fixed prior, as they do for x beside x².
        distance = np.abs(data.best[span] - model.prior_means[span])
        if not (model.priors.width_for(term) or term.is_learnt) and (far := distance > 2 * sds[span]).any():
            far &= distance > 3 * data.standard_errors[span]
            sds[span] = np.where(far, 2 * distance, sds[span])
    return sds


def _with_spreads(
    model: RegressionModel, grouping: Sequence[Category], spread: str, engine: str
) -> RegressionModel:
    if spread == "shared" or not (grouping and model.family.spread):
        return model
    if spread == "auto":
        groups, choice = _default_groups(model, grouping, engine)
        model = replace(model, choices=(*model.choices, choice))
    elif not (groups := spreads.finest_groups(grouping, model.design, model.least_squares)):
        raise InputError(
            "The groups are too small, or the model too large, for each group to have its own spread. "
            "Choose one shared spread."
        )
    if not groups:
        return model
    is_stated = "sigma" in dict(model.priors.changed)
    prior = model.parameters["sigma"].prior if is_stated else spreads.near_pooled(groups, model.evened)
    assert not isinstance(prior, Normals)
    return replace(model, family_parameters=model.family.parameters(prior, groups))


def _default_groups(
    model: RegressionModel, grouping: Sequence[Category], engine: str
) -> tuple[Groups | None, Choice]:
    if engine == "quadratic":
        why = "the quadratic approximation needs that"
    elif model.priors.preset == "textbook" or "sigma" in dict(model.priors.changed):
        why = "the priors describe a single sigma"
    elif model.varying:
        why = "the rows are grouped, and their units already differ"
    elif model.outcome.two_valued:
        why = "with two values, a group's spread says nothing that its mean does not"
    elif not (groups := spreads.finest_groups(grouping, model.design, model.least_squares)):
        why = "the groups are too small, or the model too large, for more"
    else:
        crossing = crossed(one.name for one in groups.categories)
        variances = spreads.group_variances(groups, model.least_squares)
        if not spreads.would_mislead(variances, model.design, model.least_squares):
            return groups, Choice(
                "spread",
                phrase(f"Each level of {mention(crossing)} has its own spread, as groups may differ."),
            )
        reason = phrase(
            f"An effect seems to differ between the levels of {mention(crossing)}. All groups were given "
            "one spread, so that the result is its average over the rows. An interaction would show the "
            "difference."
        )
        return None, Choice("spread", reason, is_notice=True)
    return None, Choice("spread", f"All groups share one spread, because {why}.")
