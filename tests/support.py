"""Data and helpers shared by the tests."""

import io
import json
import re
import subprocess
import sys
import zipfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import settings

import bfa_core as bfa
from bfa_core.export.files import MODEL_DATA, script_bundle
from bfa_core.inference.weighted import RegressionDensity
from bfa_core.models.pymc_source import parameter_ids, regression_source

ROOT = Path(__file__).parent.parent
AWKWARD_NAMES = ["Größe (cm)", "身長", "km/h", "a:b", "sigma", "$x$", "<b>y", "=1+1", "![](a.png)"]
HARD_NAMES = [
    *AWKWARD_NAMES,
    'say "hi"',
    "a\\b",
    "end\\",
    'a\\"b',
    "two\nlines",
    "two lines",
    "node",
    "graph",
]
DAG_PIECES = [
    *'abc{}[]=,;"\\\n-#',
    "->",
    "<-",
    "<->",
    "dag",
    "graph",
    "pos",
    "column",
    "e",
    "o",
    "u",
    '"1,2"',
]
# Each makes a column of n values.
MAKERS = [
    lambda rng, n: rng.normal(size=n),
    lambda rng, n: rng.standard_cauchy(n) * 10.0 ** rng.integers(-12, 12),
    lambda rng, n: rng.poisson(1, n),
    lambda rng, n: rng.integers(2, size=n),
    lambda rng, n: np.where(rng.random(n) < 0.4, np.nan, rng.normal(size=n)),
    lambda rng, n: rng.choice(AWKWARD_NAMES[: rng.integers(1, 5)], n),
    lambda rng, n: np.arange(n),
    lambda rng, n: np.ones(n),
]
quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)


def example(name):
    return pd.read_csv(ROOT / "data" / f"{name.removesuffix('.csv')}.csv")


def reference(name):
    return json.loads((ROOT / "tests" / "reference" / f"{name}.json").read_text(encoding="utf-8"))


_SAVE_DRAWS = """
    import pandas

    draws = {}
    for name, values in trace.posterior.data_vars.items():
        for i, one in enumerate(values.to_numpy().reshape(-1, values[0, 0].size).T):
            key = f"{name}[{i}]" if values.ndim > 2 else name
            if label := globals().get("labels", {key: key}).get(key):
                draws[label] = one
    pandas.DataFrame(draws).to_pickle("draws.pickle")
"""


def run_script(fit, folder, **asked):
    """Run the script of a fit's bundle in a process of its own. Returns its draws and printed answers."""
    zipfile.ZipFile(
        io.BytesIO(script_bundle(fit.script(MODEL_DATA, **asked), fit.data, fit.data))
    ).extractall(folder)
    script = (folder / "analysis.py").read_text(encoding="utf-8")
    assert "bfa_core" not in script
    (folder / "analysis.py").write_text(script + _SAVE_DRAWS, encoding="utf-8")
    done = subprocess.run([sys.executable, "analysis.py"], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    pattern = rf": (\S+) \({asked.get('interval', '95% HDI')}: (\S+) to (\S+)\)"
    printed = np.array(re.findall(pattern, done.stdout.decode()), dtype=float)
    return pd.read_pickle(folder / "draws.pickle"), printed


def assert_printed(printed, draws, interval):
    """Quantiles from two independent runs."""
    assert np.abs(printed - [np.median(draws), *interval.of(draws)]).max() < 0.2 * np.std(draws)


def scripted_answers(fit, count=200, **asked):
    """What a script's answers are under the fit's own first draws, so with no sampling."""
    names = {"__name__": "imported"}
    exec(fit.script(**asked), names)
    if isinstance(q := asked.get("question"), bfa.Question):
        fit = fit.along(fit.route(q.x, q.y, q.hold))
    blocks = defaultdict(list)
    for name, label in names["labels"].items():
        blocks[name.partition("[")[0]].append(fit.draws[label].to_numpy()[:count])
    posterior = {name: np.array(block).T for name, block in blocks.items()}
    draws = [{"seed": i} | {name: one[i] for name, one in posterior.items()} for i in range(count)]
    return {label: told([answer(draw) for draw in draws]) for label, answer, told in names["answers"]}


def pymc_function(source, names):
    """Of a point in PyMC's own coordinates: its log density and the named variables. Also its size."""
    import pymc as pm

    with pm.Model() as model:
        exec(source.code, {"np": np, "pm": pm, **source.columns})
    outputs = [model.logp(), *model.replace_rvs_by_values([model[name] for name in names])]
    function = model.compile_fn(outputs, inputs=model.value_vars, mode="FAST_COMPILE")
    shapes = {one.name: tuple(one.type.shape) for one in model.value_vars}
    ends = np.cumsum([np.prod(shape, dtype=int) for shape in shapes.values()])

    def at(point):
        parts = zip(shapes.items(), np.split(point, ends[:-1]), strict=True)
        density, *values = function({name: part.reshape(shape) for (name, shape), part in parts})
        return density, values

    return at, ends[-1]


def assert_pymc_has_the_same_density(model):
    """Likelihood and priors together, up to a constant, after the change from PyMC's coordinates to ours."""
    at, size = pymc_function(regression_source(model), ["coefficients", *parameter_ids(model).values()])

    def ours(point):
        coefficients, *others = at(point)[1]
        pairs = zip(model.parameters.values(), others, strict=True)
        return np.concatenate([coefficients, *(one.coordinate.point(value) for one, value in pairs)])

    gaps, density = [], RegressionDensity(model)
    for point in 0.3 * np.random.default_rng(0).standard_normal((4, size)):
        jacobian = [(ours(point + step) - ours(point - step)) / 2e-5 for step in 1e-5 * np.eye(size)]
        gaps.append(density(ours(point)[:, None])[0] + np.linalg.slogdet(jacobian)[1] - at(point)[0])
    assert np.ptp(gaps) < 1e-5
