"""The rows that the visitor has excluded. They belong to one pair of columns, in one reading of the file."""

from functools import partial

import pandas as pd
import streamlit as st

from bfa_core.ui import unused
from bfa_core.ui.results import context
from bfa_core.ui.session import current, store
from bfa_core.ui.text import warning
from bfa_core.views.correlation.sentences import excluded_sentence
from bfa_core.views.correlation.subject import excluded_rows, exclusions_of
from bfa_core.wording import counted, quoted
from bfa_core.work.declared import EXCLUDED


def show_excluded(x: str, y: str) -> None:
    here, own = current(), exclusions_of(context(), x, y)
    for owner, stored in here.settings.each(EXCLUDED).items():
        if stored and owner != own.owner:
            where = "" if owner[2] == here.data.rows_id else ", in another sheet or reading"
            what = (
                f"{counted(len(stored), 'excluded row')} for {quoted(owner[0])} and {quoted(owner[1])}{where}"
            )
            unused.note(what, partial(here.settings.reset, EXCLUDED.of(*owner)))
    unused.say_unused()
    # The container is always there, so that what follows keeps its place.
    with st.container(horizontal=True, vertical_alignment="center"):
        if rows := excluded_rows(context(), x, y):
            warning(excluded_sentence(pd.Index(rows), here.data.name_rows))
            st.button("Put back", icon=":material/undo:", on_click=store, args=(own, [], here))
