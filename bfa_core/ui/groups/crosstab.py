"""The Categorical page's table of one category against another."""

from collections.abc import Sequence

import streamlit as st

from bfa_core.errors import InputError
from bfa_core.intake.scales import scale_numbers
from bfa_core.ui import results, text, unused
from bfa_core.ui.rows import show_allowed
from bfa_core.ui.session import current_data, names, settings
from bfa_core.ui.visit import live
from bfa_core.ui.widgets import choose, show_switch
from bfa_core.views.crosstab.subject import tabulated
from bfa_core.work import declared
from bfa_core.work.outcome import two_values


def wants_table(y: str, categories: Sequence[str], has_more: bool) -> bool:
    """Offers the choice where there is one. `has_more` says that columns were chosen that a table lacks."""
    data = current_data()
    if y not in data.groupings or not categories:
        return False
    is_unordered = y in data.categories and not (two_values(data, y) or scale_numbers(data.frame[y]))
    is_usual = data.counts or (is_unordered and len(categories) == 1 and not has_more)
    choice = settings().one_of(declared.SHOW_AS.of(y), ["table", "model"], "table" if is_usual else "model")
    return show_switch(choice) == "table"


@live
def show_table(page: str, y: str, categories: Sequence[str], others: Sequence[str]) -> None:
    """`others` are the further columns that were chosen for a model."""
    name = choose(declared.FOCUS, categories, width=260) if len(categories) > 1 else categories[0]
    if ignored := [one for one in (*categories, *others) if one != name]:
        st.caption(text.literal(f"A table takes no account of {names().listed(ignored)}. The model does."))
    unused.say_unused()
    try:
        subject = tabulated(results.context(), name, y)
    except InputError as error:
        text.problem(error)
        show_allowed(current_data(), (name, y), None, most=1)
        return
    if results.show_answer(subject, (name, y)):
        results.show_rest(page, subject, {})
