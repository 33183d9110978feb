"""Numbers as people write them: 1.234,5  $1,200  12 %  (30)  1e-3.

Whether text is a number depends only on its shape, the text with every digit made a 9.
A million cells have a few dozen shapes, so every cell is checked at little cost.
"""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bfa_core.intake.grid import Cells, matches

DECIMALS = {".": "Point (1.5)", ",": "Comma (1,5)"}
SPREADSHEET_ERRORS = frozenset(
    {
        "#n/a",
        "#div/0!",
        "#value!",
        "#ref!",
        "#name?",
        "#num!",
        "#null!",
        "#nv",
        "#wert!",
        "#zahl!",
        "#valeur!",
    }
)
MISSING_WORDS = frozenset({"na", "n/a", "nan", "<na>", "null", "\\n", "."})
BLANKS = SPREADSHEET_ERRORS | MISSING_WORDS | {""}  # No number column can mean anything else by these.
# What laboratories and forms put in place of a number.
NO_RESULT = re.compile(
    r"(?i)[<>≤≥]=? ?(?:[-\d.,]+|lo[dq])|n\.? ?[ad]\.?|bdl|[-–—?]+|missing|[-+]?inf(?:inity)?"
)
NARROW = str.maketrans("０１２３４５６７８９．，－＋％／：", "0123456789.,-+%/:")

_TO_NINES = bytes.maketrans(b"012345678", b"9" * 9)
_GAPS = " \u00a0\u202f\u2009'’"
_CURRENCY = r"(?:US|R|A|C)?\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|SEK|NOK|DKK|PLN|kr|zł|Kč"
_DRESSED = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+−–])?\s*(?P<before>{_CURRENCY})?\s*(?P<late_sign>[-−–(])?"
    rf"(?P<digits>[.,]?9(?:[9.,{_GAPS}]*9)?\.?)(?P<power>[eE][-+]?9{{1,3}})?"
    rf"\s*(?P<after>%|{_CURRENCY})?(?P<close>\))?"
)
_DIGITS = {
    # Ungrouped, in thousands by one kind of mark, or in Indian lakhs (12,34,567); then the decimals.
    mark: re.compile(rf"(?:9*|9{{1,3}}(?P<gap>[{other}{_GAPS}])999(?:(?P=gap)999)*{lakhs})(?:[{mark}]9*)?")
    for mark, other, lakhs in ((".", ",", "|99?(?:,99)+,999"), (",", ".", ""))
}
_LONGEST_NUMBER = 60


@dataclass(frozen=True)
class Shape:
    marks: str = ""  # The decimal marks under which this is a number.
    ambiguous: str = ""  # The mark in 1,234 or 1.234, whose value depends on which it is.
    unit: str = ""
    negative: bool = False
    plain: bool = True  # Only digits, a minus sign, a decimal mark and an exponent.


_NO_NUMBER = Shape()


def _read_shape(shape: str) -> Shape:
    found = len(shape) <= _LONGEST_NUMBER and _DRESSED.fullmatch(shape)
    if not found:
        return _NO_NUMBER
    signs = "".join(found[part] or "" for part in ("open", "sign", "late_sign"))
    if len(signs) > 1 or (signs == "(") != bool(found["close"]):
        return _NO_NUMBER
    digits, unit = found["digits"], found["before"] or found["after"] or ""
    marks = "".join(mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(digits))
    ambiguous = "".join(mark for mark in marks if mark in digits) if len(marks) == 2 else ""
    if ambiguous and found["power"]:
        marks, ambiguous = ambiguous, ""
    elif ambiguous == "," and found["before"] in ("$", "£"):  # But $12.500 may be thousands of pesos.
        marks, ambiguous = ".", ""
    plain = re.fullmatch(rf"-?9*[{marks or '.'}]?9*(?:[eE][-+]?9+)?", shape) is not None
    return Shape(marks, ambiguous, unit, signs not in ("", "+"), plain)


def _shape_of(text: str) -> str:
    return text.encode().translate(_TO_NINES).decode()


def is_number(text: str) -> bool:
    return bool(_read_shape(_shape_of(text)).marks)


def _raised(text: pa.StringArray, first: str, last: str, to: str) -> pa.StringArray:
    """Replace a range of ASCII characters by a later one, on the bytes of all cells at once for speed."""
    present, offsets, characters = text.buffers()
    changed = pa.allocate_buffer(characters.size)
    old, new = np.frombuffer(characters, np.uint8), np.frombuffer(changed, np.uint8)
    np.subtract(old, ord(first), out=new)  # Smaller bytes wrap around to large ones.
    np.less_equal(new, ord(last) - ord(first), out=new.view(bool))
    new *= ord(to)
    np.maximum(old, new, out=new)
    return pa.StringArray.from_buffers(len(text), offsets, changed, present, offset=text.offset)


class Numerals:
    """The cells of one column, seen as numbers."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self._values: dict[str | None, np.ndarray] = {}
        encoded = _raised(cells.text, "0", "9", to="9").dictionary_encode()
        self.patterns: list[str] = encoded.dictionary.to_pylist()
        self.shapes = [_read_shape(pattern) for pattern in self.patterns]
        self._shape_of_cell = encoded.indices.to_numpy().astype(np.min_scalar_type(len(self.shapes)))

    def where(self, flags: list[bool]) -> np.ndarray:
        """Spread one flag per shape over the cells."""
        if all(flags) or not any(flags):
            return np.full(len(self._shape_of_cell), any(flags))
        return np.array(flags).take(self._shape_of_cell)

    def _written(self, flags: list[bool]) -> np.ndarray:
        found = self.where(flags)
        return found if self.cells.stored is None else found & ~self.cells.stored

    def readable(self, mark: str | None = None) -> np.ndarray:
        """The cells that are numbers with this decimal mark, or with either."""
        found = self.where([mark in shape.marks if mark else bool(shape.marks) for shape in self.shapes])
        return found if self.cells.stored is None else found | self.cells.stored

    def among(self, words: frozenset[str]) -> np.ndarray:
        """The cells that are one of these words, in any letter case."""
        shapes = {_shape_of(word) for word in words}
        return self.where([pattern.lower() in shapes for pattern in self.patterns])

    def blank(self) -> np.ndarray:
        return self.among(BLANKS)

    def shaped_like(self, regex: re.Pattern[str]) -> np.ndarray:
        """The cells whose shape matches."""
        return self.where([bool(regex.fullmatch(pattern)) for pattern in self.patterns])

    def ambiguous(self, mark: str) -> np.ndarray:
        """The cells like 1,234, in which this mark could also separate thousands."""
        return self._written([shape.ambiguous == mark for shape in self.shapes])

    @cached_property
    def proven_marks(self) -> set[str]:
        """The marks that some cell can only be using for decimals."""
        return {mark for mark in DECIMALS if self._proves(mark)}

    @property
    def likely_mark(self) -> str:
        return min(self.proven_marks, default=".")

    def _proves(self, mark: str) -> bool:
        if self._written([shape.marks == mark for shape in self.shapes]).any():
            return True
        doubtful = self.ambiguous(mark)
        # No group of thousands starts with a zero, as 0,125 does.
        return bool(doubtful.any() and matches(self.cells.text.filter(doubtful), r"^\D*0").any())

    def values(self, mark: str | None) -> np.ndarray:
        """The numbers, and NaN for other cells. With no mark, points and commas both mark decimals."""
        if mark not in self._values:
            self._values[mark] = self._parse(mark)
        return self._values[mark]

    def _parse(self, mark: str | None) -> np.ndarray:
        if mark == ".":
            return self._convert(self.readable("."), ".")
        point = self.cells.stored if mark == "," else self.readable(".") & ~self.ambiguous(",")
        if point is None:
            return self._convert(self.readable(","), ",")
        return np.where(point, self._convert(point, "."), self._convert(self.readable(",") & ~point, ","))

    def _convert(self, chosen: np.ndarray, mark: str) -> np.ndarray:
        if not chosen.any():
            return np.full(len(chosen), np.nan)
        text = self.cells.text if chosen.all() else pc.if_else(chosen, self.cells.text, None)
        plain = all(
            shape.plain and shape.ambiguous in ("", mark) for shape in self.shapes if mark in shape.marks
        )
        if not plain:
            thousands = "," if mark == "." else "."
            text = pc.replace_substring_regex(text, rf"^[^0-9.,]+|[^0-9]+$|[{thousands}{_GAPS}]", "")
        if mark == ",":
            text = _raised(text, ",", ",", to=".")
        values = pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False, writable=True)
        if not plain:
            values[self.where([shape.negative for shape in self.shapes])] *= -1
        values[np.isinf(values)] = np.nan
        return values
