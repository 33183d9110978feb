"""Stand-alone PyMC scripts, built from the same source that the NUTS engine runs.

Users' text enters a script only through repr(), so it can never become code.
"""

from importlib.resources import files

import numpy as np

from bfa_core.models.correlation.model import CorrelationModel


def imports(data_file: str | None) -> str:
    return (
        "import arviz as az\nimport numpy as "
        f"np\n{'import pandas as pd\n' * bool(data_file)}import pymc as pm"
    )


def reading(data_file: str | None) -> str:
    if not data_file:
        return ""
    return (
        "# As text, so that no label is taken for a missing value.\ndata = "
        f"pd.read_csv({data_file!r}, dtype=str, keep_default_na=False)\n"
    )


def array_code(values: np.ndarray, position: int, data_file: str | None) -> str:
    """Code that gives a column's numbers or a category's codes, from the file if there is one."""
    if data_file:
        column = f"data.iloc[:, {position}]"
        return f"{column}.to_numpy(float)" if values.dtype.kind == "f" else f"pd.factorize({column})[0]"
    cells = list(map(repr, values.tolist()))
    lines = (", ".join(cells[first : first + 10]) for first in range(0, len(cells), 10))
    return "np.array([\n" + "".join(f"    {line},\n" for line in lines) + "])"


def _quoted_model() -> str:
    source = files("bfa_core.models.correlation").joinpath("pymc_source.py").read_text(encoding="utf-8")
    return source[source.index("def build_model") :]


def correlation_script(model: CorrelationModel, seed: int, data_file: str | None) -> str:
    x, y = model.x, model.y
    names = ["rho", "mu_x", "mu_y", "sigma_x", "sigma_y", *(["nu"] if model.robust else [])]
    scaled_by = "20% trimmed mean and 1.4826 x MAD" if model.robust else "mean and SD"
    return f'''"""Bayesian correlation. Needs: pip install pymc nutpie matplotlib"""

{imports(data_file)}


{_quoted_model()}

{reading(data_file)}# The {len(x.values):,} complete rows.
columns = {{"x": {str(x.name)!r}, "y": {str(y.name)!r}}}
x = {array_code(x.values, 0, data_file)}
y = {array_code(y.values, 1, data_file)}

# Each column's {scaled_by}.
centre_x, scale_x = {x.centre!r}, {x.scale!r}
centre_y, scale_y = {y.centre!r}, {y.scale!r}

if __name__ == "__main__":
    zx, zy = (x - centre_x) / scale_x, (y - centre_y) / scale_y
    model = build_model(zx, zy, a={model.prior.a!r}, b={model.prior.b!r}, robust={model.robust})
    trace = pm.sample(2500, chains=4, target_accept=0.9, random_seed={seed}, model=model)

    # Back to the columns' own units.
    posterior = trace.posterior
    posterior["mu_x"] = centre_x + scale_x * posterior["mu_x"]
    posterior["mu_y"] = centre_y + scale_y * posterior["mu_y"]
    posterior["sigma_x"] = scale_x * posterior["sigma_x"]
    posterior["sigma_y"] = scale_y * posterior["sigma_y"]

    print(ascii(columns))
    names = {names!r}
    print(az.summary(trace, var_names=names, ci_prob=0.95, ci_kind="hdi", round_to=4).to_string())
'''
