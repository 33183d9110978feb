"""The one error that users see."""


class InputError(ValueError):
    """Something the user can put right. The message names the cause and the next step."""


def require_one_of(name: str, value: object, allowed: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in allowed:
        raise InputError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {value!r}.")
