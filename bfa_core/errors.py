"""The one error that users see."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real


class InputError(ValueError):
    """Something the user can put right. The message names the cause and the next step."""

    def __str__(self) -> str:
        # Left to itself, it would copy a Phrase as plain text.
        return self.args[0] if len(self.args) == 1 and isinstance(self.args[0], str) else super().__str__()


@contextmanager
def as_sentence(lead: str = "") -> Iterator[None]:
    """For messages that also end a preparation step's, and so have no full stop of their own."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{lead}: {error}." if lead else f"{error}.") from None


def is_number(value: object) -> bool:
    """Whether it is one real number, and small enough to square."""
    try:
        return isinstance(value, Real) and abs(float(value)) < 1e150
    except OverflowError:
        return False


def require_one_of(name: str, value: object, allowed: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in allowed:
        raise InputError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {value!r}.")
