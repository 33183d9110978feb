"""Says what a model allows for in its rows, and holds the controls that change it."""

from collections.abc import Callable, Collection, Sequence

import streamlit as st

from bfa_core.models.units import MAX_GROUPINGS
from bfa_core.ui import text, unused
from bfa_core.ui.forms import show_form_controls, switched_off
from bfa_core.ui.menus import menu
from bfa_core.ui.session import current, names, store
from bfa_core.ui.widgets import show_choice, show_choices, toggle
from bfa_core.views.view import Allowed
from bfa_core.wording import quoted
from bfa_core.work import rows
from bfa_core.work.dataset import Dataset
from bfa_core.work.setting import Setting


def asks_about_units(allowed: Allowed) -> bool:
    """Ask once about a column that may name units. Until it is settled, the answer could be too certain."""
    here = current()
    declined = list(here.settings[rows.NOT_UNITS])
    name = next((one for one in allowed.possible_units if one not in declined), None)
    if name is None or len(allowed.units) == MAX_GROUPINGS:
        return False
    with st.container(border=True, gap="xsmall"):
        st.markdown(":orange[:material/help: **One question before the answer**]")
        text.say(
            f"Rows with the same {quoted(names()(name))} are more alike than the others. Does it name a "
            "person, place or other unit that was measured several times? If so, the model has to allow "
            "for that, or its intervals would be too narrow."
        )
        with st.container(horizontal=True):
            yes, no = (rows.UNITS, [*allowed.units, name], here), (rows.NOT_UNITS, [*declined, name], here)
            st.button(
                text.literal(f"Yes, rows are grouped by {names()(name)}"),
                on_click=store,
                args=yes,
                type="primary",
            )
            st.button("No, take the rows as they are", on_click=store, args=no)
    return True


def show_allowed(
    data: Dataset,
    modelled: Collection[str],
    allowed: Allowed | None,
    most: int = MAX_GROUPINGS,
    beside: Callable[[], None] = lambda: None,
) -> None:
    """`allowed` is None where there is no result, since these controls may be what prevents one."""
    with st.container(horizontal=True, vertical_alignment="center", gap="small", key="allowed"):
        st.caption(text.literal(_sentence(data, modelled, allowed)), width="content")
        with menu("Rows are grouped by", 380, icon=":material/workspaces:", type="tertiary"):
            _controls(data, modelled, allowed or Allowed(units=data.units), most)
        if most > 1:
            show_form_controls(allowed)
        beside()
    unused.say_unused()


def _sentence(data: Dataset, modelled: Collection[str], allowed: Allowed | None) -> str:
    if allowed is None:
        return "If rows repeat, or follow one another in time, say so here."
    called = names()
    said = (
        f"Allows for: {called.listed(allowed.words)}." if allowed.words else "Rows are taken as independent."
    )
    said = f"{said} {switched_off() if allowed.bendable else ''}".strip()
    passed_over = [name for name in data.units if name not in modelled and name not in allowed.units]
    if passed_over and rows.UNITS in current().settings:
        return f"{said} By default they would be grouped by {called.listed(passed_over)}."
    if allowed.possible_units:
        return f"{said} Those with the same {called.listed(allowed.possible_units, 'or')} are alike."
    return said


def _controls(data: Dataset, modelled: Collection[str], allowed: Allowed, most: int) -> None:
    here = current()
    choice = rows.unit_choice(data, here.settings, [*modelled, *data.stacked_by], allowed.units)
    if beyond := choice.value[most:]:
        unused.note(
            f"the grouping by {names().listed(beyond)}", lambda: store(rows.UNITS, choice.value[:most], here)
        )
    show_choices(choice, placeholder="Nothing: rows are independent", max_selections=MAX_GROUPINGS)
    if allowed.units and most > 1:
        toggle(rows.SLOPES)
        toggle(rows.BETWEEN)
    time = show_choice(rows.time_choice(data, here.settings, allowed.time))
    if time and allowed.units and not allowed.time:
        unused.note(f"the order of {quoted(names()(time))}", lambda: here.settings.reset(rows.TIME))
    if rows.UNITS in here.settings or rows.TIME in here.settings:
        st.button(
            "Find these automatically", on_click=_reset, args=([rows.UNITS, rows.TIME, rows.NOT_UNITS],)
        )


def _reset(settings: Sequence[Setting]) -> None:
    for setting in settings:
        current().settings.reset(setting)
