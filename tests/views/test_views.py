"""Every view, without Streamlit."""

import re
import subprocess
import sys

import pytest

import bfa_core as bfa
from bfa_core.export.document import report_html
from bfa_core.fits.causal.fit import Question
from bfa_core.models.correlation.model import RhoPrior
from bfa_core.models.families import OutcomeChoice
from bfa_core.views import parts
from bfa_core.views.causal.population import Population
from bfa_core.views.causal.subject import Graph, WhatIf, fitted
from bfa_core.views.correlation import subject as correlation
from bfa_core.views.groups.one_sample import OneSample
from bfa_core.views.groups.subject import Groups
from bfa_core.views.regression.multiple import MultipleRegression
from bfa_core.views.regression.subject import Options, Request
from bfa_core.views.view import Context, views_of
from bfa_core.work.declared import ANSWER_FOR, INTERVAL_MASS
from bfa_core.work.desk import example_workspace
from bfa_core.work.priors import Equation
from tests.support import ROOT

OPTIONS = Options(standardize=True, spread="auto", engine="auto")


def regression(context, page, *predictors):
    categories = tuple(name for name in predictors if name == "South")
    request = Request(page, "Divorce", bfa.Formula(predictors), categories, OPTIONS, OutcomeChoice())
    return request, request.run(context)


def correlated(context):
    request = correlation.Request("Marriage", "Divorce", None, "auto", "auto", RhoPrior(1, 1), ())
    return correlation.Correlated(request, request.run(context))


def what_if(context):
    graph = Graph(bfa.Dag.parse("South [exposure]; Divorce [outcome]; South -> Marriage -> Divorce"), ())
    equations = {
        name: Equation(name, OutcomeChoice(), bfa.Formula(graph.dag.parents(name)), graph.dag.nodes, True)
        for name in ("Marriage", "Divorce")
    }
    whole = fitted(graph, OPTIONS, equations, context)
    return WhatIf.of(
        graph, Population(whole, Question("South", 0, 1, "Divorce", {}), ANSWER_FOR.default), equations
    )


SUBJECTS = {
    "correlation": correlated,
    "regression": lambda context: MultipleRegression(*regression(context, "regression", "Marriage", "South")),
    "groups": lambda context: Groups(
        *regression(context, "categorical", "South"), "South", [(["1"], ["0"])], {}, None
    ),
    "one sample": lambda context: OneSample(*regression(context, "categorical"), 9.0),
    "what-if": what_if,
}


def flat(shown):
    for part in shown:
        if isinstance(part, parts.Columns):
            yield from (one for column in part.columns for one in flat(column))
        elif isinstance(part, parts.Line | parts.Folded):
            yield from flat(part.parts)
        else:
            yield part


@pytest.mark.parametrize("kind", SUBJECTS)
def test_every_view_uses_the_chosen_interval_changes_no_setting_and_reaches_the_report(kind):
    workspace = example_workspace("WaffleDivorce.csv")
    workspace.settings[INTERVAL_MASS] = 0.8
    context, before = Context(workspace.data, workspace.settings), workspace.settings.to_json()
    subject = SUBJECTS[kind](context)
    report, views = report_html(subject, context), views_of(subject, context)
    assert len(views) >= 4
    for view in views:
        shown = list(flat(view.parts(subject, context)))
        said = [str(one) for part in shown if isinstance(part, parts.Words) for one in part.paragraphs]
        said += [str(list(part.frame)) for part in shown if isinstance(part, parts.Table)]
        assert said or any(isinstance(part, parts.Notation) for part in shown), view.label
        assert not re.search("95% (HDI|credible)", " ".join(said)), view.label
        assert (f"<h2>{view.label}</h2>" in report) == bool(view.in_report(subject, context)), view.label
    assert "80% credible interval" in next(flat(subject.answer(context))).paragraphs[0]
    assert "Not available" not in report
    assert "0.8" in subject.script(context, "data.csv")
    assert workspace.settings.to_json() == before


def test_views_load_without_streamlit():
    program = "import sys, bfa_core.views.view as v; v.load_views(); sys.exit('streamlit' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=False).returncode == 0
