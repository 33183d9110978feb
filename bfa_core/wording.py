"""Names and lists in sentences, written alike in every layer."""

import re
from collections.abc import Callable, Iterable

_LONGEST_QUOTE = 90
# Unicode sets these two aside for a program's own use.
_START, _END = "\ufdd0", "\ufdd1"
_MENTION = re.compile(f"“{_START}([^{_END}]*){_END}”|{_START}([^{_END}]*){_END}")


class Phrase(str):
    """Text with columns' own names in it, which knows where they are. A view can so put in display names."""

    marked: str

    def calling(self, called: Callable[[str], str]) -> str:
        return _filled(self.marked, called)


def mention(name: object) -> str:
    """A column's name or another Phrase, for use inside `phrase(f"...")`."""
    text = str(name) if not isinstance(name, str) else name
    return text.marked if isinstance(text, Phrase) else f"{_START}{text}{_END}"


def phrase(marked: str, kind: type[Phrase] = Phrase) -> str:
    made = kind(_filled(marked, str))
    made.marked = marked
    return made


def crossed(names: Iterable[object]) -> str:
    """Columns that interact, as "a × b"."""
    return phrase(" × ".join(map(mention, names)))


def _filled(marked: str, called: Callable[[str], str]) -> str:
    return _MENTION.sub(lambda one: called(one[2]) if one[1] is None else quoted(called(one[1])), marked)


class PossibleUnits(Phrase):
    """A notice that a column may name units. A page asks about such a column instead of showing this."""


def without_possible_units(notices: Iterable[str]) -> list[str]:
    return [one for one in notices if not isinstance(one, PossibleUnits)]


def quoted(text: object) -> str:
    if _START in str(text):  # shortened later, once it is known what it is called
        return f"“{text}”"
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
