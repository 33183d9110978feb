import io
import json
import zipfile

import arviz as az
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bfa_core as bfa
from bfa_core import intake
from bfa_core.export import files, saved
from bfa_core.views.numbers import as_table, fixed, probability
from bfa_core.work.dataset import Dataset
from bfa_core.work.workspace import Workspace
from tests.support import AWKWARD_NAMES, example, quick

CONTENT = b"a,b,g\n1,2,x\n2,1,y\n3,5,x\n"
STEPS = (
    intake.RenameColumn("a", "b"),
    intake.Derive("c", "ratio", ("a", "b")),
    intake.Bands("band", "a", (1.5, 3.0)),
    intake.NumberItems(("g", "h"), (("x", 1.0), ("y", 4.0))),
    intake.Score("s", ("a", "g"), ("g",), "sum", 1, (1.0, 5.0), (("x", 1.0), ("y", 4.0))),
    intake.AsCategory("a"),
    intake.AsNumber("a", by_order=True),
    intake.NumberLevels("g", (("x", 1.0), ("y", 4.0))),
    intake.DeclareMissing("b", (5, "n/a")),
    intake.OrderLevels("g", ("y",)),
    intake.RenameLevels("g", (("x", "z"),)),
    intake.KeepRange("a", None, 2.5),
    intake.KeepLevels("g", ("y", "z")),
    intake.KeepComplete(("b",)),
    intake.ToLong("ID", ("t",), "y", ("a", "b"), (("1",), ("2",)), makes_unit=True),
    intake.ToWide("ID", ("t",), "y"),
    intake.CountCases("Freq", ("ID",)),
)
DOCUMENT = saved.document(Workspace("mine", Dataset.read("mine", CONTENT, header=1)), "data")
FILE = saved.save(DOCUMENT | {"steps": saved.steps_to_json(STEPS), "settings": {"correlation.a": 3}}, CONTENT)


def rewritten(data=CONTENT, **changes):
    document = json.loads(zipfile.ZipFile(io.BytesIO(FILE)).read("analysis.json"))
    return files.zipped({"analysis.json": json.dumps(document | changes), "data": data})


def test_every_kind_of_step_survives_saving():
    document, content = saved.load(FILE)
    assert {type(step) for step in STEPS} == set(saved.STEP_KINDS.values())
    assert (content, saved.steps_from_json(document.steps)) == (CONTENT, STEPS)
    assert (document.reading.header, document.settings) == (1, {"correlation.a": 3})


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (FILE[:-30], "damaged"),
        (rewritten(version=saved.VERSION + 1, steps="a future form"), "newer version"),
        (rewritten(format="other"), "not an analysis"),
        (rewritten(settings=[]), "damaged"),
        (rewritten(data=CONTENT + b"4,4,x\n"), "data have changed"),
        (files.zipped({"analysis.json": " " * 6_000_000}), "over the limit"),
        (files.zipped({"analysis.json": "[" * 100_000}), "damaged"),
    ],
    ids=["cut short", "newer", "foreign", "wrong shape", "other data", "too large", "nested"],
)
def test_a_bad_saved_file_gets_a_message(file, message):
    with pytest.raises(bfa.InputError, match=message):
        saved.load(file)


@quick
@given(st.integers(0, len(FILE) - 1), st.integers(1, 255))
def test_a_changed_byte_is_noticed_or_harmless(place, change):
    try:
        loaded = saved.load(FILE[:place] + bytes([FILE[place] ^ change]) + FILE[place + 1 :])
    except bfa.InputError:
        return
    assert loaded == saved.load(FILE)


def test_arviz_opens_the_draws(tmp_path):
    frame = example("milk").rename(columns={"mass": "km/h 身長"})
    for fit in (
        bfa.regress(frame, "perc.fat", ["km/h 身長", "clade"]),
        bfa.fit_dag(frame, '"km/h 身長" -> perc.fat'),
    ):
        path = tmp_path / f"{type(fit).__name__}.nc"
        path.write_bytes(files.draws_netcdf(fit))
        means = az.summary(az.from_netcdf(path), kind="stats", round_to="none")["mean"]
        assert means.tolist() == pytest.approx(fit.draws.mean().tolist())


def test_a_table_keeps_its_names_as_text_and_its_numbers_as_numbers():
    means, chances = [fixed(-1234.54, 1), fixed(2, 1)], [probability(0), probability(0.5)]
    shown = as_table({"Level": ["=1+1", "007"], "Mean": means, "P": chances, "Code": ["1,2", "3"]})
    assert shown["Mean"].tolist() == ["−1,234.5", "2.0"]
    assert files.table_csv(shown).decode("utf-8-sig").splitlines()[1:] == [
        '"\'=1+1",-1234.5,"< 0.001","1,2"',
        '"007",2,"0.500","3"',
    ]


def test_the_bundle_of_a_category_with_awkward_levels_holds_the_same_data(tmp_path, monkeypatch):
    levels = np.tile([*AWKWARD_NAMES[4:], "NA", "None", "1", "1.0", 'a,\n"b'], 8)
    frame = pd.DataFrame(
        {"=g": levels, "-y": np.random.default_rng(0).normal(size=80) + np.tile(np.arange(10), 8)}
    )
    fit = bfa.regress(frame, "-y", ["=g"], spread="shared")
    zipfile.ZipFile(
        io.BytesIO(files.script_bundle(fit.script(files.MODEL_DATA), fit.data, frame))
    ).extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "imported"}
    exec((tmp_path / "analysis.py").read_text(encoding="utf-8"), names)
    assert np.array_equal(names["y"], frame["-y"])
    read = [names["labels"][f"coefficients[{code}]"] for code in names["c1"]]
    assert read == [f"alpha[=g={level}]" for level in levels]


def test_a_script_with_its_data_inside_holds_every_digit():
    frame, names = example("Howell1") / 7, {"__name__": "imported"}
    exec(bfa.correlate(frame, "height", "age").script(), names)
    assert np.array_equal(names["x"], frame["height"])
    exec(bfa.regress(frame, "height", ["male"], categorical=["male"], standardize=False).script(), names)
    assert np.array_equal(names["y"], frame["height"])
    assert [one.name for one in names["model"].observed_RVs] == ["y"]


def with_directory_repeated(times):
    start, end = FILE.index(b"PK\x01\x02"), FILE.index(b"PK\x05\x06")
    entries = FILE[start:end] * times
    return (
        FILE[:start] + entries + FILE[end : end + 12] + len(entries).to_bytes(4, "little") + FILE[end + 16 :]
    )


@pytest.mark.parametrize(
    "file",
    [
        rewritten(name="\ud800"),
        rewritten(settings={"\ud800": 1}),
        rewritten(settings={"a": json.loads("[" * 500 + "]" * 500)}),
        rewritten(version=float("nan")),
        with_directory_repeated(saved.MAX_ZIP_ENTRIES),
    ],
    ids=["half a character", "half a character in a key", "deep setting", "no version", "endless directory"],
)
def test_a_file_that_could_not_be_shown_or_saved_again_is_damaged(file):
    with pytest.raises(bfa.InputError, match="damaged"):
        saved.load(file)


def test_steps_and_options_from_a_link_are_checked_too():
    step = {"kind": "as_category", "column": "g"}
    assert len(saved.steps_from_json([step] * saved.MAX_STEPS)) == saved.MAX_STEPS
    with pytest.raises(bfa.InputError, match="more than 1,000"):
        saved.steps_from_json([step] * (saved.MAX_STEPS + 1))
    with pytest.raises(bfa.InputError, match="not valid"):
        saved.steps_from_json([step | {"column": "\ud800"}])
    with pytest.raises(bfa.InputError, match="not valid"):
        saved.reading_from_json({"encoding": "\ud800"})
