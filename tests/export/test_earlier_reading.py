"""Each file in saved_by_0_2_0/ was written by that release, from simulated data that it read otherwise."""

from dataclasses import asdict
from pathlib import Path

import pytest

from bfa_core.export import saved
from bfa_core.export.earlier_reading import fingerprint, options_as_saved
from bfa_core.intake import prepare, read_table

FOLDER = Path(__file__).with_name("saved_by_0_2_0")
# Release 0.2.0 wrapped 25 hours to 01:00:00, and blocked a column by a question that is no longer asked.
NO_MATCH = {"spss_long_duration", "na_unanswered"}


@pytest.mark.parametrize("path", sorted(FOLDER.iterdir()), ids=lambda path: path.stem)
def test_the_table_and_the_steps_are_as_they_were_saved(path):
    document, content = saved.load(path.read_bytes())
    reading = asdict(document.reading)
    assert fingerprint(read_table(content, **reading).frame) != document.table_fingerprint

    options, table, matched = options_as_saved(content, document.name, reading, document.table_fingerprint)
    assert matched == (path.stem not in NO_MATCH)
    assert matched == (fingerprint(table.frame) == document.table_fingerprint)
    assert read_table(content, **options).frame.equals(table.frame)
    prepared = prepare(table.frame, saved.steps_from_json(document.steps))
    assert len(prepared.frame) == document.settings["rows after the steps"]


def test_a_file_saved_today_gets_no_answers():
    content = b"mass,day\n12 kg,13/03/2024\n14 kg,14/03/2024\n"
    options, _, matched = options_as_saved(content, "a.csv", {}, fingerprint(read_table(content).frame))
    assert (options, matched) == ({}, True)
