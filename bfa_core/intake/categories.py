"""Turns a column of text into labels."""

import re
import unicodedata
from collections import defaultdict

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bfa_core.intake.codes import ask_about_code
from bfa_core.intake.numerals import MISSING_WORDS, SPREADSHEET_ERRORS
from bfa_core.intake.review import Review
from bfa_core.wording import listed, quoted, quoted_list

_MOST_LEVELS = 1_000
_CODE = re.compile("-99+")
# Letter case carries meaning in genotypes (AA, Aa) and in short symbols (mM, pH).
_CASE_MATTERS = re.compile(r"(?i:(?:([a-z])/?\1)+)|[a-z][A-Z]\w?")
_ABBREVIATION = re.compile(
    r"(?i)(?!(?:yes|no|low|mid|old|new|man|men|boy)$)\w{2,3}|apac|asia|emea|latam|mena"
)


def as_written(text: pa.Array) -> pd.Series:
    return pc.if_else(pc.equal(text, ""), None, text).to_pandas().astype("str")


def natural_order(label: str) -> tuple[list[str], str]:
    """A sort key that ignores letter case and puts 'site 2' before 'site 10'."""
    return [
        part.zfill(30) if part.isdigit() else part for part in re.split(r"(\d+)", label.casefold())
    ], label


def read_labels(text: pa.Array, column: str, review: Review, missing_words: set[str]) -> pd.Series | None:
    """Labels, or plain text where nearly every cell differs. None while a question is open.

    `missing_words` are the words that this file's number columns use for a missing value.
    """
    encoded = text.dictionary_encode()
    if len(encoded.dictionary) > max(_MOST_LEVELS, len(text) // 2):
        return as_written(text)
    spellings: list[str] = encoded.dictionary.to_pylist()
    codes = encoded.indices.to_numpy()
    counts = dict(zip(spellings, np.bincount(codes).tolist(), strict=True))
    missing = _missing_labels(spellings, column, review, missing_words)
    if missing is None:
        return None
    names = _merge_spellings({key: n for key, n in counts.items() if key not in missing}, column, review)
    if names is None:
        return None
    levels = sorted(set(names.values()), key=natural_order)
    position = {level: index for index, level in enumerate(levels)}
    recoded = np.array([position[names[key]] if key in names else -1 for key in spellings])
    return pd.Series(pd.Categorical.from_codes(recoded[codes], pd.Index(levels, dtype="str")))


def _missing_labels(spellings: list[str], column: str, review: Review, words: set[str]) -> set[str] | None:
    missing = {label for label in spellings if not label or label.lower() in SPREADSHEET_ERRORS}
    doubtful = sorted(label for label in spellings if label.lower() in MISSING_WORDS)
    others = set(spellings) - missing - set(doubtful)
    is_logical = bool(others) and {other.upper() for other in others} <= {"TRUE", "FALSE"}
    answers = {code: ask_about_code(code, column, review) for code in sorted(filter(_CODE.fullmatch, others))}
    for label in doubtful:
        # Among abbreviations, NA may be Namibia or North America whatever other columns mean by it.
        is_plausible = label.isalpha() and any(_is_abbreviation_like(other, label) for other in others)
        is_assumed = is_logical or (label in words and not is_plausible)
        answers[label] = (review.assume if is_assumed else review.ask)(
            f"label:{label}",
            f"{quoted(label)} may be a label or may mark a missing value. Which is it?",
            {"missing": f"{label} means missing", "label": f"{label} is a label"},
            column,
        )
        if is_assumed and answers[label] == "missing":
            review.tell(f"{quoted(label)} was read as missing.", column)
    if None in answers.values():
        return None
    return missing | {label for label, answer in answers.items() if answer == "missing"}


def _is_abbreviation_like(other: str, label: str) -> bool:
    same_case = other.isupper() == label.isupper() and other.istitle() == label.istitle()
    return same_case and other.isalpha() and bool(_ABBREVIATION.fullmatch(other))


def _merge_spellings(counts: dict[str, int], column: str, review: Review) -> dict[str, str] | None:
    """Maps each spelling to the commonest one that differs from it only in case and spacing."""
    groups = defaultdict(list)
    for label in sorted(counts, key=lambda label: -counts[label]):
        groups[unicodedata.normalize("NFC", " ".join(label.casefold().split()))].append(label)
    varied = [group for group in groups.values() if len(group) > 1]
    doubtful = [group for group in varied if any(map(_CASE_MATTERS.fullmatch, group))]
    if varied:
        answer = (review.ask if doubtful else review.assume)(
            "case",
            f"labels such as {quoted_list((doubtful or varied)[0])} differ only in letter case or spacing. "
            "Are they the same?",
            {"merge": "Merge them", "keep": "They are different labels"},
            column,
        )
        if answer != "merge":
            return None if answer is None else {label: label for label in counts}
        merges = [f"{quoted_list(group[1:], most=3)} into {quoted(group[0])}" for group in varied]
        review.tell(f"spellings were merged: {listed(merges, most=3)}.", column)
    return {label: group[0] for group in groups.values() for label in group}
