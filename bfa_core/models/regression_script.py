"""A regression, or the equations of a DAG, written out as a stand-alone PyMC script.

Variables get generated names. Users' text enters only through repr(), so it can never become code.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from bfa_core.models.design import Category, Numeric
from bfa_core.models.distributions import sigma_parameters
from bfa_core.models.families import MEAN_NU_MINUS_ONE, MIN_DISPERSION
from bfa_core.models.model import Column, RegressionModel, columns_of
from bfa_core.models.outcome import Response
from bfa_core.models.script import array_code, imports, reading


def regression_script(models: Sequence[RegressionModel], seed: int, data_file: str | None) -> str:
    columns = columns_of(models)
    ids = {one: f"{'x' if isinstance(one, Numeric) else 'c'}{number}" for number, one in enumerate(columns)}
    if len(models) == 1:
        ids[columns[0]] = "y"
    lines: list[str] = []
    names: dict[str, str] = {}
    for model in models:
        equation, labels = _equation(model, ids, "" if len(models) == 1 else f"_{ids[model.columns[0]]}")
        lines += ["", *equation]
        names |= labels
    counted = {
        one
        for model in models
        if isinstance(model.outcome, Response)
        for one in (model.outcome.column, model.outcome.size)
    }
    scaled = {one for model in models for one in (model.outcome, *model.predictors.values())}
    data = "\n\n".join(
        _data(one, ids[one], position, data_file, one in counted, one in scaled)
        for position, one in enumerate(columns)
    )
    body = "\n".join(f"    {line}".rstrip() for line in lines[1:])
    labelled = "".join(f"    {name!r}: {label!r},\n" for name, label in names.items())
    return f'''"""Bayesian regression. Needs: pip install pymc nutpie matplotlib"""

{imports(data_file)}

{reading(data_file)}# The {models[0].design.n:,} complete rows.

{data}

with pm.Model() as model:
{body}

# What the dashboard calls each parameter.
labels = {{
{labelled}}}

if __name__ == "__main__":
    trace = pm.sample(2500, chains=4, target_accept=0.9, random_seed={seed}, model=model)
    summary = az.summary(trace, ci_prob=0.95, ci_kind="hdi", round_to=4)
    summary = summary.loc[list(labels)].rename(index=labels)
    print(summary.to_string().encode("ascii", "backslashreplace").decode())
'''


def _data(
    column: Column, name: str, position: int, data_file: str | None, counted: bool, scaled: bool
) -> str:
    if isinstance(column, Category):
        heading = f"# {column.name!r}, coded from 0 as {list(column.levels)!r}"
        return f"{heading}\n{name} = {array_code(column.codes, position, data_file)}"
    targets = " = ".join([f"raw_{name}"] * counted + [name] * scaled)
    text = f"# {column.name!r}\n{targets} = {array_code(column.values, position, data_file)}"
    return (
        f"{text}\n{name} = ({name} - {name}.mean()) / {name}.std(ddof=1)"
        if column.standardised and scaled
        else text
    )


def _equation(
    model: RegressionModel, ids: Mapping[Column, str], suffix: str
) -> tuple[list[str], dict[str, str]]:
    prefix = f"{model.columns[0].name}: " if suffix else ""
    lines, parts, labels = [f"# The model for {model.outcome.name!r}"], [], {}

    def declare(name: str, distribution: str, arguments: Sequence, shown: Sequence[str] | None) -> None:
        shape = f", shape={len(shown)}" if shown else ""
        lines.append(f'{name} = pm.{distribution}("{name}", {", ".join(map(_compact, arguments))}{shape})')

    def label(name: str, shown: Sequence[str], indexed: bool) -> None:
        labels.update({f"{name}[{i}]" if indexed else name: prefix + one for i, one in enumerate(shown)})

    for term, span in model.design.spans.items():
        name = "_".join([term.symbol, *(ids[one] for one in term.columns)]) + suffix
        priors = [model.prior_means[span], model.prior_sds[span]]
        declare(name, "Normal", priors, term.names() if term.categories else None)
        label(name, term.names(), bool(term.categories))
        index = f"[{_cell_index(term.categories, ids)}]" if term.categories else ""
        parts.append(" * ".join([name + index, *(ids[one] for one in term.numerics)]))

    lines.append(f"mu = {' + '.join(parts)}")
    if model.sigma_prior is None:
        return [*lines, _likelihood(model, ids, "", "")], labels
    groups, sigma = model.spread_groups, f"sigma{suffix}"
    distribution, arguments = sigma_parameters(model.sigma_prior)
    shown = groups.names if groups else None
    if distribution == "InverseGamma":
        declare(f"variance{suffix}", distribution, arguments, shown)
        lines.append(f'{sigma} = pm.Deterministic("{sigma}", pm.math.sqrt(variance{suffix}))')
    else:
        declare(sigma, distribution, arguments, shown)
    label(sigma, shown or ["sigma"], bool(groups))
    if groups and len(groups.categories) == 1:
        sigma += f"[{ids[groups.categories[0]]}]"
    elif groups:
        cells = np.ravel_multi_index(tuple(groups.levels), [len(one.levels) for one in groups.categories])
        lines.append(f"cells = {cells.tolist()}  # the combinations of levels that occur")
        sigma += f"[np.array([cells.index(cell) for cell in {_cell_index(groups.categories, ids)}])]"
    nu = f"nu{suffix}"
    if model.family.name == "robust":
        lines.append(
            f'{nu} = pm.Deterministic("{nu}", 1 + pm.Exponential("{nu}_minus_one", 1 / {MEAN_NU_MINUS_ONE}))'
        )
        label(nu, ["nu"], False)
    return [*lines, _likelihood(model, ids, sigma, nu)], labels


def _likelihood(model: RegressionModel, ids: Mapping[Column, str], sigma: str, nu: str) -> str:
    outcome, name = model.outcome, ids[model.columns[0]]
    if not isinstance(outcome, Response):
        start = f'pm.StudentT("{name}", {nu}, ' if model.family.name == "robust" else f'pm.Normal("{name}", '
        return f"{start}mu=mu, sigma={sigma}, observed={name})"
    column, size = outcome.column, f"raw_{ids[outcome.size]}" if outcome.size else "1"
    if isinstance(column, Category):
        observed = f"({name} == {column.position(outcome.event)}) * 1"
    elif outcome.event is not None:
        observed = f"(raw_{name} == {float(outcome.event)!r}) * 1"
    else:
        observed = f"raw_{name}.astype(int)"
    if model.family.name == "binary" and sigma:
        a, b = (f"pm.math.sigmoid({mu}) / ({sigma}**2 + {MIN_DISPERSION})" for mu in ("mu", "-mu"))
        return f'pm.BetaBinomial("{name}", n={size}, alpha={a}, beta={b}, observed={observed})'
    if model.family.name == "binary":
        return f'pm.Binomial("{name}", {size}, logit_p=mu, observed={observed})'
    rate = f"mu={size} * pm.math.exp(mu)"
    if not sigma:
        return f'pm.Poisson("{name}", {rate}, observed={observed})'
    shape = f"alpha=1 / ({sigma}**2 + {MIN_DISPERSION})"
    return f'pm.NegativeBinomial("{name}", {rate}, {shape}, observed={observed})'


def _cell_index(categories: Sequence[Category], ids: Mapping[Column, str]) -> str:
    index = ids[categories[0]]
    for category in categories[1:]:
        index = f"({index} * {len(category.levels)} + {ids[category]})"
    return index


def _compact(values: object) -> str:
    numbers = np.array(values, dtype=float, ndmin=1)
    return repr(numbers[0].item()) if (numbers == numbers[0]).all() else f"np.array({numbers.tolist()})"
