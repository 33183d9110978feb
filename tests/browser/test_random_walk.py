"""A seeded walk of a visitor's actions. WALKS=10 takes ten of them, and WALK_STEPS makes them longer."""

import json
import os
import random
import re

import pytest
from playwright.sync_api import expect

from bfa_core.export import reopening, saved  # noqa: F401 (it declares every setting)
from bfa_core.work.setting import DECLARED
from tests.driver import (
    arrive,
    forget_everything,
    go_to,
    pick,
    saved_file,
    settle,
    type_dag,
    upload,
)
from tests.support import ROOT

FILES = ROOT / "tests" / "pages" / "files"
PAGES = ["Correlation", "Multiple Regression", "Counterfactuals", "Categorical"]
DAGS = {"bp.csv": "group -> after <- before <- sex", "trial.csv": "arm -> sown -> falls <- age"}
# Every control's value, the open tab, and all the words of the answers and of what is unused.
SCREEN = """() => {
  const all = (selector) => [...document.querySelectorAll(selector)].filter((one) => one.checkVisibility());
  const texts = (selector) => all(selector).map((one) => one.innerText);
  const controls = all("[class*=st-key-widget-]:not([class*=widget-source]):not(.stTabs), .slider");
  const values = (one) => [...one.querySelectorAll("input")].map((input) => input.value);
  return {
    controls: controls.map((one) => [one.innerText, ...values(one)]),
    chosen: texts("[role=tab][aria-selected=true], [aria-pressed=true], [aria-checked=true]"),
    words: texts("h1, [class*=st-key-headline], [data-testid=stAlert]"),
    unused: texts("[data-testid=stCaptionContainer]").filter((text) => text.includes("Kept,")),
  };
}"""
# What else an action on this control may change, because it is part of that action.
ALONG_WITH = {
    "categorical-first": "categorical-second",
    "correlation-show": "correlation-against",
    "regression-categorical": "counterfactuals-categorical",
    "counterfactuals-categorical": "regression-categorical",
    "dag-": "counterfactuals-dag",
}


class Walk:
    """Each action returns the beginnings of the names of the settings that it may change."""

    def __init__(self, page, seed):
        self.page, self.random, self.renames = page, random.Random(seed), 0
        self.main = page.get_by_test_id("stMain")

    def any_of(self, locator):
        found = [one for one in locator.all() if one.is_visible()]
        return self.random.choice(found) if found else None

    def choose(self, within=None):
        boxes = "[class*=st-key-widget-]:not(.stTabs):not([class*=dag-remove]):not([class*=engine])"
        if not (box := self.any_of((within or self.main).locator(f"{boxes}:has([role=combobox])"))):
            return []
        name = re.search(r"st-key-widget-(\S+)-\w{6}\b", box.get_attribute("class"))[1]
        box.get_by_role("combobox").click()
        self.page.wait_for_timeout(300)
        for _ in range(self.random.randint(1, 4)):
            self.page.keyboard.press(self.random.choice(["ArrowDown", "ArrowDown", "ArrowUp"]))
        self.page.keyboard.press("Enter")
        self.page.wait_for_timeout(300)
        self.page.keyboard.press("Escape")  # a list of several choices stays open
        self.page.locator("h1").click(force=True)
        return [name, *(other for one, other in ALONG_WITH.items() if name.startswith(one))]

    def remove_a_choice(self):
        box = self.any_of(self.main.locator("[class*=st-key-widget-]:has(> .stMultiSelect)"))
        if not box or not (cross := self.any_of(box.get_by_role("button", name="Remove"))):
            return []
        cross.click()
        return [re.search(r"st-key-widget-(\S+)-\w{6}\b", box.get_attribute("class"))[1]]

    def drag(self):
        if not (slider := self.any_of(self.main.locator("[class*=st-key-live-_slider]"))):
            return []
        slider.scroll_into_view_if_needed()
        box, mouse = slider.get_by_role("slider").bounding_box(), self.page.mouse
        mouse.move(box["x"] + 10, middle := box["y"] + box["height"] / 2)
        mouse.down()
        mouse.move(box["x"] + box["width"] * self.random.random(), middle, steps=6)
        mouse.up()
        return [re.search(r"slider-\w{8}-(\S+)", slider.get_attribute("class"))[1].replace("-_", "_")]

    def look_into_a_popover(self, and_choose=False):
        if not (button := self.any_of(self.main.locator("[data-testid=stPopoverButton]:enabled"))):
            return []
        button.click()
        expect(body := self.page.get_by_test_id("stPopoverBody")).to_be_visible()
        settle(self.page)
        changed = self.choose(body) if and_choose else []
        self.page.locator("h1").click(force=True)
        expect(body).to_be_hidden()
        return changed

    def choose_in_a_popover(self):
        return self.look_into_a_popover(and_choose=True)

    def switch_tab(self):
        if tab := self.any_of(self.page.get_by_role("tab")):
            tab.click()
        return [f"{page}-tab" for page in ("correlation", "regression", "counterfactuals", "categorical")]

    def switch_page(self):
        go_to(self.page, self.random.choice(PAGES))
        return []

    def switch_data(self):
        pick(self.page, "Data in use", self.random.choice(list(DAGS)))
        return []

    def reload(self):
        self.page.reload()
        arrive(self.page)
        return []

    def _on_the_data_page(self, act):
        title = self.page.locator("h1").inner_text()
        go_to(self.page, "Data")
        self.page.get_by_role("tab", name="Prepare").click()
        settle(self.page)
        act()
        settle(self.page)
        go_to(self.page, title)
        return ["data-"]

    def rename(self):
        def act():
            pick(self.page, "What would you like to do?", "Rename a column")
            self.page.get_by_role("combobox", name="Column").click()
            self.page.wait_for_timeout(300)
            (option := self.any_of(self.page.get_by_role("option"))).wait_for()
            self.renames += 1
            name = f"{option.inner_text()}_v{self.renames}"
            option.click()
            self.page.get_by_label("New name").fill(name)
            self.page.get_by_role("button", name="Apply").click()
            expect(self.main.get_by_text(f"to “{name}”")).to_be_visible()

        return self._on_the_data_page(act)

    def undo_or_redo(self):
        buttons = self.main.get_by_role("button", name=re.compile("Undo|Redo"))
        return self._on_the_data_page(lambda: (button := self.any_of(buttons)) and button.click())


ACTIONS = (
    [Walk.choose] * 5 + [Walk.switch_page] * 3 + [Walk.remove_a_choice, Walk.drag, Walk.look_into_a_popover]
)
ACTIONS += [
    Walk.choose_in_a_popover,
    Walk.switch_tab,
    Walk.switch_data,
    Walk.reload,
    Walk.rename,
    Walk.undo_or_redo,
]


def settings_in(file):
    """By the columns' first names, so that a rename which carries through changes nothing."""
    document = saved.load(file)[0]
    return document.name, json.loads(re.sub(r"_v\d+", "", json.dumps(document.settings)))


def assert_only_changed(before, after, allowed):
    shown_defaults = tuple(key for key, one in DECLARED.items() if one.sticky)
    for name in before.keys() | after.keys():
        if not re.sub(r"[^\w-]", "-", name).startswith(tuple(re.sub(r"_v\d+", "", one) for one in allowed)):
            assert before.get(name) == after.get(name) or (
                name not in before and name.startswith(shown_defaults)
            ), name


@pytest.mark.firefox_too
@pytest.mark.parametrize("seed", range(int(os.environ.get("WALKS", 1))))
def test_each_action_changes_only_its_own_setting_and_a_saved_file_shows_the_same(visit, browser, seed):
    page, witness, known = visit("counterfactuals"), visit(), {}
    for name, dag in DAGS.items():
        upload(page, name, (FILES / name).read_bytes())
        type_dag(page, dag)
        known.update([settings_in(saved_file(page))])
    walk = Walk(page, f"{browser.browser_type.name} {seed}")
    # Shuffled rounds, so that even one walk takes every kind of action.
    actions = [one for _ in range(20) for one in walk.random.sample(ACTIONS, len(ACTIONS))]
    usual = len(ACTIONS) // 3 if browser.browser_type.name == "firefox" else len(ACTIONS)
    for action in actions[: int(os.environ.get("WALK_STEPS", usual))]:
        allowed = action(walk)
        print(action.__name__, allowed)
        settle(page)
        expect(page.get_by_text("Something went wrong")).to_have_count(0)
        name, settings = settings_in(file := saved_file(page))
        assert_only_changed(known[name], settings, allowed)
        known[name] = settings

        upload(witness, "saved.bfa", file, shown_as=f"Your data: {name}")
        assert witness.evaluate(SCREEN) == page.evaluate(SCREEN), action.__name__
        forget_everything(witness)
        expect(witness.get_by_text("Example: Divorce")).to_be_visible()
