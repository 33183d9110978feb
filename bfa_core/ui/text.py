"""Show users' text as text. Streamlit reads Markdown in labels, alerts and captions."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import streamlit as st

from bfa_core.errors import InputError
from bfa_core.models.imputed_rows import CannotImpute
from bfa_core.ui.long_work import Stopped
from bfa_core.ui.session import names, store
from bfa_core.work.declared import MISSING

# Links, emoji, icons and arrows are made even from escaped text. Only a code span keeps them as typed.
_ALWAYS_INTERPRETED = re.compile(r"://|www\.|\w@\w|:[\w+/-]+:|^(<->|->|<-|--|>=|<=|~=)$", re.IGNORECASE)


def literal(text: object) -> str:
    """Markdown that renders as exactly this text, on one line."""
    return " ".join(map(_literal_word, str(text).split()))


def _literal_word(word: str) -> str:
    if _ALWAYS_INTERPRETED.search(word):
        fence = "`" * (1 + word.count("`"))
        return f"{fence} {word} {fence}"
    return re.sub(r"([\\`*_\[\]<>#~$|&!]|^[-+=]+$|:(?=\S)|(?<=^\d)[.)]$|(?<=^\d\d)[.)]$)", r"\\\1", word)


def say(*paragraphs: str) -> None:
    st.markdown("\n\n".join(map(literal, paragraphs)))


def caption(text: str, help: str | None = None) -> None:
    st.caption(literal(text), help=help)


def notices(messages: Iterable[object]) -> None:
    if lines := [literal(message) for message in messages]:
        st.info("\n\n".join(lines), icon=":material/info:")


def problem(message: object) -> None:
    if isinstance(message, Stopped):
        warning(message)
        st.button("Start again", key=f"again:{message}", icon=":material/refresh:")
    else:
        st.error(literal(names()(message)), icon=":material/error:")
    if isinstance(message, CannotImpute):
        st.button("Use complete rows only", key=f"drop:{message}", on_click=_stop_imputing)


def _stop_imputing() -> None:
    store(MISSING, "drop")
    st.rerun()  # the whole page, whose controls hold the choice


def warning(message: object) -> None:
    st.warning(literal(message), icon=":material/warning:")


def needs_columns(questions_open: bool, need: str) -> None:
    """Say why a page has nothing to offer, and what to do."""
    if questions_open:
        st.info(f"{need} Columns can be used once the question about them is answered.")
    else:
        st.info(f"{need} The Data page shows how each column was read, and can change its kind.")
        st.page_link("pages/data.py", label="Open the Data page", icon=":material/table:")


@contextmanager
def problems_shown() -> Iterator[None]:
    """Skip the rest of the block on a problem that the user can put right, and say what it is."""
    try:
        yield
    except InputError as error:
        problem(error)
