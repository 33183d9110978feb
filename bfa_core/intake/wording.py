"""Small pieces of sentences, and the messages that several stages share."""

from collections.abc import Sequence

EMPTY_FILE = "The file is empty. Check that it was saved with its data."
NO_DATA = "The file has column names but no data rows. Check that it was saved with its data."
_LONGEST_QUOTE = 60


def quoted(text: object) -> str:
    flat = " ".join(str(text).split())
    return f"“{flat}”" if len(flat) <= _LONGEST_QUOTE else f"“{flat[: _LONGEST_QUOTE - 1]}…”"


def listing(items: Sequence[object], most: int = 5, joint: str = "and") -> str:
    """'a, b and c', or 'a, b and 7 more'."""
    words = [str(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return f" {joint} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def quoted_listing(items: Sequence[object], most: int = 5) -> str:
    return listing([*map(quoted, items[:most]), *items[most:]], most)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def number_text(value: float) -> str:
    """The shortest text that gives the value back: 1.0 is '1'."""
    return repr(float(value) + 0.0).removesuffix(".0")
