"""One data set's recent results, within a budget of memory."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

MAX_BYTES = 24 * 2**20


class Memo:
    """The newest result of each kind is always kept, since a page needs it. Older ones share the budget."""

    def __init__(self) -> None:
        self._results: dict[tuple[str, Hashable], tuple[Any, int]] = {}

    def clear(self) -> None:
        self._results.clear()

    def get[T](self, kind: str, key: Hashable, compute: Callable[[], T]) -> T:
        if (entry := self._results.pop((kind, key), None)) is None:
            result = compute()
            entry = result, size_of(result)
        self._results[kind, key] = entry
        kinds, older_bytes = set(), 0
        # From a copy, because a download may be using the memo on another thread.
        for name, (_, size) in reversed(list(self._results.items())):
            older_bytes += size * (name[0] in kinds)
            if name[0] in kinds and older_bytes > MAX_BYTES:
                self._results.pop(name, None)
            kinds.add(name[0])
        return entry[0]


def size_of(result: object) -> int:
    """Roughly the bytes that a result keeps alive: its arrays, and a floor that also bounds their number."""
    total, seen, waiting = 100_000, set(), [result]
    while waiting:
        one = waiting.pop()
        if id(one) in seen or isinstance(one, str | float | int) or callable(one):
            continue
        seen.add(id(one))
        if isinstance(one, np.ndarray | pd.Index | pd.Series):
            total += one.nbytes
        elif isinstance(one, pd.DataFrame):
            total += 8 * one.size
        elif isinstance(one, Mapping):
            waiting += one.values()
        else:
            waiting += one if isinstance(one, list | tuple) else getattr(one, "__dict__", {}).values()
    return total
