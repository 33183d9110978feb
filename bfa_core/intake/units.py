"""Takes off what hides a number: a unit, as in 12 kg, or the full-width digits of East Asian keyboards."""

import re

import pyarrow.compute as pc

from bfa_core.intake.grid import Cells
from bfa_core.intake.numerals import NARROW, Numerals, is_number
from bfa_core.intake.review import Review
from bfa_core.wording import quoted

_WITH_UNIT = re.compile(
    r"(?P<number>.*9)(?P<gap>\s?)(?P<unit>(?:[^\W\d_]|[°℃])(?:[^\W\d_]|[/°^·]|(?<=\D)9$)*)"
)
_MOST_SHAPES = 1_000  # A column with more is free text.
_NO_UNIT = re.compile(r"[A-Z]|st|nd|rd|th")  # Straight after the digits, as in class 4B or 5th.
_WIDE_NUMBER = re.compile(r"[-－＋]?[9.]*[０-９]|[－＋]9|9+[．，]9")
_SYMBOL = r"[kcmµnd]?[mglLs]|[mµ]?mol|min|h|ha|mmHg|bpm|k?Hz|k?Pa|k?[WJ]|kcal|ppm|dB|°[CF]?|[%$€£]|years|days"
_UNIT = re.compile(rf"(?:{_SYMBOL})[²³23]?(?:/(?:{_SYMBOL})[²³23]?)?")
_AS_WRITTEN = {"as written": "Leave them as they are written"}


def with_plain_digits(numerals: Numerals, column: str, review: Review) -> Numerals:
    if not any(_WIDE_NUMBER.match(pattern) for pattern in numerals.patterns):
        return numerals
    question = "some digits are full-width, as in １２. Are they numbers?"
    if review.assume("wide digits", question, {"numbers": "Yes", **_AS_WRITTEN}, column) != "numbers":
        return numerals
    text = numerals.cells.text
    for wide, plain in NARROW.items():
        text = pc.replace_substring(text, chr(wide), chr(plain))
    return Numerals(Cells(text, numerals.cells.stored))


def shared_unit(numerals: Numerals) -> str | None:
    """The one unit that follows most of the column's numbers. '1 year' and '2 years' share theirs."""
    if len(numerals.patterns) > _MOST_SHAPES:
        return None
    units = list(map(_unit_of, numerals.patterns))
    carrying = numerals.where([unit is not None for unit in units])
    if carrying.sum() <= (~numerals.blank()).sum() / 2:
        return None
    # The shapes have lost the digit of a unit such as m2.
    written = pc.unique(
        pc.replace_substring_regex(numerals.cells.text.filter(carrying), r"^.*\d[\s\pZ]?(\D+\d?)$", r"\1")
    )
    names = sorted(written.to_pylist(), key=len)
    is_plural = len(names) == 2 and len(names[0]) > 1 and names[1] == f"{names[0]}s"
    return names[-1] if len(names) == 1 or is_plural else None


def unit_in(label: str) -> str | None:
    """The unit that a label consists of, as in a row of "cm" and "(mg/L)" below the columns' names."""
    bare = label.strip().strip("()[]")
    return bare if _UNIT.fullmatch(bare) else None


def _unit_of(shape: str) -> str | None:
    found = _WITH_UNIT.fullmatch(shape)
    if not found or is_number(shape) or not is_number(found["number"]):
        return None
    return found["unit"] if found["gap"] or not _NO_UNIT.fullmatch(found["unit"]) else None


def ask_about_unit(numerals: Numerals, unit: str, column: str, review: Review) -> str | None:
    key, choices = f"unit:{unit}", {"numbers": f"They are numbers in {unit}", **_AS_WRITTEN}
    if numerals.readable().any():
        return review.ask(
            key, f"only some numbers carry {quoted(unit)}. Are they all in it?", choices, column
        )
    return review.assume(key, f"the values end in {quoted(unit)}. Are they numbers?", choices, column)


def without_unit(numerals: Numerals, unit: str) -> Numerals:
    forms = "|".join(map(re.escape, (unit, unit.removesuffix("s") or unit)))
    text = pc.replace_substring_regex(numerals.cells.text, rf"(\d)[\s\pZ]?(?:{forms})$", r"\1")
    return Numerals(Cells(text, numerals.cells.stored))
