"""A bounded memory of results."""

from collections.abc import Callable
from typing import Any


def recent[K, T](known: dict[K, Any], key: K, compute: Callable[[], T], most: int) -> T:
    """The known result, or else a new one. Those that have gone unused for longest are dropped."""
    known[key] = result = known.pop(key) if key in known else compute()
    for old in list(known)[:-most]:
        known.pop(old, None)
    return result
