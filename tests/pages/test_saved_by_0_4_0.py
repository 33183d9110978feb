"""A file of format 3 gives the numbers that it gave, however they are now put."""

import json
import re
from pathlib import Path

import pytest

from tests.pages.app_driver import App
from tests.pages.reading import intervals, number, numbers, said_on

FILES = Path(__file__).with_name("files")
NUMBER = r"\d+\.\d+"


def test_a_file_saved_by_release_0_4_0_gives_the_numbers_that_it_gave_then():
    app = App().upload((FILES / "saved_by_0.4.0.bfa").read_bytes(), "old.bfa")
    assert app.at.title[0].value == "Multiple Regression" and len(app.workspace.data.steps) == 3
    for page, (then,) in json.loads((FILES / "answers_of_0.4.0.json").read_text(encoding="utf-8")).items():
        now = said_on(app, page)
        assert re.search(r"\d+ rows from 22", then)[0] in now and "Could not restore" not in app.text
        for value, low, high in re.findall(
            rf"(−?{NUMBER}) \((?:89% HDI: )?(−?{NUMBER}) to (−?{NUMBER})", then
        ):
            # Other draws from the same posterior move an end by up to a twentieth of the interval.
            low, high = (float(one.replace("−", "-")) for one in (low, high))
            slack = max((high - low) / 20, 0.0101)
            assert pytest.approx((low, high), abs=slack) in intervals(now), (page, now)
            assert pytest.approx(number(value), abs=slack) in numbers(now), (page, now)
