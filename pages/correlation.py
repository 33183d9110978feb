"""How strongly do two columns go together?"""

import streamlit as st

from bfa_core.errors import InputError
from bfa_core.fits.correlation.groups import GroupedCorrelation
from bfa_core.ui import results, text, unused
from bfa_core.ui.correlation.exclusions import show_excluded
from bfa_core.ui.correlation.prior import chosen_prior, prior_controls
from bfa_core.ui.first_columns import ask_for_columns, choose_column, first_question
from bfa_core.ui.long_work import Stopped
from bfa_core.ui.menus import options_button
from bfa_core.ui.parts import show
from bfa_core.ui.rows import show_allowed
from bfa_core.ui.session import current_data, settings
from bfa_core.ui.visit import live
from bfa_core.ui.widgets import choose, choose_optional, choose_two
from bfa_core.views.correlation.matrix import matrix
from bfa_core.views.correlation.subject import Correlated, Pair, Request, excluded_rows
from bfa_core.work import declared
from bfa_core.work.rows import chosen_rows

PAGE = "correlation"
SLOTS = {"prior": prior_controls}


def page() -> None:
    data = current_data()
    if len(data.correlatable) < 2:
        text.needs_columns(
            bool(data.table.questions), "A correlation needs two columns of numbers or ratings."
        )
        return
    first, second, third, fourth = results.control_row([5, 5, 4, 2.4])
    numbers, usual = data.but_units(data.correlatable), first_question().pair
    with first:
        x = choose_column(declared.X, numbers, usual[0])
    with second:
        y = choose_column(declared.Y, numbers, usual[0] if x == usual[1] else usual[1])
    if x is None or y is None:
        ask_for_columns("No two columns look like measurements or ratings.")
        return
    with third:
        by = choose_optional(declared.GROUP, [name for name in data.groupings if name not in (x, y)])
    with fourth, options_button():
        # Only an analysis that was saved before the rank model has this choice.
        stored = settings()[declared.RHO_MODEL]
        offered = [one for one in declared.RHO_MODEL.captions if one != "unranked" or one == stored]
        model = choose(declared.RHO_MODEL, offered)
        engine = choose(declared.RHO_ENGINE)
    result(x, y, by=by, model=model, engine=engine)


@live
def result(x: str, y: str, by: str | None, model: str, engine: str) -> None:
    context = results.context()
    exclude = excluded_rows(context, x, y)
    modelled = [x, y, *filter(None, [by])]
    rows = chosen_rows(context.data, context.settings, modelled)
    units = "auto" if rows.clusters.is_found else tuple(rows.clusters.names[:1])
    request = Request(
        x,
        y,
        by=by,
        model=model,
        engine=engine,
        prior=chosen_prior(),
        exclude=exclude,
        clusters=units,
        # A correlation allows for one or the other.
        time=None if units and units != "auto" else rows.time,
    )
    show_excluded(x, y)
    try:
        fitted = request.run(context)
    except InputError as error:
        text.problem(error)
        show_allowed(context.data, modelled, None, most=1)
        if request.prior != (1, 1):
            prior_controls()
        if len(context.data.correlatable) > 2 and not isinstance(error, Stopped):
            st.subheader("Other pairs", anchor=False)
            with text.problems_shown():
                show(context.titled(matrix(Pair(request), context), None), "view")
        return
    if isinstance(fitted, GroupedCorrelation):
        show_groups(request, fitted)
    elif results.show_answer(subject := Correlated(request, fitted), (x, y), most_units=1):
        results.show_rest(PAGE, subject, SLOTS)


def show_groups(request: Request, groups: GroupedCorrelation) -> None:
    answer, *places = st.columns([11, 3, 3], vertical_alignment="center")
    shown, against = declared.GROUP_SHOWN.of(groups.by), declared.GROUP_AGAINST.of(groups.by)
    levels = choose_two(shown, against, list(groups.fits), places)
    subject = Correlated(request, groups.fits[levels[0]], groups, levels)
    with answer:
        answered = results.show_answer(subject, (request.x, request.y, groups.by), most_units=1)
    unused.say_unused()
    if answered:
        results.show_rest(PAGE, subject, SLOTS)


page()
