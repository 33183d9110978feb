"""Reads a saved analysis's file as the release that saved it did, since its steps rely on that table."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

import pandas as pd

from bfa_core.errors import InputError
from bfa_core.intake import SEPARATORS, Table, read_table

type Reading = tuple[dict[str, Any], Table]

# For each earlier release, newest first: the questions that came after it, as patterns of their keys,
# with the answer that gives its reading.
ONCE_ASSUMED = {
    "0.2.0": {
        **dict.fromkeys(["dates", "durations", "unit:*", "wide digits"], "as written"),
        "code:* in *": "value",
        "last rows": "drop",
        "merged": "first",
        "precision": "stored",
        "quoted lines": "one",
        "value labels": "codes",
    },
    "0.1.0": {"decimal": ".", "code:-[1-9]": "value"},
}


def fingerprint(frame: pd.DataFrame) -> str:
    """A digest of the table as read, which shows whether another release reads the file in the same way."""
    digest = hashlib.sha256()
    for name, values in frame.items():
        if not pd.api.types.is_numeric_dtype(values):
            codes, labels = pd.factorize(values)
            digest.update(json.dumps(list(map(str, labels))).encode())
            values = pd.Series(codes)
        digest.update(json.dumps(name).encode() + values.to_numpy("<f8", na_value=-1e300).tobytes())
    return digest.hexdigest()


def options_as_saved(
    content: bytes, name: str, options: Mapping[str, Any], table_fingerprint: str
) -> tuple[dict[str, Any], Table, bool]:
    """The options under which today's reader gives the saved table, that table, and whether it matched.

    Without a match, it is the nearest to the last release's reading, so that the steps can still apply.
    """
    nearest: Reading | None = None
    with suppress(InputError):
        for tries, (tried, table) in enumerate(_readings(content, name, dict(options))):
            if fingerprint(table.frame) == table_fingerprint:
                return tried, table, True
            if tries <= 1:
                nearest = tried, table
    # The separator that is detected has changed for a few files.
    if options.get("separator") is None and (nearest is None or nearest[1].format.kind == "text"):
        for separator in SEPARATORS:
            with suppress(InputError):
                for tried, table in _readings(content, name, {**options, "separator": separator}):
                    if fingerprint(table.frame) == table_fingerprint:
                        return tried, table, True
    return *(nearest or (dict(options), read_table(content, name=name, **options))), False


def _readings(content: bytes, name: str, options: dict[str, Any]) -> Iterator[Reading]:
    """Today's reading, and then that of each earlier release."""
    table = read_table(content, name=name, **options)
    yield options, table
    for assumed in ONCE_ASSUMED.values():
        # One answer can bring up another question.
        while answers := _answers_to(table, assumed, given=options.get("answers") or {}):
            options = {**options, "answers": answers | (options.get("answers") or {})}
            table = read_table(content, name=name, **options)
        yield options, table


def _answers_to(table: Table, assumed: Mapping[str, str], given: Mapping[str, str]) -> dict[str, str]:
    return {
        question.key: answer
        for question in (*table.questions, *table.settled)
        for pattern, answer in assumed.items()
        if fnmatchcase(question.key, pattern) and question.key not in given and question.answer != answer
    }
