"""The report and lessons in a saved file, which anyone may have written."""

import io
import json
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bfa_core as bfa
from bfa_core.export import files, reopening, saved
from bfa_core.export.document import collection_html
from bfa_core.export.screens import screen_of
from bfa_core.export.upgrade import upgraded_settings
from bfa_core.plots.theme import as_json, figure, points
from bfa_core.work.blocks import Cells, Chart, Text, inert
from bfa_core.work.collection import Collection, Entry, Result
from bfa_core.work.dataset import Dataset
from bfa_core.work.shelf import MAX_BLOCKS, MAX_CELLS, MAX_ENTRIES, Shelf
from bfa_core.work.workspace import Workspace
from tests.support import quick

ONE, OTHER = (Workspace(name, Dataset.read(name, f"{name},b\n1,2\n2,1\n3,5\n".encode())) for name in "xy")
FIGURE = inert(json.loads(as_json(figure([points([1, 2], [3, 4], ["a", "b"])]))))
MARKUP = '</script><a href="http://x.test">x</a><img src=//x.test>'


def entry(title, workspace=ONE):
    result = Result(
        title,
        (Text(title),),
        (Chart(title, FIGURE), Cells(title, (title,), ((title,),), title)),
        title,
        title,
    )
    return Entry(screen_of(workspace, "correlation"), title, title, result)


def shelf_of(*titles):
    shelf = Shelf()
    for title, workspace in zip(titles, [ONE, OTHER] * len(titles), strict=False):
        shelf.add(shelf.report.id, entry(title, workspace), workspace.data.content)
    return shelf


def file_of(shelf):
    return reopening.to_file(ONE, "report", saved.Collected(shelf.kept, shelf.files))


def tampered(change):
    archive = zipfile.ZipFile(io.BytesIO(file_of(shelf_of("a", "b"))))
    members = {name: archive.read(name) for name in archive.namelist()}
    index = json.loads(members["collections.json"])
    change(index["collections"][0]["entries"][1], members)
    return files.zipped(members | {"collections.json": json.dumps(index)})


def reopened(file):
    return reopening.from_file(file)[0].collected


def test_text_stays_text_from_the_file_to_the_document():
    shelf = shelf_of(MARKUP, "b")
    shelf.describe(shelf.report.id, title=MARKUP, note=MARKUP)
    collected = reopened(file_of(shelf))
    assert (collected.collections, collected.files) == (shelf.kept, shelf.files)
    written = collection_html(collected.collections[0]).split("<script>")[0]
    assert "x.test" in written and "<img" not in written and '<a href="http' not in written


def test_a_figure_loses_its_links_and_whatever_would_be_fetched():
    def change(entry, _):
        chart, image = entry["result"]["body"][0]["figure"], {"images": [{"source": "http://x.test/i.png"}]}
        chart["layout"] |= image | {"template": {"layout": image}, "updatemenus": [{"args": [image]}]}
        chart["data"][0]["name"] = '<A href="javascript:x()">a</a><br><span style="x:y">'

    chart = reopened(tampered(change)).collections[0].entries[1].result.body[0].figure
    assert chart["layout"] == FIGURE["layout"]
    assert chart["data"][0]["name"] == '&lt;A href="javascript:x()">a&lt;/a><br>&lt;span style="x:y">'


CHANGES = {
    "a map": lambda one, _: one["result"]["body"][0]["figure"]["data"][0].update(type="scattermap"),
    "no height": lambda one, _: one["result"]["body"][0]["figure"]["layout"].update(height="1;x"),
    "an SVG": lambda one, _: one["result"]["body"].append(
        {"kind": "picture", "caption": "", "png": "PHN2Zz4="}
    ),
    "a tone": lambda one, _: one["result"]["answer"][0].update(tone='"><b>'),
    "a ragged table": lambda one, _: one["result"]["body"][1]["rows"].append([]),
    "an id": lambda one, _: one.update(id='"><b>'),
    "a page": lambda one, _: one["screen"]["document"].update(page="../app"),
    "no screen": lambda one, _: one["screen"].update(document={}),
    "no result": lambda one, _: one.update(result=None),
    "half a character": lambda one, _: one.update(note="\ud800"),
    "no data": lambda one, members: members.pop(f"data/{OTHER.data.table.digest}"),
    "other data": lambda one, members: members.update({f"data/{OTHER.data.table.digest}": b"y\n1\n"}),
}


@pytest.mark.parametrize("name", CHANGES)
def test_anything_else_is_a_damaged_file(name):
    with pytest.raises(bfa.InputError, match="damaged"):
        reopened(tampered(CHANGES[name]))


@pytest.mark.parametrize(
    "body",
    [
        [{"kind": "text", "text": ""}] * MAX_BLOCKS,
        [
            {
                "kind": "table",
                "caption": "",
                "columns": [""] * 1000,
                "rows": [[""] * 1000] * (MAX_CELLS // 1000),
            }
        ],
    ],
    ids=["paragraphs", "cells"],
)
def test_a_small_file_that_would_take_long_to_show_is_refused(body):
    with pytest.raises(bfa.InputError, match="A report holds up to"):
        reopened(tampered(lambda one, _: one["result"].update(body=body)))


def test_a_full_report_refuses_more_and_still_opens():
    shelf = shelf_of("a")
    shelf.take(Collection("report", entries=tuple(entry(str(n)) for n in range(MAX_ENTRIES - 1))), {})
    with pytest.raises(bfa.InputError, match="up to 100"):
        shelf.add(shelf.report.id, entry("more"), ONE.data.content)
    assert len(reopened(file_of(shelf)).collections[0].entries) == MAX_ENTRIES


def test_an_earlier_save_of_the_report_overwrites_no_later_note():
    shelf = shelf_of("a", "b")
    earlier = reopened(file_of(shelf))
    shelf.edit(shelf.report.id, shelf.report.entries[0].id, note="later")
    shelf.take(earlier.collections[0], earlier.files)
    assert [one.note for one in shelf.report.entries] == ["later", "b", "a"]


@quick
@given(st.lists(st.tuples(st.sampled_from(["remove", "update", "discard"]), st.integers(0, 3)), max_size=8))
def test_undoing_every_loss_gives_the_report_back_with_its_data(actions):
    shelf = shelf_of("a", "b", "c", "d")
    before, held, new = shelf.report, shelf.files, entry("new")
    for action, position in actions:
        target = before.id, before.entries[position].id
        if action == "update":
            shelf.update(*target, new.screen, new.result, ONE.data.content)
        else:
            shelf.remove(*target) if action == "remove" else shelf.discard(before.id)
    while loss := shelf.last_loss("report"):
        shelf.undo(loss)
    assert (shelf.report, shelf.files) == (before, held)


def test_undo_leaves_what_was_written_since():
    shelf = shelf_of("a", "b")
    first, second = shelf.report.entries
    shelf.remove(shelf.report.id, first.id)
    shelf.edit(shelf.report.id, second.id, note="since")
    shelf.undo(shelf.last_loss("report"))
    assert shelf.report.entries == (first, replace(second, note="since"))


@pytest.mark.parametrize(("dag", "differs"), [("x -> b", True), ("x -> bb", False), ("b -> x", False)])
def test_an_old_dag_differs_from_a_page_only_about_its_own_outcomes(dag, differs):
    old = {"regression.y": "b", "regression.family.b": "count", "counterfactuals.dag": dag}
    assert bool(upgraded_settings(old, ONE.data, "regression")[1]) == differs
