"""One file gives a family, a term or a view its place in every engine, answer, page, report and script."""

import importlib

import numpy as np
import pandas as pd
import pytest

import bfa_core as bfa
from bfa_core.export.document import report_html
from bfa_core.models.families import FAMILIES, OutcomeChoice
from bfa_core.models.terms import TERMS
from bfa_core.views import view
from bfa_core.views.regression.multiple import MultipleRegression
from bfa_core.views.regression.notation import notation
from bfa_core.views.regression.subject import Options, Request
from bfa_core.views.view import Context
from bfa_core.work.dataset import Dataset
from bfa_core.work.setting import Settings
from tests.pages.app_driver import App
from tests.recipes.cubic import Cubic
from tests.recipes.laplace import Laplace
from tests.support import assert_pymc_has_the_same_density, scripted_answers

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame({"x": RNG.uniform(-2, 2, 300), "g": RNG.choice(["a", "b"], 300)})


def report_of(fit, frame):
    request = Request("regression", "y", fit.formula, (), Options(True, "auto", "auto"), OutcomeChoice())
    context = Context(Dataset.read("mine.csv", frame.to_csv(index=False).encode()), Settings())
    return report_html(MultipleRegression(request, fit), context)


def test_a_new_family(monkeypatch):
    monkeypatch.setitem(FAMILIES, "laplace", Laplace())
    frame = FRAME.assign(y=np.random.default_rng(1).laplace(2 * FRAME["x"] + (FRAME["g"] == "b")))
    fit = bfa.regress(frame, "y", ["x", "g"], "laplace")
    slope, contrast = fit.slope("x"), fit.contrast("g", "b", "a")
    assert fit.engine == "importance"
    assert abs(slope.mean() - 2) < 3 * slope.std() < 0.2
    assert abs(contrast.mean() - 1) < 3 * contrast.std() < 0.45
    assert_pymc_has_the_same_density(fit.spec)
    assert np.allclose(list(scripted_answers(fit).values()), [slope[:200], contrast[:200]])
    assert "Laplace likelihood" in report_of(fit, frame)
    assert r"\text{Laplace}" in notation(fit).latex
    effect = bfa.fit_dag(frame, "x -> y; g -> y", families={"y": "laplace"}).effect("x", 0, 1, on="y")
    assert effect.mean() == pytest.approx(slope.mean(), abs=0.01)


def test_a_new_kind_of_term(monkeypatch):
    monkeypatch.setitem(TERMS, "cubic", Cubic)
    frame = FRAME.assign(y=np.random.default_rng(1).normal(FRAME["x"] ** 2 + (FRAME["g"] == "b"), 0.5))
    curved = bfa.Formula(("x", "g"), kinds=(("x", "cubic"),))
    compared = bfa.compare(frame, "y", [["x", "g"], curved], curves=[])
    fit = compared.fits[curved]
    assert (fit.engine, compared.table().index[0]) == ("importance", "cubic(x) + g")
    assert fit.mean_at({"x": [-2, 0, 1], "g": "a"}).mean(axis=0) == pytest.approx([4, 0, 1], abs=0.3)
    assert fit.summary().loc["scale[x]", "median"] < 1
    assert_pymc_has_the_same_density(fit.spec)
    assert "for scale[x]" in report_of(fit, frame)
    assert "scale[x]" in notation(fit).legend.values()


def test_a_new_view(monkeypatch):
    view.load_views()
    monkeypatch.setattr(view, "_VIEWS", list(view._VIEWS))
    importlib.import_module("tests.recipes.extremes")
    app = App("regression").set({"regression.tab": "Extremes"})
    assert "The highest Divorce is 13.5." in app.text
    assert "The lowest Divorce is 6.1." in app.pick("End", "lowest").text
    report = app.set({"regression.tab": "Report and code"}).download("Report")
    assert "<h2>Extremes</h2>" in report and "The lowest Divorce is 6.1." in report
