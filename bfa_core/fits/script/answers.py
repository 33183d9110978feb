"""Estimands as NumPy code. It takes none of the shortcuts of `estimands.py`, so it also checks them."""

from collections.abc import Mapping, Sequence
from textwrap import indent

import numpy as np

from bfa_core.errors import InputError
from bfa_core.fits.equation import Equations
from bfa_core.fits.estimands import Answer, Estimand, is_straight, other_causes
from bfa_core.models.model import RegressionModel
from bfa_core.models.pymc_source import varying_ids
from bfa_core.models.terms.varying import Varying
from bfa_core.models.variables import Ids, Values, cell_code_source

TAB = "    "
# A simulated mediator adds noise. With this many people for each row, that is small beside the posterior's.
COPIES = 20


def is_simulated(route: Equations) -> bool:
    return len(route) > 1 and not is_straight(route)


def answers_code(answers: Sequence[Answer], route: Equations, ids: Ids, scopes: Ids) -> str:
    """Defines `answers`. `scopes` holds what PyMC puts before the names in each equation."""
    lines = []
    if any(one.estimand and not _is_linear(route, one.estimand) for one in answers):
        lines += [_averaging(route, ids, scopes), "", ""]
    lines += [
        "# Each answer in own units: what it is, its value under one draw, and how it is told.",
        "answers = [",
    ]
    for label, estimand, is_ratio, over in answers:
        value = _estimate(route, estimand, ids, scopes) if estimand else "0.0"
        if over:
            value = f"np.log(({value}) / ({_estimate(route, over, ids, scopes)}))"
        lines.append(f"    ({label!r}, lambda draw: {value}, np.{'exp' if is_ratio else 'asarray'}),")
    return "\n".join([*lines, "]"])


def _is_linear(route: Equations, estimand: Estimand) -> bool:
    """Whether it is a weighted sum of one equation's coefficients."""
    return estimand.on_link_scale and len(route) == 1 and not other_causes(route, estimand.settings)


def _estimate(route: Equations, estimand: Estimand, ids: Ids, scopes: Ids) -> str:
    name, equation = [*route.items()][-1]
    outcome = equation.spec.outcome
    if _is_linear(route, estimand):
        matrix = equation.spec.design.matrix(estimand.settings)
        weights = outcome.scale * (np.array(estimand.weights)[:, None] * matrix).sum(axis=0)
        used = np.flatnonzero(weights)
        total = f'draw["{scopes[name]}coefficients"][{used.tolist()}] @ {weights[used].tolist()}'
    else:
        rows = " & ".join(f"np.isin({ids[one.name]}, {codes})" for one, codes in estimand.among.items())
        if estimand.rows is not None:
            rows = " & ".join(
                filter(None, [rows, f"np.isin(np.arange(len({ids[name]})), {estimand.rows.tolist()})"])
            )
        parts = []
        for weight, point in zip(estimand.weights, estimand.points(), strict=True):
            arguments = [
                "draw",
                _settings(point.settings, ids),
                _settings(point.last_step, ids),
                rows or "slice(None)",
            ]
            parts.append(f"{weight * outcome.scale!r} * average({', '.join(arguments)})")
        total = " + ".join(parts)
    return f"{shift!r} + {total}" if (shift := estimand.shift(outcome)) else total


def _settings(values: Values, ids: Ids) -> str:
    if any(one.size > 1 for one in values.values()):
        raise InputError("A script can hold a category at one level only, not at a mix of levels.")
    return repr({ids[name]: one.item() for name, one in values.items()})


def _averaging(route: Equations, ids: Ids, scopes: Ids) -> str:
    (*mediators, last), simulates = route, is_simulated(route)
    columns = ", ".join(f'"{one}": {one}' for one in ids.values())
    lines = [
        '"""The outcome, averaged over rows, with `settings` in every equation, `last_step` in the last."""',
        f"columns = {{{columns}}}",
        f"copies = {COPIES if simulates else 1}",
        "observed = {name: np.tile(one[rows], copies) for name, one in columns.items()}",
        f'people, blank = observed | settings, np.zeros(len(observed["{ids[last]}"]))',
    ]
    if simulates:
        lines.append('rng = np.random.default_rng(draw["seed"])  # the same luck under each setting')
    for name in route:
        model = route[name].spec
        size = f'observed["{ids[model.outcome.size.name]}"]' if model.outcome.size else "blank + 1"
        lines += ["", f"# {model.outcome.name!r}", f'b, size = draw["{scopes[name]}coefficients"], {size}']
        eta = f"sum(b[position] * weight for position, weight in terms_for_{ids[name]}(**{{}}))"
        lines.append(f"eta = blank + {eta.format('people' if name in mediators else 'people | last_step')}")
        terms, family = {term: scopes[name] + one for term, one in varying_ids(model).items()}, model.family
        if simulates if name in mediators else family.mean_code:
            lines += ["people |= last_step"] * (name not in mediators) + _parameters(model, ids, scopes[name])
        if terms and (simulates if name in mediators else family.link.scale):
            cases = "people" if name in mediators else "(people | last_step)"
            lines += _new_units(
                terms, {key: f'{cases}["{one}"]' for key, one in ids.items()}, name in mediators
            )
        if name not in mediators:
            mean = family.mean_code or family.link.code
            mean = f"chances @ ({mean})" if terms and family.link.scale else mean
            lines.append(f"return np.average({mean}, weights=size)")
            continue
        if simulates and "residuals" in model.family.simulation_code:
            lines.append(f"residuals = {model.outcome.to_fitted_code(ids[name])} - {eta.format('columns')}")
            lines += [f"residuals -= {term.in_units_source(ids, one)}" for term, one in terms.items()]
        result = model.family.simulation_code if simulates else "eta"
        if levels := model.outcome.levels:
            result = f"np.take({levels.stored.tolist()}, {result})"
        elif stored := model.outcome.stored_as:
            result = f"np.where({result}, {stored[1]!r}, {stored[0]!r})"
        elif not model.outcome.linked:
            result = f"{model.outcome.centre!r} + {model.outcome.scale!r} * ({result})"
        lines.append(f'people["{ids[name]}"] = {result}')
    return "def average(draw, settings, last_step, rows):\n" + indent("\n".join(lines), TAB)


def _new_units(terms: Mapping[Varying, str], people: Ids, is_mediator: bool) -> list[str]:
    """A mediator's units are simulated. The outcome's are averaged over, on a fine grid."""
    variance = " + ".join(term.variance_source(people, name) for term, name in terms.items())
    lines = [f"between_units = np.sqrt(blank + {variance})"]
    if further := next(iter(terms)).further:
        # Each level has its own luck, the reference too. Simulated units stand in for a grid.
        shape = "len(eta)" if is_mediator else "2000, 1"
        lines += [] if is_mediator else ["rng, chances = np.random.default_rng(0), np.full(2000, 1 / 2000)"]
        lines.append(f"luck = between_units * rng.standard_normal(({len(further) + 2}, {shape})) / 2**0.5")
        return lines + [f"{one} = {one} + luck[{i}] - luck[-1]" for i, one in enumerate(("eta", *further))]
    if is_mediator:
        return [*lines, "eta = eta + between_units * rng.standard_normal(len(eta))"]
    return [
        *lines,
        "grid = np.linspace(-10, 10, 81)",
        "chances = np.exp(-(grid**2) / 2) / np.exp(-(grid**2) / 2).sum()",
        "eta = eta + grid[:, None] * between_units",
    ]


def _parameters(model: RegressionModel, ids: Ids, scope: str) -> list[str]:
    """Each person's parameters. A combination of levels that no row has takes the pooled value."""
    lines, people = [], {name: f'people["{one}"]' for name, one in ids.items()}
    lines += [f"{name} = {one.source(people)}" for name, one in model.family.settled.items()]
    for one in model.family_parameters:
        code = f'draw["{scope}{one.name}"]'
        if one in model.further:
            terms = f"terms_for_{ids[model.outcome.column.name]}(**people)"
            code = f"blank + sum({code}[position] * weight for position, weight in {terms})"
        if groups := one.groups:
            known = f"np.isin({cell_code_source(groups.categories, people)}, {groups.cells.tolist()})"
            pooled = f"np.average({code} ** 2, weights={groups.counts.tolist()}) ** 0.5"
            code = f"np.where({known}, {code}[{groups.source(people)}], {pooled})"
        lines.append(f"{one.name} = {code}")
    if model.spread_shape:
        lines.append(f"sigma = sigma * {model.spread_shape.source(people)}")
    return lines
