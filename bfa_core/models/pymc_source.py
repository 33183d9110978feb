"""The regression model in PyMC. The NumPy in the families and terms is its independent second statement.

Its graph does not grow with the number of terms, so it compiles as quickly for forty as for two.
"""

from collections.abc import Iterable

from bfa_core.models.further import Further
from bfa_core.models.model import RegressionModel
from bfa_core.models.serial_source import add_serial_likelihood
from bfa_core.models.source import Source
from bfa_core.models.terms.varying import Varying
from bfa_core.models.variables import Column, Ids, Numeric


def column_ids(columns: Iterable[Column]) -> dict[str, str]:
    return {one.name: f"{'x' if isinstance(one, Numeric) else 'c'}{i}" for i, one in enumerate(columns)}


def parameter_ids(model: RegressionModel) -> dict[str, str]:
    """A hyperparameter's name can hold a column's, so it gets a generated one."""
    own = {one.name for one in model.family_parameters}
    return {name: name if name in own else f"hyper{i}" for i, name in enumerate(model.parameters)}


def varying_ids(model: RegressionModel) -> dict[Varying, str]:
    return {term: f"units{i}" for i, term in enumerate(model.varying)}


def regression_source(model: RegressionModel, ids: Ids | None = None) -> Source:
    """Defines `coefficients` and each parameter, on the fitted scale, and the function `terms_for_<y>`."""
    ids = ids or column_ids(model.columns)
    design, outcome, y = model.design, model.outcome, ids[model.outcome.column.name]
    source = Source({ids[one.name]: one.observed(slice(None))[0] for one in model.columns})

    if unit := model.measured_once_in:
        source.rows = f"np.unique({ids[unit.name]}, return_index=True)[1]"
    inputs = [ids[one.name] for one in (*model.predictors.values(), *model.unit_means)]
    source.prepare(f"def terms_for_{y}({', '.join([*inputs, '**others'])}):")
    for one in design.derived:
        source.prepare(f"    {ids[one.column.name]} = {one.source(ids)}", repr(one.column.name))
    source.prepare("    return [", "each term adds coefficients[position] * weight to a row's eta")
    for term, span in design.spans.items():
        for position, weight in term.source(ids):
            place = span.start + int(position) if position.isdigit() else f"{span.start} + {position}"
            source.prepare(f"        ({place}, {weight}),", repr(term.name))
    source.prepare("    ]")
    source.prepare(f"positions, weights = zip(*terms_for_{y}({', '.join(inputs)}))")
    entries = {
        name: f"np.array(np.broadcast_arrays({y}, *{name})[1:]).T" for name in ("positions", "weights")
    }

    source.numbers("prior_means", model.prior_means)
    source.numbers("prior_sds", model.prior_sds)
    source.add(f'standard = pm.Normal("standard", shape={design.size})')
    variables = parameter_ids(model)
    for parameter in model.parameters.values():
        name = variables[parameter.name]
        prior = parameter.prior.pymc(source, name, parameter.size)
        if isinstance(parameter, Further) or parameter.labels:
            source.add(f'{name} = pm.Deterministic("{name}", {prior})')
            continue
        group = (
            source.data(f"{name}_group", parameter.groups.source(ids), per_row=True)
            if parameter.groups
            else 0
        )
        source.add(f'{name} = pm.Deterministic("{name}", {prior})[{group}]')
    if model.spread_shape:
        source.add(f"sigma = sigma * {source.data('spread', model.spread_shape.source(ids), per_row=True)}")
    if any(term.hyperparameters for term in design.terms):
        parts = (
            term.pymc_prior(f"standard[{s.start}:{s.stop}]", variables) for term, s in design.spans.items()
        )
        source.add(f"standard = pm.math.concatenate([{', '.join(parts)}])")
    source.add('coefficients = pm.Deterministic("coefficients", prior_means + prior_sds * standard)')
    if model.serial:
        add_serial_likelihood(source, model.serial, entries | {"observed": outcome.to_fitted_code(y)})
        return source
    for name, code in entries.items():
        source.data(name, code, per_row=True)
    source.add("eta = (coefficients[positions] * weights).sum(axis=1)")
    for further in model.further:
        source.add(f"{further.name} = ({further.name}[positions] * weights).sum(axis=1)")
    for varying, name in varying_ids(model).items():
        varying.pymc(source, ids, name)

    if model.family.size:
        source.data("size", ids[outcome.size.name] if outcome.size else f"np.ones(len({y}))", per_row=True)
    if outcome.levels:
        observed = f"({y}[:, None] == {outcome.levels.stored.tolist()}).argmax(axis=1)"
    elif outcome.stored_as:
        observed = f"({y} == {outcome.stored_as[1]!r}).astype(int)"
    else:
        observed = f"np.rint({y}).astype(int)" if model.family.is_discrete else outcome.to_fitted_code(y)
    source.data("observed", observed, per_row=True)
    model.family.add_likelihood(source, y, ids)
    return source
