"""Finding the table in a text file."""

import io

import pytest

from bfa_core.errors import InputError
from bfa_core.intake import read_table

BODY = "1.5,4,u\n2.5,6,v\n3.5,5,u\n4.5,3,v\n"
CLEAN = "x,y,g\n" + BODY


def read(text, **options):
    return read_table(text.encode(), **options)


@pytest.mark.parametrize(
    "text",
    [
        "My study\n" + CLEAN,
        "My study, wave 2\n" + CLEAN,
        "A title, with, many, more, commas\n" + CLEAN,
        "Exported,2026\nBy,Ann\n" + CLEAN,
        "Ann,Bob,Cy\n\n" + CLEAN,
        "# made by a logger, v2, today\n# rate: 5\n" + CLEAN,
        "Scores,,Design\n" + CLEAN,
        "key,value\n" * 8 + "\n" + CLEAN,
        "\n\n" + CLEAN + "\n\n,,\n",
        CLEAN + "Values are means\n",
        CLEAN + "\nCollected by Ann, Bob\n",
        "g,x,y\nu,1.5,4\nv,2.5,6\nu,3.5,5\nv,4.5,3\nValues are means of three,,\nSee text,,\n",
        CLEAN + "Source: survey, 2026\n",
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace("\n", ",\n"),
        "x,y,g\n" + BODY.replace("\n", ",\n"),
        "," + CLEAN.replace("\n", "\n,"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",u", ', "u"'),
        CLEAN.replace(",", "    "),
        CLEAN.replace(",", " ").replace(".", ","),
        CLEAN.replace(",", "|"),
        "x|y|g\n---|---|---\n" + BODY.replace(",", "|"),
        CLEAN.replace("3.5", "x,y,g\n3.5"),
        CLEAN.rstrip(),
        CLEAN + "\x1a",
        "# " + CLEAN.replace(",", " "),
        "".join(f'"{line}"\r\n' for line in CLEAN.splitlines()),
        "".join(f'"{line}"\n' for line in CLEAN.replace(",", ";").replace("u", '""u""').splitlines()),
        "x y g\n" + BODY.replace(",", "\t"),
        "Exported 2026\nBy Ann\n" + CLEAN.replace(",", "\t").replace(".", ","),
    ],
)
def test_same_table_as_from_the_clean_file(text):
    table = read(text)
    assert table.questions == ()
    assert table.frame.to_dict("list") == {"x": [1.5, 2.5, 3.5, 4.5], "y": [4, 6, 5, 3], "g": list("uvuv")}


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("x;y\n0,125;2,5\n1,750;3\n0,9;4,25", {"x": [0.125, 1.75, 0.9], "y": [2.5, 3, 4.25]}),
        ("V1, cm;V2, cm\n1,5;2,5\n3,5;4,5", {"V1, cm": [1.5, 3.5], "V2, cm": [2.5, 4.5]}),
        ("x\n1,5\n2,5\n3,5", {"x": [1.5, 2.5, 3.5]}),
        ("body mass\n15\n25", {"body mass": [15, 25]}),
        ("my group\nwait list\nnew drug", {"my group": ["wait list", "new drug"]}),
        ("land,2019,2020\nA,1.5,2\nB,3,4", {"land": ["A", "B"], "2019": [1.5, 3], "2020": [2, 4]}),
        ("# of visits,y\n1,2\n3,5", {"# of visits": [1, 3], "y": [2, 5]}),
        ("who,n\nAnn,1\nBo,7\nMax,2", {"who": ["Ann", "Bo", "Max"], "n": [1, 7, 2]}),
        ('"x","y"\n"1",3,4\n"2",5,6\n', {"Column 1": [1, 2], "x": [3, 5], "y": [4, 6]}),
        ("g,x\na,2.5\nb,3.5\nSource: Smith, 2020", {"g": ["a", "b"], "x": [2.5, 3.5]}),
        ("g,x\nK,4\nL,1\nM,7\nN,3", {"g": list("KLMN"), "x": [4, 1, 7, 3]}),
        ("a,b\n-1,-1\n1,-1\n-1,1\n1,1\n0,0", {"a": [-1, 1, -1, 1, 0], "b": [-1, -1, 1, 1, 0]}),
        (
            "knee,age\nPartial,61\nTotal,70\nPartial,58\nPartial,66",
            {"knee": ["Partial", "Total", "Partial", "Partial"], "age": [61, 70, 58, 66]},
        ),
        (
            "Respondent ID,Age?,Travel,,\n,Open-Ended Response,Bus,Car,Bike\n11,34,Bus,Car,Bike\n",
            {
                "Respondent ID": [11],
                "Age?": [34],
                **{f"Travel [{by}]": [by] for by in ("Bus", "Car", "Bike")},
            },
        ),
        ('"who"\n"Lee, Bo"\n"Day, Al"\n', {"who": ["Lee, Bo", "Day, Al"]}),
        ("mass\n12 kg\n14 kg\n", {"mass": [12, 14]}),
        ("Study\nV1, cm;V2, cm\n1,5;2,5\n3,5;4,5", {"V1, cm": [1.5, 3.5], "V2, cm": [2.5, 4.5]}),
        (
            'who age x\n"Lee, Bo"\t23 4.5\n"Day,\tAl" 31\t5.5\nCy \t40   6\n',
            {"who": ["Lee, Bo", "Day,\tAl", "Cy"], "age": [23, 31, 40], "x": [4.5, 5.5, 6]},
        ),
        (
            "Results\nx|ticked|who\n1|a;b|Lee, Bo\n2|a|Day, Al\n5|b;c;d|Lee, Bo\n",
            {"x": [1, 2, 5], "ticked": ["a;b", "a", "b;c;d"], "who": ["Lee, Bo", "Day, Al", "Lee, Bo"]},
        ),
        ("ID3,y\n1,2\n3,5", {"ID3": [1, 3], "y": [2, 5]}),
        ("a,a,a (2)\n1,2,3", {"a": [1], "a (3)": [2], "a (2)": [3]}),
        (
            'h,t\n1,5" nail\n2,"Big" Joe\n3,"a \\"b\\""',
            {"h": [1, 2, 3], "t": ['5" nail', '"Big" Joe', 'a "b"']},
        ),
        (
            "r,n\nPoor,1\nAverage,7\nGood,2\nAverage,4",
            {"r": ["Poor", "Average", "Good", "Average"], "n": [1, 7, 2, 4]},
        ),
    ],
)
def test_tables_that_are_easily_misread(text, columns):
    table = read(text)
    assert table.questions == ()
    assert table.frame.to_dict("list") == columns


@pytest.mark.filterwarnings("error")
def test_numbers_too_large_to_add_up_are_data():
    assert read("x\n" + "1e308\n" * 5).frame["x"].tolist() == [1e308] * 5


def test_a_table_pasted_with_its_code_fence_gains_no_row():
    assert read("```csv\ng,x\na,1\nb,5\n```\n").frame.to_dict("list") == {"g": ["a", "b"], "x": [1, 5]}


def test_names_are_unchanged():
    names = ["Größe (cm)", "身長", "km/h", "a:b", "sigma", "$x$", "<b>y", "=1+1", "![](a.png)"]
    assert list(read(",".join(names) + "\n" + ",".join("123456781")).frame) == names


@pytest.mark.parametrize("end", [",\n", "\n", ",\nSource: us\n"])
def test_a_last_row_with_a_long_label_and_no_score_is_data(end):
    text = "land,score\nPeru,3\nChad,5\nSaint Vincent and the Grenadines" + end
    assert read(text).frame["land"].tolist() == ["Peru", "Chad", "Saint Vincent and the Grenadines"]
    assert len(read(text, answers={"last rows": "drop"}).frame) == 2


def test_a_row_that_was_taken_for_a_note_can_be_kept():
    text = "title,score\nUp,3\nJaws,5\nThe Kids Are All Right,\n"
    assert [len(read(text, answers={"notes": answer}).frame) for answer in ("drop", "keep")] == [2, 3]


def test_sparse_first_and_last_rows_are_data():
    table = read("name,x,y,z\nAnn,,,\nBob,1,2,3\nCy,4,5,7\nDee,,,\n")
    assert table.frame["name"].tolist() == ["Ann", "Bob", "Cy", "Dee"]
    assert table.questions == table.notices == ()


@pytest.mark.parametrize(
    ("text", "key", "answer", "rows"),
    [
        (BODY, "header", "data", 4),
        (BODY, "header", "names", 3),
        ("7.5,,\n" + BODY, "header", "data", 5),
        ("<5,NA,u\n" + BODY, "header", "data", 5),
        ("a,b\nc,d\na,d\nc,b\n", "header", "data", 4),
        ("Ann,red\nBob,blue\nCy,red\n", "header", "data", 3),
        ("g,x,y\na,3,1.5\nb,5,2.5\nc,9,4.25\nd,4,3.5\nKeskiarvo,5.25,2.94\n", "total row", "drop", 4),
        (CLEAN + "3,4.5,M\n1.3,1.3,SD\n", "total row", "drop", 4),
        ("g,n\nTotal,11\na,1\nb,3\nc,7\n", "total row", "drop", 3),
        ("g,n\na,1\nb,3\nSubtotal,4\nc,2\nd,3\n", "total row", "drop", 4),
        ("x,y,g\ncm,kg,\n" + BODY, "units row", "drop", 4),
        (CLEAN + "\nTable 2\na,b\n7,8\n", "second table", "drop", 4),
        (CLEAN + "12,18,\n", "total row", "drop", 4),
        (CLEAN + "12,18,\n", "total row", "keep", 5),
        (CLEAN + "3,4.5,Mean\n1.3,1.3,SD\n", "total row", "drop", 4),
        ("g,n\na,1\nb,5\nc,2\n\nMean,2.7\nSD,2.1\nSource: us\n", "total row", "drop", 3),
        ("g,n\na,1\nb,5\nSubtotal,6\nc,2\nd,2\nSubtotal,4\nGrand total,10\n", "total row", "drop", 4),
    ],
)
def test_doubtful_rows_block_the_whole_table(text, key, answer, rows):
    table = read(text)
    assert table.questions[0].key == key
    assert table.questions[0].columns == tuple(table.frame)
    assert len(read(text, answers={key: answer}).frame) == rows


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('x,t\n1,"two\nlines"\n2,b\n3,5,c\n4,d\n', "Line 5 has 3 fields"),
        ("x,y\n1,2,5\n2,3,7\n3,1,5\n", "Line 2 has 3 fields"),
        ('x,t\n1,a\n2,"open\n3,b\n', "line 3"),
        ('x,t\n1,"open\n2,b\n3,"c"\n', "line 2"),
        ("x,y\n" + "1,2\n" * 300_000 + "1,2,3\n1,2\n", "Line 300002"),
        ("x,y\n1,2\n3,\0\0\0\n", "not text"),
        ("x,y\n1,2\n3,\x01\x02\n", "not text"),
        (" \n\n", "empty"),
        (",,\n,,\n", "empty"),
        ("<html><table></table></html>", "HTML"),
        ('[{"x": 1}]', "JSON"),
    ],
    ids=range(11),
)
def test_damaged_files_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("header", [None, 1, 2])
def test_the_row_under_a_title_as_wide_as_the_table_can_be_named_the_header(header):
    text = "Study 1, wave 2, cleaned\n" + CLEAN
    assert read(text).questions[0].key == "units row"
    assert read(text, header=header, answers={"units row": "names"}).frame.equals(read(CLEAN).frame)


@pytest.mark.parametrize("names", ["Mass, kg\n", ""])
def test_one_column_with_decimal_commas_is_not_split_unasked(names):
    text = names + "1,5\n2,5\n3,25\n"
    assert read(text).questions[0].key == "one column"
    one, several = (read(text, answers={"one column": key, "header": "data"}) for key in ("one", "several"))
    assert one.frame.to_numpy().tolist() == [[1.5], [2.5], [3.25]]
    assert several.frame.to_numpy().tolist() == [[1, 5], [2, 5], [3, 25]]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
def test_the_end_mark_of_old_programs_does_not_hide_the_encoding(encoding):
    table = read_table("Größe,y\n1,2\n3,5\n\x1a".encode(encoding))
    assert table.frame.to_dict("list") == {"Größe": [1, 3], "y": [2, 5]}


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("place", [2**17 - 2, 2**17 - 1, 2**17, 150_001])
def test_one_accent_far_down_a_file_decides_its_encoding(encoding, place):
    start = "x,g\n" + "1,a\n" * (place // 4 - 2) + "2,"
    label = "b" * (place - len(start)) + "é"
    table = read_table((start + label + "\n" + "1,a\n" * 40_000).encode(encoding))
    assert table.format.encoding == encoding
    assert table.frame["g"].cat.categories.tolist() == ["a", label]


def test_options_override_detection():
    data = "a:b\nимя:x\nда:1,234\n".encode("cp1251")
    table = read_table(data, separator=":", decimal=",", encoding="cp1251", header=2)
    assert table.frame.to_dict("list") == {"имя": ["да"], "x": [1.234]}
    assert (table.format.separator, table.format.decimal, table.format.header) == (":", ",", 2)
    assert read(BODY, header=False).frame.shape == (4, 3)


@pytest.mark.parametrize(
    "options",
    [{"header": 99}, {"separator": "ab"}, {"decimal": "x"}, {"encoding": "no"}, {"encoding": "ascii"}],
)
def test_wrong_options_are_refused(options):
    with pytest.raises(InputError):
        read("é,y\n1,2\n", **options)


def test_every_source_gives_the_same_digest(tmp_path):
    path = tmp_path / "misnamed.xlsx"
    path.write_bytes(CLEAN.encode())
    file = io.BytesIO(CLEAN.encode())
    digests = {read_table(source).digest for source in (path, str(path), CLEAN.encode(), file, file)}
    assert len(digests) == 1
    assert read(CLEAN + "1,2,u").digest not in digests
    assert read_table(path).name == "misnamed.xlsx"
    with pytest.raises(InputError, match="cannot be opened"):
        read_table(tmp_path / "absent.csv")
