"""Stand-alone scripts: the PyMC source that NUTS runs, its data, and the answer worked out again in NumPy.

Variables get generated names. Users' text enters only through repr(), so it can never become code.
"""

from collections.abc import Mapping, Sequence
from textwrap import indent

import numpy as np

from bfa_core.fits.equation import Equations
from bfa_core.fits.estimands import Answer
from bfa_core.fits.interval import Interval
from bfa_core.fits.script.answers import TAB, answers_code, is_simulated
from bfa_core.fits.script.pooled import pooled_code
from bfa_core.models.correlation.model import CorrelationModel
from bfa_core.models.correlation.pymc_source import correlation_source, sampled_names
from bfa_core.models.imputed_rows import ImputedRows
from bfa_core.models.pymc_source import column_ids, parameter_ids, regression_source, varying_ids
from bfa_core.models.variables import Category, Column


def _opening(title: str, rows: int, data_file: str | None) -> str:
    lines = [
        f'"""{title}. Needs: pip install pymc nutpie matplotlib"""',
        "",
        "import arviz as az",
        "import numpy as np",
    ]
    lines += ["import pandas as pd", "import pymc as pm", ""] if data_file else ["import pymc as pm", ""]
    if data_file:
        lines.append("# As text, so that no label is taken for a missing value.")
        lines.append(f"data = pd.read_csv({data_file!r}, dtype=str, keep_default_na=False)")
    return "\n".join([*lines, f"# The {rows:,} rows used."])


def _array(values: np.ndarray, position: int, data_file: str | None) -> str:
    """Code that gives a column's numbers or a category's codes, from the file if there is one."""
    if data_file:
        column = f"data.iloc[:, {position}]"
        return f"{column}.to_numpy(float)" if values.dtype.kind == "f" else f"pd.factorize({column})[0]"
    cells = list(map(repr, values.tolist()))
    lines = (", ".join(cells[first : first + 10]) for first in range(0, len(cells), 10))
    return "np.array([\n" + "".join(f"    {line},\n" for line in lines) + "])"


def _sampling(seed: int) -> str:
    return f"trace = pm.sample(2500, chains=4, target_accept=0.9, random_seed={seed}, model=model)"


def reporting_code(interval: Interval) -> str:
    return f"""def show(text):
    print(text.encode("ascii", "backslashreplace").decode())


def report(label, draws, transform=np.asarray):
    ends = az.{interval.kind}(np.ravel(draws), prob={float(interval.prob)})
    median, lower, upper = transform([np.median(draws), *ends])
    show(f"{{label}}: {{median:.8g}} ({interval}: {{lower:.8g}} to {{upper:.8g}})")"""


def _summary_options(interval: Interval) -> str:
    return f'ci_prob={float(interval.prob)}, ci_kind="{interval.kind}", round_to=4'


def correlation_script(model: CorrelationModel, seed: int, data_file: str | None, interval: Interval) -> str:
    x, y = model.x, model.y
    names, units = sampled_names(model), model.units
    unit = f"unit = {_array(units.codes, 2, data_file)}  # {units.name!r}\n" if units else ""
    in_own_units = f"""
    # Back to the columns' own units.
    posterior["mu_x"] = {x.centre!r} + {x.scale!r} * posterior["mu_x"]
    posterior["mu_y"] = {y.centre!r} + {y.scale!r} * posterior["mu_y"]
    posterior["sigma_x"] = {x.scale!r} * posterior["sigma_x"]
    posterior["sigma_y"] = {y.scale!r} * posterior["sigma_y"]
"""
    return f"""{_opening("Bayesian correlation", len(x.values), data_file)}
x = {_array(x.values, 0, data_file)}  # {x.name!r}
y = {_array(y.values, 1, data_file)}  # {y.name!r}
{unit}
# {model.basis.sentence!r}
with pm.Model() as model:
{indent(str(correlation_source(model)), TAB)}


{reporting_code(interval)}


if __name__ == "__main__":
    {_sampling(seed)}
    posterior = trace.posterior
{in_own_units if "mu_x" in names else ""}
    show(az.summary(trace, var_names={names!r}, {_summary_options(interval)}).to_string())
    report({f"The correlation between {x.name} and {y.name}"!r}, posterior["rho"].to_numpy())
"""


def function_script(
    about: str,
    inputs: Mapping[str, np.ndarray],
    function: str,
    answers: Mapping[str, str],
    *,
    data_file: str | None,
    interval: Interval,
) -> str:
    """For a posterior that needs no sampler. Each answer is code that calls the function for its draws."""
    lines, position = [f"# {about!r}"], 0
    for name, block in inputs.items():
        columns = [_array(one, position + i, data_file) for i, one in enumerate(np.atleast_2d(block.T))]
        lines.append(
            f"{name} = " + (f"np.column_stack([{', '.join(columns)}])" if block.ndim > 1 else columns[0])
        )
        position += len(columns)
    opening = _opening("A Bayesian estimate", len(block), data_file).replace("import pymc as pm\n", "")
    reports = "\n".join(f"{TAB}report({label!r}, {code})" for label, code in answers.items())
    ending = f'if __name__ == "__main__":\n{reports}\n'
    return "\n\n\n".join(["\n".join([opening, *lines]), function.strip(), reporting_code(interval), ending])


def regression_script(
    equations: Equations,
    columns: Sequence[Column],
    answers: Sequence[Answer],
    *,
    route: Equations,
    copies: Mapping[str, str] = {},
    seed: int,
    data_file: str | None,
    interval: Interval,
) -> str:
    """`columns` are those of the data file, and `route` holds the equations that lead to the answers.

    `copies` gives further names to some columns.
    """
    ids = column_ids(columns) | (dict.fromkeys(equations, "y") if len(equations) == 1 else {})
    scopes = {name: f"{ids[name]}::" if len(equations) > 1 else "" for name in equations}
    data, models = [], []
    labels: dict[str, str] = {}
    for position, one in enumerate(columns):
        coding = f", coded from 0 as {list(one.levels)!r}" if isinstance(one, Category) else ""
        values = one.observed(slice(None))[0]
        data.append(f"# {one.name!r}{coding}\n{ids[one.name]} = {_array(values, position, data_file)}")
    for name, source in copies.items():
        ids[name] = f"{ids[source]}_observed"
        data.append(f"# {name!r}\n{ids[name]} = {ids[source]}")
    for name, equation in equations.items():
        model, lead = equation.spec, f"{name}: " if scopes[name] else ""
        remarks = [f"The model for {model.outcome.name!r}", *(repr(one.reason) for one in model.choices)]
        text = "".join(f"# {one}\n" for one in remarks) + str(regression_source(model, ids))
        models.append(f'with pm.Model("{ids[name]}"):\n{indent(text, TAB)}' if scopes[name] else text)
        blocks = {one: model.parameters[key].names for key, one in parameter_ids(model).items()}
        for term, block in varying_ids(model).items():
            is_per_sd = term.scales(in_own_units=False) != 1
            sds = [
                f"{one}, per SD" if per_sd else one
                for one, per_sd in zip(term.sd_names, is_per_sd, strict=True)
            ]
            blocks |= {f"{block}_sd": sds, f"{block}_cor": term.cor_names}
        for block, names in {"coefficients": model.design.names, **blocks}.items():
            labels |= {f"{scopes[name]}{block}[{i}]": lead + one for i, one in enumerate(names)}
    rows = next(iter(equations.values())).spec.rows
    opening = f"{_opening('Bayesian regression', len(rows.used), data_file)}\n\n{'\n\n'.join(data)}"
    body = f"""with pm.Model() as model:
{indent("\n\n".join(models), TAB)}

# What the dashboard calls each parameter. They are on the fitted scale.
labels = {{
{"".join(f"    {name!r}: {label!r},\n" for name, label in labels.items())}}}


{answers_code(answers, route, ids, scopes)}"""
    if isinstance(rows, ImputedRows):
        return f"""{opening}

{pooled_code(rows, columns, ids, body, seed, data_file)}


{reporting_code(interval)}


if __name__ == "__main__":
    for (label, transform), draws in pooled().items():
        report(label, draws, transform)
"""
    return f"""{opening}

{body}


{reporting_code(interval)}


if __name__ == "__main__":
    {_sampling(seed)}
    summary = az.summary(trace, {_summary_options(interval)})
    show(summary.loc[list(labels)].rename(index=labels).to_string())

    posterior = {{name: np.concatenate(one.to_numpy()) for name, one in trace.posterior.data_vars.items()}}
    numbers = range(0, 10_000, {5 if is_simulated(route) else 1})
    draws = [{{"seed": i}} | {{name: one[i] for name, one in posterior.items()}} for i in numbers]
    for label, answer, transform in answers:
        report(label, [answer(draw) for draw in draws], transform)
"""
