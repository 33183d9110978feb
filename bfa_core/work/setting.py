"""What a setting is, and the store that holds a data set's settings.

A setting's type says what is valid and also which parts are names, so a rename needs no code of its own.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, Strict, TypeAdapter, ValidationInfo

from bfa_core.work.renaming import Swap

LARGEST = 1e120
DECLARED: dict[str, "Setting"] = {}


def _column(name: str, info: ValidationInfo) -> str:
    return info.context["swap"].column(name) if info.context else name


def _level(level: str, info: ValidationInfo) -> str:
    return info.context["swap"].level(info.context["column"], level) if info.context else level


def _parameter(name: str, info: ValidationInfo) -> str:
    return info.context["swap"].parameter(name) if info.context else name


Column = Annotated[str, AfterValidator(_column)]
Level = Annotated[str, AfterValidator(_level)]  # of the column that the setting belongs to
Parameter = Annotated[str, AfterValidator(_parameter)]
Number = Annotated[float, Field(strict=True, ge=-LARGEST, le=LARGEST)]
Flag = Annotated[bool, Strict()]
_OF_COLUMNS = (Column, Column | None, list[Column])


@cache
def _adapter(kind: Any) -> TypeAdapter:
    return TypeAdapter(kind)


@dataclass(frozen=True)
class Setting:
    """One choice that a visitor can make. Make one with `declare`, `declare_choice` or `declare_number`."""

    key: str
    kind: Any = field(compare=False)
    _: KW_ONLY
    default: Any = field(default=None, compare=False)
    label: str = field(default="", compare=False)
    help: str | None = field(default=None, compare=False)
    captions: Mapping[Any, str] = field(default_factory=dict, compare=False)
    limits: tuple[float, float] = field(default=(-LARGEST, LARGEST), compare=False)
    step: float | None = field(default=None, compare=False)
    per: Any = field(default=None, compare=False)  # the type of its owner, if each owner has its own value
    owner: Any = None
    # Its default depends on the data, so it is stored once shown. Otherwise other actions would move it.
    sticky: bool = field(default=False, compare=False)
    # It only chooses what to look at, so nobody needs telling when it cannot apply.
    quiet: bool = field(default=False, compare=False)

    def of(self, *owner: Any) -> Self:
        """This setting for one column, or for one combination that starts with a column."""
        return replace(self, owner=owner[0] if self.per is Column else owner)

    @property
    def name(self) -> str:
        """As written in a link or a saved file."""
        if self.per is None:
            return self.key
        owner = self.owner if self.per is Column else json.dumps(self.owner, separators=(",", ":"))
        return f"{self.key}.{owner}"

    @property
    def names_columns(self) -> bool:
        return self.kind in _OF_COLUMNS

    def checked(self, value: Any, swap: Swap | None = None) -> Any:
        column = self.owner[0] if isinstance(self.owner, tuple) else self.owner
        return _adapter(self.kind).validate_python(value, context=swap and {"swap": swap, "column": column})

    def renamed(self, swap: Swap) -> Self:
        if self.per is None:
            return self
        return replace(self, owner=_adapter(self.per).validate_python(self.owner, context={"swap": swap}))


def declare(key: str, kind: Any, **details: Any) -> Setting:
    DECLARED[key] = Setting(key, kind, **details)
    return DECLARED[key]


def declare_choice(key: str, captions: Mapping[Any, str], **details: Any) -> Setting:
    """One of a fixed set of values, by default the first."""
    details.setdefault("default", next(iter(captions)))
    return declare(key, Literal[tuple(captions)], captions=captions, **details)


def declare_number(key: str, limits: tuple[float, float], **details: Any) -> Setting:
    kind = Annotated[float, Field(strict=True, ge=limits[0], le=limits[1])]
    return declare(key, kind, limits=limits, **details)


def _candidates(name: str) -> Iterator[Setting]:
    """The settings that a name can stand for. Column names hold dots too, so there can be several."""
    for key in sorted(DECLARED, key=len, reverse=True):
        setting, owner = DECLARED[key], name.removeprefix(f"{key}.")
        if setting.per is None and name == key:
            yield setting
        elif setting.per is Column and owner != name:
            yield setting.of(owner)
        elif setting.per is not None and owner != name:
            with suppress(ValueError):
                yield setting.of(*_adapter(setting.per).validate_json(owner))


@dataclass(frozen=True)
class Choice:
    """A setting as it applies just now."""

    setting: Setting
    options: Sequence[Any]
    value: Any
    unused: Sequence[Any] = ()  # what is stored, but not among the options


class Settings:
    """Only a visitor's action writes here. Reading never does, so a value that cannot apply is kept."""

    def __init__(self) -> None:
        self._values: dict[Setting, Any] = {}

    def __contains__(self, setting: Setting) -> bool:
        return setting in self._values

    def __iter__(self) -> Iterator[Setting]:
        return iter(list(self._values))

    def __getitem__(self, setting: Setting) -> Any:
        return self._values.get(setting, setting.default)

    def __setitem__(self, setting: Setting, value: Any) -> None:
        self._values[setting] = setting.checked(value)

    def reset(self, setting: Setting) -> None:
        self._values.pop(setting, None)

    def each(self, setting: Setting) -> dict[Any, Any]:
        """Its value for every owner that has one."""
        return {one.owner: value for one, value in list(self._values.items()) if one.key == setting.key}

    def one_of(self, setting: Setting, options: Sequence[Any], default: Any = None) -> Choice:
        stored, usual = self[setting], default if default in options else next(iter(options), None)
        if setting not in self:
            return Choice(setting, options, stored if default is None and stored in options else usual)
        if stored in options:
            return Choice(setting, options, options[options.index(stored)])
        return Choice(setting, options, usual, () if stored is None else [stored])

    def some_of(self, setting: Setting, options: Sequence[Any], default: Sequence[Any] = ()) -> Choice:
        wanted, offered = list(dict.fromkeys(self._values.get(setting, default))), set(options)
        unused = [one for one in wanted if one not in offered and setting in self]
        return Choice(setting, options, [one for one in wanted if one in offered], unused)

    def number(self, setting: Setting, default: float | None = None) -> Choice:
        """With no default, it can be None."""
        stored, (low, high) = self[setting], setting.limits
        usual = None if default is None else float(default)
        if stored is None:
            return Choice(setting, (), usual)
        return (
            Choice(setting, (), float(stored))
            if low <= stored <= high
            else Choice(setting, (), usual, [stored])
        )

    def rename(self, swap: Swap) -> None:
        self._values = {one.renamed(swap): one.checked(value, swap) for one, value in self._values.items()}

    def to_json(self) -> dict[str, Any]:
        # From a copy, because a download runs on another thread.
        return json.loads(json.dumps({one.name: value for one, value in list(self._values.items())}))

    def restore(self, stored: Mapping[str, Any]) -> list[str]:
        """Take settings from a link or a file, and return those that are not valid."""
        return [
            f"{name} = {str(value)[:60]}" for name, value in stored.items() if not self._take(name, value)
        ]

    def _take(self, name: str, value: Any) -> bool:
        for setting in _candidates(name):
            with suppress(ValueError):
                self[setting] = value
                return True
        return False
