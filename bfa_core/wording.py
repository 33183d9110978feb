"""Names and lists in sentences, written alike in every layer."""

from collections.abc import Iterable

_LONGEST_QUOTE = 90


def quoted(text: object) -> str:
    flat = " ".join(str(text).split())
    # Long names often differ only at the end.
    return f"“{flat if len(flat) <= _LONGEST_QUOTE else f'{flat[:60]}…{flat[-29:]}'}”"


def listed(items: Iterable[object], joint: str = "and", most: int = 8) -> str:
    """'a, b and c', or 'a, b and 7 more'."""
    items = list(items)
    words = [*map(str, items[:most]), *([f"{len(items) - most:,} more"] if len(items) > most else [])]
    return f" {joint} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def quoted_list(items: Iterable[object], joint: str = "and", most: int = 8) -> str:
    items = list(items)
    return listed([*map(quoted, items[:most]), *items[most:]], joint, most)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
