"""The boxes for a page's main columns. Where no column would make sense, a box starts empty."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from bfa_core.ui import unused
from bfa_core.ui.session import current, current_data, names, settings, store
from bfa_core.ui.widgets import Picked, select, show_choice
from bfa_core.work.first_question import FirstQuestion
from bfa_core.work.setting import Choice, Setting


def first_question() -> FirstQuestion:
    return FirstQuestion.of(current_data(), settings())


def choose_column(
    setting: Setting, options: Sequence[str], default: str | None, picked: Picked | None = None
) -> str | None:
    stored, picked = settings()[setting], picked or partial(store, setting, workspace=current())
    if default is not None or stored in options:
        return show_choice(settings().one_of(setting, options, default), picked=picked)
    unused.note_choice(Choice(setting, options, None, [] if stored is None else [stored]))
    captions = {name: names().in_menu(name) for name in options}
    select(setting.label, setting.name, captions, None, picked, placeholder="Choose a column")
    return None


def choose_outcome_column(
    setting: Setting, options: Sequence[str], predictors: Setting, may_predict: Sequence[str]
) -> str | None:
    """Choosing the only predictor as the outcome makes the two trade places, so that a question remains."""
    here = current()

    def picked(name: str) -> None:
        store(setting, name, here)
        if here.settings[predictors] == [name] and shown in may_predict:
            store(predictors, [shown], here)

    shown = choose_column(setting, options, first_question().outcome, picked)
    return shown


def ask_for_columns(need: str) -> None:
    if first_question().waits:
        st.info("The result depends on your answer to the question above, so answer that first.")
    else:
        st.info(
            f"{need} Ids, dates, codes and free text are not chosen for you, but you can choose them above."
        )
        st.page_link("pages/start.py", label="What do you want to know?", icon=":material/help:")
