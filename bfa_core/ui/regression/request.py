"""The controls for a regression's less usual choices."""

from dataclasses import replace
from itertools import combinations

import streamlit as st

from bfa_core.ui.results import context
from bfa_core.ui.session import current, names, store
from bfa_core.ui.text import literal
from bfa_core.ui.widgets import (
    choose,
    show_choices,
    toggle,
)
from bfa_core.views.regression.subject import Options, Request
from bfa_core.wording import listed
from bfa_core.work import declared
from bfa_core.work.forms import two_valued_numbers

MAX_INTERACTING, MAX_IN_TRIPLES = 12, 4


def with_chosen_interactions(request: Request) -> Request:
    """Until the visitor chooses, the categories interact as far as the rows allow."""
    here, setting = current(), declared.INTERACTIONS[request.page]
    predictors, usual = (
        request.formula.predictors[:MAX_INTERACTING],
        request.usual_interactions(context()),
    )
    categories = [one for one in predictors if one in request.categorical or one in here.data.categories]
    triples = combinations(
        predictors if len(predictors) <= MAX_IN_TRIPLES else categories[:MAX_IN_TRIPLES], 3
    )
    # One that is chosen stays as it was written, in whatever order its predictors now come.
    stored = [term for term in here.settings[setting] if set(term) <= set(request.formula.predictors)]
    terms = {frozenset(term): term for term in (*combinations(predictors, 2), *triples, *usual, *stored)}
    choice = here.settings.some_of(setting, list(terms.values()), usual)

    def picked(chosen: list[tuple[str, ...]]) -> None:
        # A three-way interaction would bring back a pair that was just removed.
        removed = [set(term) for term in choice.value if term not in chosen]
        store(setting, [term for term in chosen if not any(one < set(term) for one in removed)], here)

    chosen = show_choices(choice, picked=picked, format_func=names().term, placeholder="None")
    if left_out := [term for term in usual if not any(set(term) <= set(one) for one in chosen)]:
        st.button(
            "Add the usual ones",
            on_click=store,
            args=(setting, [*here.settings[setting], *left_out], here),
            type="tertiary",
            icon=":material/add:",
            help=literal(f"By default the model would also have {listed(map(names().term, left_out))}."),
        )
    return replace(request, formula=replace(request.formula, interactions=tuple(chosen)))


def choose_codes(page: str) -> list[str]:
    here = current()

    def picked(columns: list[str]) -> None:
        for setting in declared.CODES.values():
            store(setting, columns, here)

    coded = show_choices(here.settings.some_of(declared.CODES[page], here.data.coded), picked=picked)
    return list(dict.fromkeys([*coded, *two_valued_numbers(here.data, here.settings)]))


def choose_options(page: str) -> Options:
    engine, spread = choose(declared.ENGINE[page]), choose(declared.SPREAD[page])
    missing = choose(declared.MISSING) if page in declared.IMPUTING_PAGES else "drop"
    return Options(toggle(declared.STANDARDIZE[page]), spread, engine, missing)
