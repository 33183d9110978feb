"""With a display name for every column, no page, view or report shows a column's own name."""

import html
import json
import re

import numpy as np
import pandas as pd
import pytest

from bfa_core.intake import RenameColumn
from bfa_core.work.examples import EXAMPLES
from bfa_core.work.names import DISPLAY_NAME, UNIT
from tests.pages.app_driver import App, unescaped

OWN = "§"  # starts every column's own name
MARKS = "\ufdd0\ufdd1"  # of a mention that no phrase has taken in


def with_names(app):
    workspace = app.workspace
    for place, column in enumerate(workspace.data.frame.columns):
        workspace.add_step(RenameColumn(column, OWN + column))
        workspace.settings[DISPLAY_NAME.of(OWN + column)] = f"Name {place}"
        workspace.settings[UNIT.of(OWN + column)] = f"u{place}"
    return app.run()


def texts_on(app):
    yield from app.text.splitlines()
    for table in app.tables():
        yield from map(str, [*table, *table.to_numpy().flat, table.attrs.get("note")])
    yield from re.findall(r'"[^"]*"', json.dumps(list(app.figures().items()), ensure_ascii=False))
    for kind in ("button", "selectbox", "multiselect", "number_input", "toggle", "expander"):
        yield from (unescaped(one.label) for one in app.at.main.get(kind))
    for kind in ("selectbox", "multiselect"):
        # A menu has the column's own name too, in brackets after its display name.
        options = (option for one in app.at.main.get(kind) for option in one.options)
        yield from (re.sub(rf"(Name \d+) \[{OWN}.*\]$", r"\1", one) for one in options)
    yield from (one.proto.spec for one in app.at.get("graphviz_chart"))
    yield from (one[field] for field in ("verdict", "label") for one in app.sent(field))


def texts_of_report(app):
    report = app.download("Report")
    report = report.decode() if isinstance(report, bytes) else report
    # The section on the data says how each column was prepared, and which name stands for it.
    results = report[: report.index("<h2>Data</h2>")]
    texts = re.split(r"<[^>]*>", re.sub(r"(?s)<script>.*?</script>", "", results))
    return [html.unescape(one) for one in texts if not one.startswith("Not available.")]


def own_names_shown(app):
    found = {}
    for label in app.each_view():
        assert "Name " in app.headline, label
        texts = [*texts_on(app), *(texts_of_report(app) if label == "Report and code" else ())]
        found |= {text: label for text in texts if {OWN, *MARKS} & set(text) and text not in found}
    return found


def study():
    rng = np.random.default_rng(0)
    n = 240
    z, hidden, age = rng.normal(size=(3, n))
    dose = z + hidden + rng.normal(size=n)
    step = dose + rng.normal(size=n)
    y = step + hidden + age**2 + rng.normal(size=n)
    return pd.DataFrame(
        {
            "y": y,
            "dose": dose,
            "step": step,
            "z": z,
            "age": np.where(rng.random(n) < 0.15, np.nan, age),
            "arm": np.where(age + 0.3 * rng.normal(size=n) > 0, "drug", "placebo"),
            "cured": np.where(y + rng.normal(size=n) > 1, "yes", "no"),
            "visits": rng.poisson(3, n),
            "months": rng.uniform(1, 5, n),
            "when": pd.date_range("2020-01-01", periods=n),
            "walk": rng.normal(size=n).cumsum(),
            "drift": rng.normal(0.3, size=n).cumsum(),
        }
    )


def dag(text):
    return "counterfactuals", {"counterfactuals.dag": text}


QUESTIONS = {
    "mediator": dag("dose [exposure]; y [outcome]; z -> dose -> step -> y; z -> y; dose -> y"),
    "instrument": dag("dose [exposure]; y [outcome]; z -> dose -> y; dose <-> y"),
    "front door": dag("dose [exposure]; y [outcome]; dose -> step -> y; dose <-> y"),
    "poor overlap": dag("arm [exposure]; cured [outcome]; age -> arm -> cured; age -> cured"),
    "series": ("correlation", {"correlation.x": "walk", "correlation.y": "drift"}),
    "date": ("regression", {"regression.y": "walk", "regression.predictors": ["when", "arm"]}),
    "date as outcome": ("categorical", {"categorical.y": "when", "categorical.categories": ["arm"]}),
    "many": (
        "regression",
        {"regression.y": "y", "regression.predictors": ["dose", "step", "z", "age", "arm"]},
    ),
    "rate": (
        "regression",
        {"regression.y": "visits", "column.family.visits": "count", "column.exposure.visits": "months"},
    ),
    "paired": (
        "categorical",
        {"categorical.y": "y", "categorical.categories": [], "categorical.paired": "z"},
    ),
    "covariate": (
        "categorical",
        {"categorical.y": "y", "categorical.categories": ["arm", "cured"], "categorical.covariates": ["z"]},
    ),
}
ANALYSES = {one.title: one for example in EXAMPLES.values() for one in example.analyses}
THOROUGH = [pytest.mark.slow, pytest.mark.thorough]


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(one, marks=THOROUGH if one != "series" else pytest.mark.slow)
        for one in (*QUESTIONS, *ANALYSES)
    ],
)
def test_no_own_name_is_left(case):
    if case in QUESTIONS:
        page, settings = QUESTIONS[case]
        app = App("data").upload(study()).set(settings).open(page)
    else:
        page = ANALYSES[case].page
        app = App("data").set({"data.tab": "Examples"}).click(case).open(page)
    assert own_names_shown(with_names(app)) == {}
    script = app.set({f"{page}.tab": "Report and code"}).at.code[-1].value
    assert OWN in script and not re.search(rf"Name \d|[{MARKS}]", script)
