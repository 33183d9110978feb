"""Cut dagitty text into tokens that remember their place."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bfa_core.causal.limits import MAX_CHARACTERS, MAX_TOKENS
from bfa_core.errors import InputError
from bfa_core.wording import quoted

# dagitty's bare names are ASCII. Other scripts are welcome here, with the combining marks that \w lacks.
_LETTER = r"(?:[\w.]|[^\x00-\xbf\s\u2000-\u2bff\u3000-\u303f\ufeff\uff00-\uff20×÷])"
_TOKEN = re.compile(
    rf"""
      (?P<skip>   (?<![^\n]) [ \t]* (?:\#|//) [^\n]* | \n | (?:[^\S\n]|[;\ufeff\u200b])+ )
    | (?P<vague>  @-> | <-@ | @-@ | --@ | @-- | --(?!>) )
    | (?P<arrow>  <-> | -> | <- | [→←↔] )
    | (?P<word>   (?:(?<!{_LETTER})-)? {_LETTER}++ )
    | (?P<string> " (?: \\" | \\[\r\n]\n? | [^"\r\n] )*+ " )
    | (?P<mark>   [{{}}\[\]=,] )
    """,
    re.VERBOSE,
)
_ARROWS = {"→": "->", "←": "<-", "↔": "<->"}
_R_CALL = re.compile(
    r"""\A\s*+(?:[\w.]++\s*+(?:<-|=)\s*+)?(?:dagitty::)?dagitty\(\s*+(['"])(.*)\1\s*+\)""", re.S
)


class Token(NamedTuple):
    kind: str  # "word", "string", "arrow", "end", or the punctuation mark itself
    value: str
    offset: int

    @property
    def is_name(self) -> bool:
        return self.kind in ("word", "string")


def error_at(text: str, offset: int, message: str) -> InputError:
    line = text.count("\n", 0, offset) + 1
    column = offset - text.rfind("\n", 0, offset)
    return InputError(f"At line {line}, column {column}: {message}")


def tokenize(text: str) -> list[Token]:
    if not isinstance(text, str):
        raise InputError("A DAG must be given as text, such as “dag { X -> Y }”.")
    too_long = InputError("This text is too long to be a DAG. Paste only the part from “dag {” to “}”.")
    if len(text) > MAX_CHARACTERS:
        raise too_long
    tokens = []
    for count, token in enumerate(_scan(text)):
        if count > MAX_TOKENS:
            raise too_long
        if token.kind != "skip":
            tokens.append(token)
    return tokens


def _scan(text: str) -> Iterator[Token]:
    call = _R_CALL.match(text)
    offset, end = call.span(2) if call and not text[call.end() :].strip() else (0, len(text))
    while offset < end:
        match = _TOKEN.match(text, offset, end)
        if match is None:
            raise error_at(text, offset, _stray(text[offset]))
        kind, value = str(match.lastgroup), match.group()
        if kind == "vague":
            raise error_at(
                text,
                offset,
                f"“{value}” has no direction. Write -> for a cause, or <-> for a hidden common cause.",
            )
        if kind == "string":
            # As in dagitty, a backslash is itself unless a quote or the end of the line follows.
            value = re.sub(r'\\(?:(")|[\r\n]\n?)', r"\1", value[1:-1])
        elif kind == "arrow":
            value = _ARROWS.get(value, value)
        yield Token(value if kind == "mark" else kind, value, offset)
        offset = match.end()
    yield Token("end", "", end)


def _stray(character: str) -> str:
    if character == '"':
        return "This quotation mark is never closed. Add one at the end of the name."
    if character in "“”„‘’'`":
        return 'Put names in straight double quotes, as in "body mass".'
    shown = quoted(character) if character.isprintable() else f"The character U+{ord(character):04X}"
    return (
        f"{shown} is not understood here. Arrows are written ->, <- or <->, "
        'and a name with spaces or signs goes in double quotes, as in "speed (km/h)".'
    )
