"""The whole app under Streamlit's AppTest, with the few verbs that the page tests need."""

import json
import re
from unittest.mock import patch
from urllib.parse import parse_qsl

import plotly.graph_objects as go
from streamlit.runtime.pages_manager import PagesManager
from streamlit.testing.v1 import AppTest

from tests.support import ROOT


class App:
    def __init__(self, page=None, query=None):
        self.at = AppTest.from_file(ROOT / "app.py", default_timeout=180)
        self.downloads = {}
        self.at.query_params.update(query or {})
        self.run()
        if page:
            self.open(page)

    def run(self):
        # As under st.App. AppTest would otherwise run a file in pages/ without app.py around it.
        with (
            patch.object(PagesManager, "is_pages_directory_enabled", False),
            patch("bfa_core.ui.take_away.download", self._offer),
        ):
            self.at.run()
        assert not self.at.exception, self.at.exception[0].stack_trace
        self.figures()
        return self

    def _offer(self, label, build, *_, **__):
        """AppTest cannot click a download, so its builder is kept in `downloads` instead."""
        self.downloads[label] = build

    def open(self, page):
        self.at.switch_page(f"pages/{page}.py")
        return self.run()

    def upload(self, content, name="mine.csv"):
        if not isinstance(content, str | bytes):
            content = content.to_csv(index=False)
        self.at.file_uploader[0].set_value(
            (name, content.encode() if isinstance(content, str) else content, "text/csv")
        )
        return self.run()

    def widget(self, label):
        kinds = (
            "selectbox",
            "multiselect",
            "number_input",
            "text_input",
            "text_area",
            "radio",
            "toggle",
            "button_group",
        )
        return next(w for kind in kinds for w in self.at.get(kind) if unescaped(w.label) == label)

    def pick(self, label, value):
        self.widget(label).set_value(value)
        return self.run()

    def click(self, label, position=0):
        [button for button in self.at.button if label in unescaped(button.label)][position].click()
        return self.run()

    def set(self, settings):
        """For sliders and tabs, which AppTest cannot operate."""
        self.settings.update(settings)
        return self.run()

    def figures(self):
        """Every chart by name, checked against Plotly's schema."""
        charts = [json.loads(one.proto.json or "{}") for one in self.at.get("bidi_component")]
        specs = {chart["description"][7:]: json.loads(chart["spec"]) for chart in charts if "spec" in chart}
        for spec in specs.values():
            go.Figure(spec)
        return specs

    @property
    def settings(self):
        return self.at.session_state["workspaces"][self.at.session_state["source"]].settings

    @property
    def query(self):
        """What the page puts in the browser's address."""
        sent = [json.loads(one.proto.json or "{}") for one in self.at.get("bidi_component")]
        return dict(
            parse_qsl([one["query"] for one in sent if "query" in one][-1][1:], keep_blank_values=True)
        )

    def table(self, column):
        return next(one.value for one in self.at.dataframe if column in one.value)

    @property
    def text(self):
        kinds = ("markdown", "caption", "info", "warning", "success", "error")
        return "\n".join(unescaped(one.value) for kind in kinds for one in self.at.get(kind))

    @property
    def errors(self):
        return "\n".join(unescaped(one.value) for one in self.at.error)


def unescaped(markdown):
    return re.sub(r"\\(.)", r"\1", markdown)
