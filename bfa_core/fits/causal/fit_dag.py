"""`fit_dag`: one regression for each node that can have an unbiased one."""

import zlib
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from bfa_core.causal import Dag
from bfa_core.causal.identification import is_unconfounded
from bfa_core.errors import InputError, require_one_of
from bfa_core.fits.causal.fit import DagFit
from bfa_core.fits.causal.kept import KeptEquations, Reuse, fit_afresh
from bfa_core.fits.causal.routes import as_observed, can_be_modelled
from bfa_core.fits.causal.subset import is_constant, only_rows
from bfa_core.fits.fit import check_run_options
from bfa_core.fits.imputing import imputed_for
from bfa_core.fits.ordered_scales import with_scales
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.fits.regression.regress import fit_formula
from bfa_core.inference.posterior import Progress, no_progress, part_of
from bfa_core.models.columns import column, require_variation
from bfa_core.models.counts import as_cases, with_any_trial
from bfa_core.models.defaults import clusters_for, default_outcome, forms_for
from bfa_core.models.derived import derived_among
from bfa_core.models.families import FAMILIES, OutcomeChoice
from bfa_core.models.forms import CurveChoice, Focus
from bfa_core.models.imputed_rows import MISSING
from bfa_core.models.model import Formula
from bfa_core.models.outcome import two_values
from bfa_core.models.pooling import usable_units
from bfa_core.models.priors import PriorChoice, Priors
from bfa_core.models.units import INDEPENDENT_ROWS, ClusterChoice, Clusters
from bfa_core.models.variables import Numeric, Variables, is_category, take_variables


def dag_variables(
    frame: pd.DataFrame,
    names: Iterable[str],
    categorical: Iterable[str],
    standardize: bool,
    sizes: Mapping[str, str],
    clusters: Clusters = INDEPENDENT_ROWS,
    time: str | None = None,
) -> Variables:
    """`sizes` names the column of trials or exposure of each node that has one."""
    coded, nodes = [categorical] if isinstance(categorical, str) else list(map(str, categorical)), list(names)
    if isinstance(frame, pd.DataFrame) and frame.columns.inferred_type != "string":
        frame = frame.rename(columns=str)  # a DAG's names are text
    if not nodes:
        raise InputError("The DAG has no observed variable yet. Add an arrow between two columns.")
    for name in coded:
        column(frame, name)
    labels = [name for name in nodes if is_category(column(frame, name)) or name in coded]
    for node, size in sizes.items():
        if size in (node, *labels):
            raise InputError(
                f"“{size}” cannot be the trials or exposure, and also the outcome or a category."
            )
    numeric = [name for name in dict.fromkeys([*nodes, *sizes.values()]) if name not in labels]
    variables = take_variables(
        frame, numeric, labels, standardize, counted=[*sizes, *sizes.values()], clusters=clusters, time=time
    )
    for name in nodes:
        if isinstance(node_column := variables.columns[name], Numeric):
            require_variation(name, node_column.values)
    return with_scales(variables, frame, labels)


def outcome_choices(
    families: Mapping[str, str | OutcomeChoice] | None,
) -> tuple[dict[str, OutcomeChoice], dict[str, str]]:
    """With the column of trials or exposure of each node that has one."""
    choices = {
        name: one if isinstance(one, OutcomeChoice) else OutcomeChoice(one)
        for name, one in (families or {}).items()
    }
    sizes = {name: str(one.size) for name, one in choices.items() if one.size is not None}
    return choices | {name: replace(choices[name], size=size) for name, size in sizes.items()}, sizes


def fit_dag(
    frame: pd.DataFrame,
    dag: Dag | str,
    priors: PriorChoice = "weak",
    standardize: bool = True,
    engine: str = "auto",
    seed: int = 0,
    *,
    node_priors: Mapping[str, PriorChoice] | None = None,
    families: Mapping[str, str | OutcomeChoice] | None = None,
    interactions: Mapping[str, Iterable[tuple[str, str]]] | None = None,
    curves: CurveChoice = "auto",
    categorical: Iterable[str] = (),
    spread: str = "auto",
    clusters: ClusterChoice = "auto",
    time: str | None = "auto",
    counts: str | None = None,
    missing: str = "drop",
    progress: Progress = no_progress,
    _kept: KeptEquations | None = None,
) -> DagFit:
    """Regress each node on its parents, all on the rows that have every observed node.

    `node_priors` replaces `priors` for single nodes. `families` gives a node's family, or an `OutcomeChoice`
    with its trials, exposure or event. By default a node is binary if it has two values, ordinal or unordered
    if it has more labels, and otherwise normal. `interactions` gives a node's pairs of interacting parents;
    by default they are found from the data. `curves` holds in every equation. The rest is as for `regress`.
    """
    check_run_options(engine, seed)
    graph = dag if isinstance(dag, Dag) else Dag.parse(dag)
    common, own = Priors.of(priors), {name: Priors.of(one) for name, one in (node_priors or {}).items()}
    if unknown := [name for name in (*own, *(families or {})) if name not in graph.observed]:
        raise InputError(f"“{unknown[0]}” has priors or a family, but is not an observed node of the DAG.")
    pairs = {name: list(some) for name, some in (interactions or {}).items()}
    for name, some in pairs.items():
        if strangers := {one for pair in some for one in pair} - ({*graph.parents(name)} - graph.latent):
            raise InputError(
                f"“{min(strangers)}” is in an interaction for “{name}”, but is not its observed parent."
            )
    choices, sizes = outcome_choices(families)
    frame = as_cases(frame, counts, [*graph.observed, *sizes.values()], clusters)
    frame = with_any_trial(frame, choices)
    grouping = clusters_for(clusters, common, engine)
    (forms := forms_for(curves, common, engine)).require_among(graph.observed)
    forms = replace(forms, finds_interactions=forms.finds_interactions and interactions is None)
    coded = categorical if isinstance(categorical, str) else list(categorical)

    def take(table: pd.DataFrame) -> Variables:
        taken = dag_variables(table, graph.observed, coded, standardize, sizes, clusters=grouping, time=time)
        return replace(taken, forms=forms, arrows=frozenset(graph.arrows))

    require_one_of("missing", missing, MISSING)
    reuse: Reuse = fit_afresh
    prepare: Callable[[], Variables] = partial(take, frame)
    imputed: Hashable = None
    if missing == "impute":
        formulas = {
            name: Formula.of(
                [one for one in graph.parents(name) if one not in graph.latent], pairs.get(name, ())
            )
            for name in graph.order
            if name not in graph.latent
        }
        prepare = partial(imputed_for, frame, take, formulas, choices, seed, progress)
        imputed = tuple(formulas.items()), tuple(choices.items())  # imputations depend on the arrows
    if _kept:
        sized = tuple((name, choices[name]) for name in sizes)
        shared = graph.observed, tuple(coded), sized, standardize, grouping, time, counts, forms
        kept = _kept.variables((*shared, spread, engine, seed, imputed), prepare)
        variables, reuse = replace(kept, arrows=frozenset(graph.arrows)), _kept.for_next_dag()
    else:
        variables = prepare()
    usable_units(variables, [])  # a grouping that suits no equation is refused at once
    for name, choice in choices.items():
        if (
            FAMILIES[choice.family].takes_event
            and not FAMILIES[choice.family].has_levels
            and choice.size is None
            and not two_values(variables.columns[name])
        ):
            raise InputError(
                f"The yes/no (binary) family needs a node with two values, unlike “{name}”. If it counts "
                "successes, choose the column of trials too."
            )
    chosen = _Chosen(graph, common, own, choices, pairs, spread, engine, int(seed))
    fit = _fit_equations(chosen, variables, progress, reuse)
    common.require_used([one.spec.design for one in fit.equations.values()])
    return replace(fit, _on_rows=lambda keep: _fit_equations(chosen, only_rows(variables, keep), no_progress))


class _Chosen(NamedTuple):
    graph: Dag
    common: Priors
    own: Mapping[str, Priors]
    choices: Mapping[str, OutcomeChoice]
    pairs: Mapping[str, list[tuple[str, str]]]
    spread: str
    engine: str
    seed: int


def _fit_equations(
    request: _Chosen, variables: Variables, progress: Progress, reuse: Reuse = fit_afresh
) -> DagFit:
    graph, common, own, choices, pairs, spread, engine, seed = request
    constant = {name for name, one in variables.columns.items() if is_constant(one)}
    # The front door's last step reads the cause as it was observed, while the first sees it set.
    twins = {
        as_observed(name): replace(one, name=as_observed(name)) for name, one in variables.columns.items()
    }

    def regress(
        y: str, predictors: tuple[str, ...], focus: Focus, is_own: bool, report: Progress = no_progress
    ) -> RegressionFit:
        predictors = tuple(name for name in predictors if name not in constant)
        columns = {name: twins[name] for name in predictors if name in twins} | dict(variables.columns)
        # Priors that were set for an arrow's coefficient say nothing about a total effect.
        chosen = own.get(y, common) if is_own else replace(common, changed=())
        # A shared seed would correlate the equations' draws, and products of their slopes would be wrong.
        own_seed = zlib.crc32(repr((seed, y, predictors)).encode())
        choice = choices.get(y) or default_outcome(variables.columns[y])
        # Only the normal family has a quadratic approximation.
        own_engine = "auto" if engine == "quadratic" and not FAMILIES[choice.family].is_gaussian else engine
        formula = Formula.of(predictors, [pair for pair in pairs.get(y, ()) if set(pair) <= set(predictors)])
        fit = partial(
            fit_formula,
            replace(variables, columns=columns, forms=replace(variables.forms, focus=focus)),
            y,
            formula,
            spread=spread,
            engine=own_engine,
            seed=own_seed,
            progress=report,
            strict=False,
            choice=choice,
        )
        # The arrows matter only where they decide which predictor is calculated from which.
        derived = derived_among([columns[name] for name in predictors], variables.arrows)
        calculated = tuple(one.column.name for one in derived)

        def under(priors: Priors, **more: Any) -> RegressionFit:
            # A fit that may be reweighted must never stand in for one that others are reweighted from.
            may_reweight = bool(more) and priors != Priors(priors.preset)
            request = y, formula, focus, is_own, priors, choice, calculated, may_reweight
            return reuse(request, partial(fit, priors, **more))

        known = equations.get(y) if is_own else None
        return under(chosen, known=known, fit_under=None if reuse is fit_afresh else under)

    equations: dict[str, RegressionFit] = {}
    unfitted = {}
    for done, name in enumerate(graph.order):
        parents = tuple(parent for parent in graph.parents(name) if parent not in graph.latent)
        if (
            parents
            and name in variables.columns
            and can_be_modelled(variables.columns[name])
            and choices.get(name, OutcomeChoice()).has_equation
            and is_unconfounded(graph, name)
        ):
            report = part_of(progress, done, len(graph.order))
            try:
                equations[name] = regress(name, parents, Focus(), True, report)
            except InputError as error:
                # Most questions do not need every equation.
                unfitted[name] = str(error)
    return DagFit(graph, variables, equations, seed, _regress=regress, unfitted=unfitted)
