"""The whole app under Streamlit's AppTest, with the few verbs that the page tests need."""

import json
import re
from functools import cache
from unittest.mock import patch
from urllib.parse import parse_qsl

import pandas as pd
import plotly.graph_objects as go
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.runtime.pages_manager import PagesManager
from streamlit.testing.v1 import AppTest

from bfa_core.ui.causal.canvas import act
from tests.support import ROOT


class App:
    menus = ()

    def __init__(self, page="correlation", query=None):
        """It arrives at the root, which is Start, and goes on to `page`."""
        self.at = AppTest.from_file(ROOT / "app.py", default_timeout=180)
        self.at.query_params.update(query or {})
        self.run()
        if page:
            self.open(page)

    def run(self):
        for key in self.menus:
            self.at.session_state[key] = True
        # As under st.App. AppTest would otherwise run a file in pages/ without app.py around it.
        # It would also search every installed package for components, which takes longer than a page.
        with (
            patch.object(PagesManager, "is_pages_directory_enabled", False),
            patch.object(BidiComponentManager, "discover_and_register_components"),
        ):
            self.at.run()
        assert not self.at.exception, self.at.exception[0].stack_trace
        self.figures()
        return self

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
        return self._found(
            lambda: [w for kind in kinds for w in self.at.get(kind) if unescaped(w.label) == label]
        )[0]

    def _found(self, find):
        return find() or (self.open_menus() and find())

    def open_menus(self):
        """AppTest cannot click a popover. They stay open from now on."""
        self.menus = [key for key in self.at.session_state._state.filtered_state if key.startswith("menu:")]
        return self.run()

    def pick(self, label, value):
        self.widget(label).set_value(value)
        return self.run()

    def click(self, label, position=0):
        self._found(lambda: [one for one in self.at.button if label in unescaped(one.label)])[
            position
        ].click()
        return self.run()

    def set(self, settings):
        """For sliders and tabs, which AppTest cannot operate."""
        assert not self.workspace.settings.restore(settings)
        return self.run()

    def each_view(self):
        """Open every view of this page in turn, and yield its label."""
        if not self.at.tabs:
            return
        setting = f"{self.at.session_state['page']}.tab"
        _, tabs = self.at.session_state["widgets"][setting].looks
        assert list(tabs) == [tab.label for tab in self.at.tabs] and len(tabs) <= 6
        for labels in tabs.values():
            for label in labels:
                self.set({setting: label})
                yield label

    def figures(self):
        """Every chart by name, checked against Plotly's schema."""
        specs = {chart["description"][7:]: json.loads(chart["spec"]) for chart in self.sent("spec")}
        for spec in specs.values():
            _check_schema(json.dumps(_shortened(spec)))
        return specs

    def sent(self, field):
        """What our own components were given."""
        data = [json.loads(one.proto.json or "{}") for one in self.at.get("bidi_component")]
        return [one for one in data if field in one]

    def download(self, label):
        name = next(one["name"] for one in self.sent("file") if one.get("label") == label)
        return self.at.session_state["handover"].offered[name]()

    def step(self, form, **fields):
        """Add a preparation step. An underscore in a field's name stands for a space."""
        self.open("data").set({"data.tab": "Prepare"}).pick("What would you like to do?", form)
        for label, value in fields.items():
            self.pick(label.replace("_", " "), value)
        return self.click("Apply")

    def add_arrow(self, cause, effect):
        return self.draw(add={"arrows": [(cause, effect)]})

    def draw(self, **action):
        """Act on the canvas, which AppTest cannot operate."""
        with patch("streamlit.session_state", self.at.session_state._state):
            act(self.workspace, action)
        return self.run()

    @property
    def canvas(self):
        return self.sent("graph")[0]

    def set_prior(self, name, mean, sd):
        self.pick("Change the prior of", name)
        self.widget("Mean").set_value(mean)
        self.widget("SD").set_value(sd)
        return self.click("Set this prior")

    def use(self, title):
        return self.pick("Data in use", next(key for key, one in self.desk.titles.items() if one == title))

    @property
    def desk(self):
        return self.at.session_state["desk"]

    @property
    def workspace(self):
        return self.desk.current

    @property
    def headline(self):
        return unescaped(next(one.value for one in self.at.main.markdown if "% " in one.value))

    @property
    def query(self):
        """What the page puts in the browser's address."""
        return dict(parse_qsl(self.sent("query")[-1]["query"][1:], keep_blank_values=True))

    def tables(self, within=None):
        """Our own as the text that they show, and then the Data page's grids."""
        place = within or self.at
        sent = [json.loads(one.proto.json or "{}") for one in place.get("bidi_component")]
        own = [one for one in sent if "columns" in one and "note" in one]
        frames = [pd.DataFrame({c["title"]: c["cells"] for c in one["columns"]}, dtype=object) for one in own]
        for frame, one in zip(frames, own, strict=True):
            frame.attrs["note"] = one["note"]
        return frames + [one.value for one in place.dataframe]

    def table(self, column):
        return next(one for one in self.tables() if column in one)

    @property
    def text(self):
        kinds = ("markdown", "caption", "info", "warning", "success", "error")
        return "\n".join(unescaped(one.value) for kind in kinds for one in self.at.get(kind))

    @property
    def errors(self):
        return "\n".join(unescaped(one.value) for one in self.at.error)


def _shortened(value):
    """Lists of numbers or labels are cut short, since Plotly checks each element slowly."""
    if isinstance(value, dict):
        return {key: _shortened(one) for key, one in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return list(map(_shortened, value))
    return value[:4] if isinstance(value, list) else value


@cache
def _check_schema(spec):
    go.Figure(json.loads(spec))


def unescaped(markdown):
    return re.sub(r"\\(.)", r"\1", markdown)
