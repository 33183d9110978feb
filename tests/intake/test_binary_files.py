"""Workbooks, SPSS and Stata files, and the limits."""

import datetime
import io
import struct
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from bfa_core.errors import InputError
from bfa_core.export.files import zipped
from bfa_core.intake import MAX_BYTES, MAX_COLUMNS, MAX_ROWS, read_table

FILES = Path(__file__).parent / "files"


def workbook(rows, change=lambda sheet: None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(file)
    return file.getvalue()


def test_stored_numbers_ignore_the_decimal_mark_of_text():
    day = datetime.date(2024, 3, 5)
    table = read_table(workbook([["x", "y", "day", "ok"], [1.234, 1.234, day, True], ["2,5", 2, day, False]]))
    assert table.questions == ()
    assert table.frame.to_dict("list") == {
        "x": [1.234, 2.5],
        "y": [1.234, 2],
        "day": [pd.Timestamp(day)] * 2,
        "ok": ["TRUE", "FALSE"],
    }


def test_a_label_merged_over_rows_holds_for_each():
    rows = [["g", "x"], ["a", 1], [None, 5], ["b", 3]]
    table = read_table(workbook(rows, lambda sheet: sheet.merge_cells("A2:A3")))
    assert table.frame["g"].tolist() == ["a", "a", "b"]


def test_a_merge_over_rows_and_columns_holds_for_each_row_of_data():
    def merge(sheet):
        for cells in ("A1:C2", "A4:B5", "A8:C9"):
            sheet.merge_cells(cells)

    rows = [
        ["My study"],
        [],
        ["g", "h", "x"],
        ["a", None, 1],
        [None, None, 5],
        ["b", "c", 3],
        [],
        ["Note: few"],
    ]
    assert read_table(workbook(rows, merge)).frame["g"].tolist() == ["a", "a", "b"]


@pytest.mark.parametrize("shown_as", ["h:mm:ss", "[h]:mm:ss", "mm:ss"])
def test_durations_in_a_workbook_are_seconds(shown_as):
    def format_cells(sheet):
        for cell in sheet["A"][1:]:
            cell.number_format = shown_as

    seconds = [90_000, 2710, 86_400, 0, 61.5]
    table = read_table(workbook([["time"], *([one / 86_400] for one in seconds)], format_cells))
    assert (table.questions, table.units) == ((), {"time": "seconds"})
    assert table.frame["time"].tolist() == seconds


def spss(tmp_path, columns, **options):
    pyreadstat.write_sav(pd.DataFrame(columns), tmp_path / "data.sav", **options)
    return (tmp_path / "data.sav").read_bytes()


def test_spss_durations_do_not_wrap_and_one_impossible_date_is_missing(tmp_path):
    day = (datetime.date(2024, 3, 5) - datetime.date(1582, 10, 14)).total_seconds()
    columns = {"time": [90_000, 61.25, np.nan], "day": [day, 1e13, np.nan], "at": [day + 0.5] * 3}
    formats = {"time": "TIME8", "day": "EDATE10", "at": "DATETIME22.2"}
    table = read_table(spss(tmp_path, columns, variable_format=formats))
    np.testing.assert_array_equal(table.frame["time"], columns["time"])
    assert table.frame["day"].tolist() == [pd.Timestamp(2024, 3, 5), pd.NaT, pd.NaT]
    assert table.frame["at"][0] == pd.Timestamp("2024-03-05 00:00:00.5")
    assert table.units == {"time": "seconds"}
    assert "1 date outside" in table.notices[1]


def test_stata_dates_in_any_format(tmp_path):
    frame = pd.DataFrame({"a": [23_440.0], "b": [23_440.0], "c": [23_440 * 86_400_000.0]})
    pyreadstat.write_dta(
        frame, tmp_path / "a.dta", variable_format={"a": "%td", "b": "%tdnn/dd/CCYY", "c": "%tc"}
    )
    assert read_table(tmp_path / "a.dta").frame.iloc[0].tolist() == [pd.Timestamp(2024, 3, 5)] * 3


def test_stata_floats_are_read_as_typed():
    file, typed = io.BytesIO(), [0.7, 1.1, -99.9, 12345.67, 1e-7, np.nan, 123_456_792]
    pd.DataFrame({"x": np.array(typed, np.float32)}).to_stata(file, write_index=False)
    assert [question.key for question in read_table(file).questions] == ["code:-99.9"]
    np.testing.assert_array_equal(read_table(file, answers={"code:-99.9": "value"}).frame["x"], typed)


def test_spss_text_has_its_labels_and_the_code_where_there_is_none(tmp_path):
    data = spss(
        tmp_path, {"g": ["m", "x", "f", ""]}, variable_value_labels={"g": {"m": "Male", "f": "Female"}}
    )
    assert read_table(data).frame["g"].tolist() == ["Male", "x", "Female", np.nan]


def test_spss_in_mac_text(tmp_path):
    data = spss(tmp_path, {"g": ["GrXe", "b"]}).replace(b"GrXe", "Gröe".encode("mac-roman"))
    assert read_table(data, encoding="mac-roman").frame["g"][0] == "Gröe"
    # An old file has a code page, and no record that names its encoding.
    data = data.replace(struct.pack("<4i", 7, 20, 1, 5) + b"UTF-8", b"")
    assert (
        read_table(data.replace(struct.pack("<i", 65001), struct.pack("<i", 10000))).frame["g"][0] == "Gröe"
    )


def test_empty_sheets_raise_no_question():
    table = read_table(workbook([["x"], [1]], lambda sheet: sheet.parent.create_sheet("Blank", 0)))
    assert (table.questions, table.format.sheet, table.format.sheets) == ((), "Sheet", ("Blank", "Sheet"))


def test_a_sheet_of_remarks_raises_no_question():
    def add_remarks(sheet):
        remarks = sheet.parent.create_sheet("Read me", 0)
        remarks["A1"], remarks["A2"] = "Collected in May", "Ask Ann"

    table = read_table(workbook([["x", "y"], [1, 2]], add_remarks))
    assert (table.questions, table.format.sheet) == ((), "Sheet")
    assert "Sheet" in table.notices[0]


def test_formulas_saved_without_results_are_reported():
    (notice,) = read_table(workbook([["a", "b"], [1, "=A2*2"], [5, "=A3*2"]])).notices
    assert "“b”" in notice and "formulas" in notice


def test_a_number_labelled_as_no_answer_is_asked_about(tmp_path):
    path = tmp_path / "ages.sav"
    ages = pd.DataFrame({"age": [23.0, 0, 38]})
    pyreadstat.write_sav(ages, path, variable_value_labels={"age": {0: "Not asked"}})
    table = read_table(path)
    assert table.blocked == {"age"}
    assert "0 is “Not asked”" in table.notices[0]
    np.testing.assert_array_equal(
        read_table(path, answers={"code:0": "missing"}).frame["age"], [23, np.nan, 38]
    )


def test_a_compressed_spss_file_keeps_its_labels_and_missing_values(tmp_path):
    path, frame = tmp_path / "a.zsav", pd.DataFrame({"q": [2.0, 1, 9], "x": [1.5, 2.25, -3]})
    labels = {"q": {1: "low", 2: "high"}}
    pyreadstat.write_sav(frame, path, compress=True, variable_value_labels=labels, missing_ranges={"q": [9]})
    assert path.read_bytes().startswith(b"$FL3")
    table = read_table(path)
    assert table.frame["q"].cat.categories.tolist() == ["low", "high"]
    assert table.frame["q"].cat.codes.tolist() == [1, 0, -1]
    assert table.frame["x"].tolist() == [1.5, 2.25, -3]


def with_macros(rows):
    """An .xlsm file: the same parts under another content type, and a project of macros."""
    with zipfile.ZipFile(io.BytesIO(workbook(rows))) as plain:
        parts = {name: plain.read(name) for name in plain.namelist()}
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(
        b"openxmlformats-officedocument.spreadsheetml.sheet.main", b"ms-excel.sheet.macroEnabled.main"
    )
    return zipped(parts | {"xl/vbaProject.bin": b"never opened"})


def binary_workbook(rows):
    """The fewest records that make an .xlsb file, which none of our libraries writes."""

    def record(kind, body=b""):
        number = [kind] if kind < 128 else [kind % 128 + 128, kind // 128]
        return bytes([*number, len(body)]) + body

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    def cell(column, value):
        place = struct.pack("<II", column, 0)
        return (
            record(6, place + text(value))
            if isinstance(value, str)
            else record(5, place + struct.pack("<d", value))
        )

    book_start, sheet_name, sheets_end, book_end = 131, 156, 144, 132
    book = record(book_start) + record(sheet_name, bytes(8) + text("rId1") + text("Data"))
    sheet_start, extent, data_start, row_start, data_end, sheet_end = 129, 148, 145, 0, 146, 130
    sheet = record(sheet_start) + record(extent, struct.pack("<4I", 0, len(rows) - 1, 0, len(rows[0]) - 1))
    sheet += record(data_start)
    for number, row in enumerate(rows):
        sheet += record(row_start, struct.pack("<I21x", number)) + b"".join(map(cell, range(len(row)), row))

    def link(kind, target):
        types = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
        one = f'<Relationship Id="rId1" Type="{types}/{kind}" Target="{target}"/>'
        return f"<Relationships>{one}</Relationships>"

    return zipped(
        {
            "_rels/.rels": link("officeDocument", "xl/workbook.bin"),
            "xl/_rels/workbook.bin.rels": link("worksheet", "worksheets/sheet1.bin"),
            "xl/workbook.bin": book + record(sheets_end) + record(book_end),
            "xl/worksheets/sheet1.bin": sheet + record(data_end) + record(sheet_end),
        }
    )


@pytest.mark.parametrize("write", [with_macros, binary_workbook])
def test_the_other_kinds_of_excel_workbook(write):
    table = read_table(write([["Größe", "g"], [1.234, "a"], [-20, "b"]]))
    assert table.questions == table.notices == ()
    assert table.frame.to_dict("list") == {"Größe": [1.234, -20], "g": ["a", "b"]}


def test_sheet_option():
    path = FILES / "10_title_two_sheets.xlsx"
    assert list(read_table(path, sheet="Codebook").frame) == ["variable", "meaning"]
    with pytest.raises(InputError, match="Codebook"):
        read_table(path, sheet="Other")


def test_labels_follow_their_codes(tmp_path):
    frame = pd.DataFrame({"q": [3.0, 1, 2, 9], "twice": [1.0, 2, 1, 2], "age": [30.0, 41, 999, 25]})
    labels = {"q": {1: "low", 2: "mid", 3: "high", 9: "refused"}, "twice": {1: "other", 2: "other"}}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels=labels, missing_ranges={"q": [9]})
    table = read_table(tmp_path / "a.sav")
    assert table.frame["q"].cat.categories.tolist() == ["low", "mid", "high"]
    assert table.frame["q"].cat.codes.tolist() == [2, 0, 1, -1]
    assert table.frame["twice"].cat.categories.tolist() == ["other (1)", "other (2)"]
    assert table.blocked == {"age"}


@pytest.mark.parametrize("name", ["08_spss_labels_missing.sav", "09_stata.dta", "29_excel_errors.xlsx"])
@pytest.mark.parametrize("share", [0.1, 0.85])
def test_a_cut_off_file_is_refused(name, share):
    data = (FILES / name).read_bytes()
    with pytest.raises(InputError, match="damaged"):
        read_table(data[: int(len(data) * share)])


def test_a_workbook_with_a_far_away_cell_is_refused():
    with pytest.raises(InputError, match="limit"):
        read_table(workbook([["x"], [1]], lambda sheet: sheet.cell(1_048_576, 16_384, 1)))


def test_a_workbook_that_unpacks_to_far_more_is_refused():
    data = bytearray(workbook([["x"], [1]]))
    struct.pack_into("<I", data, data.index(b"PK\x01\x02") + 24, 3 * 2**30)  # The unpacked size of one part.
    with pytest.raises(InputError, match="unpacks"):
        read_table(bytes(data))


def test_an_ods_sheet_of_endless_repeats_is_refused():
    plain, repeated = io.BytesIO(), io.BytesIO()
    pd.DataFrame({"x": [1]}).to_excel(plain, engine="odf", index=False)
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(repeated, "w") as target:
        for name in source.namelist():
            part = source.read(name)
            part = part.replace(b"<table:table-row", b'<table:table-row table:number-rows-repeated="500000"')
            part = part.replace(
                b"<table:table-cell", b'<table:table-cell table:number-columns-repeated="9000"'
            )
            target.writestr(name, part)
    with pytest.raises(InputError, match="limit"):
        read_table(repeated)


@pytest.mark.parametrize(
    ("offset", "change", "cause"),
    [(80, struct.pack("<i", 3_000_000), "2,000,000 rows"), (236, b"\xff", "damaged")],
    ids=["claims millions of rows", "crashes the parser"],
)
def test_a_damaged_spss_header_is_refused(offset, change, cause):
    data = bytearray((FILES / "08_spss_labels_missing.sav").read_bytes())
    data[offset : offset + len(change)] = change
    with pytest.raises(InputError, match=cause):
        read_table(bytes(data))


def test_a_stata_file_with_too_many_rows_is_refused():
    file = io.BytesIO()
    pd.DataFrame({"x": np.zeros(MAX_ROWS + 1, dtype=np.int8)}).to_stata(file, write_index=False)
    with pytest.raises(InputError, match="2,000,000 rows"):
        read_table(file)


def test_a_file_over_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="200 MB"):
        read_table(tmp_path / "large.csv")


@pytest.mark.parametrize("excess", [1, 500_000])
def test_too_many_rows_are_refused(excess):
    with pytest.raises(InputError, match="2,000,000 rows"):
        read_table(b"x\n" + b"1\n" * (MAX_ROWS + excess))


def test_too_many_columns_are_refused():
    with pytest.raises(InputError, match="5,000 columns"):
        read_table(b"x," * MAX_COLUMNS + b"x\n" + b"1," * MAX_COLUMNS + b"1\n")


def test_tables_at_the_limits_are_read():
    assert read_table(b"x\n" + b"1\n" * MAX_ROWS).frame["x"].sum() == MAX_ROWS
    wide = pd.DataFrame(np.arange(3 * MAX_COLUMNS).reshape(3, -1) + 0.5).add_prefix("v")
    pd.testing.assert_frame_equal(read_table(wide.to_csv(index=False).encode()).frame, wide)
