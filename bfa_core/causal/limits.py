"""How large a graph and its lists may be. All are counts, so answers never depend on a machine's speed."""

from collections.abc import Iterable
from numbers import Integral

from bfa_core.errors import InputError

MAX_NODES = 40
MAX_CHARACTERS = 1_000_000
MAX_TOKENS = 30_000
MAX_INDEPENDENCIES = 2000
MAX_ADJUSTMENT_SETS = 500


class Listing[T](list[T]):
    """A list that knows whether a limit left something out of it."""

    def __init__(self, items: Iterable[T] = (), shortened: bool = False) -> None:
        super().__init__(items)
        self.shortened = shortened


def require_limit(limit: object) -> None:
    # An empty list means "there are none", so a limit of 0 would read as an answer.
    if not isinstance(limit, Integral) or limit < 1:
        raise InputError(f"limit must be a whole number of at least 1, not {limit!r}.")
