"""Stand-alone PyMC scripts, built from the same source that the NUTS engine runs.

Users' text enters a script only through repr(), so it can never become code.
"""

import textwrap
from importlib.resources import files

import numpy as np

from bfa_core.models.correlation import CorrelationModel


def quoted_model(file_name: str) -> str:
    """The imports and the model, without the file's own docstring."""
    source = files("bfa_core.models").joinpath(file_name).read_text(encoding="utf-8")
    return "import arviz as az\n" + source[source.index("import numpy") :]


def array_literal(values: np.ndarray, max_rows: int | None) -> str:
    """Every digit of every value or, for display, the first `max_rows` of them."""
    cells = ", ".join(map(repr, values[:max_rows].tolist()))
    lines = textwrap.wrap(cells, 96) if len(values) < 10_000 or max_rows else [cells]
    if max_rows is not None and len(values) > max_rows:
        lines.append(f"# ... and {len(values) - max_rows:,} more in the downloaded script")
    return "np.array([\n" + "".join(f"    {line}\n" for line in lines) + "])"


def correlation_script(model: CorrelationModel, seed: int, max_rows: int | None) -> str:
    x, y = model.x, model.y
    names = ["rho", "mu_x", "mu_y", "sigma_x", "sigma_y", *(["nu"] if model.robust else [])]
    scaled_by = "20% trimmed mean and 1.4826 x MAD" if model.robust else "mean and SD"
    return f'''"""{"Robust " if model.robust else ""}Bayesian correlation. Needs: pip install pymc nutpie"""

{quoted_model("correlation_pymc.py")}

# The {len(x.values):,} complete rows.
columns = {{"x": {str(x.name)!r}, "y": {str(y.name)!r}}}
x = {array_literal(x.values, max_rows)}
y = {array_literal(y.values, max_rows)}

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
