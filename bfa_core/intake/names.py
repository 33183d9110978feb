"""Makes the column names usable."""

from collections.abc import Sequence

from bfa_core.intake.review import Review
from bfa_core.wording import listed, quoted


def joined_names(questions: Sequence[str], parts: Sequence[str]) -> list[str]:
    """Names from two rows, where a question is written only above the first of its parts."""
    names, current = [], ""
    for question, part in zip(questions, parts, strict=True):
        current = question or current
        names.append(question if part in ("", "Response", "Open-Ended Response") else f"{current} [{part}]")
    return names


def unique_names(written: Sequence[str], review: Review) -> list[str]:
    written = [" ".join(name.split()) for name in written]
    reserved, names, renamed = set(written), dict[str, None](), []
    for position, original in enumerate(written, 1):
        name = stem = original or f"Column {position}"
        copy = 1
        while name in names or (name != original and name in reserved):
            copy += 1
            name = f"{stem} ({copy})"
        names[name] = None
        if name != original:
            renamed.append(f"column {position} is now {quoted(name)}")
    if renamed and any(written):
        review.tell(f"Blank or repeated column names were renamed: {listed(renamed)}.")
    return list(names)
