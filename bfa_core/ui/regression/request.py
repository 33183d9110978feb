"""The controls for a regression's less usual choices."""

from collections.abc import Sequence
from itertools import combinations

import streamlit as st

from bfa_core.ui.results import Place
from bfa_core.ui.session import current, settings, store
from bfa_core.ui.widgets import (
    choose,
    choose_several,
    show_choices,
    toggle,
)
from bfa_core.views.regression.subject import Options
from bfa_core.work import declared
from bfa_core.work.forms import two_valued_numbers

MAX_INTERACTING = 12


def choose_interactions(page: str, predictors: Sequence[str]) -> list[tuple[str, str]]:
    setting = declared.INTERACTIONS[page]
    # A pair that is chosen stays as it was written, in whatever order its predictors now come.
    stored = settings()[setting]
    pairs = [(b, a) if (b, a) in stored else (a, b) for a, b in combinations(predictors[:MAX_INTERACTING], 2)]
    return choose_several(setting, pairs, format_func=" × ".join, placeholder="None")


def choose_codes(page: str) -> list[str]:
    here = current()

    def picked(names: list[str]) -> None:
        for setting in declared.CODES.values():
            store(setting, names, here)

    coded = show_choices(here.settings.some_of(declared.CODES[page], here.data.coded), picked=picked)
    return list(dict.fromkeys([*coded, *two_valued_numbers(here.data, here.settings)]))


def choose_options(page: str) -> Options:
    engine, spread = choose(declared.ENGINE[page]), choose(declared.SPREAD[page])
    return Options(toggle(declared.STANDARDIZE[page]), spread, engine)


def options_button() -> Place:
    return st.popover("Options", icon=":material/tune:", width="stretch")
