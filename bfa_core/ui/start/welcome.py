"""The parts of Start that need no data. They import none of the statistics, so they can be drawn at once."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import streamlit as st

from bfa_core.ui.start.cards import CARDS, Card
from bfa_core.ui.style import apply_style

NAME = "Bayesian dashboard"
PURPOSE = "Ask a question of your data, and get a plain answer with its uncertainty. No programming needed."


@cache
def _file(name: str) -> str:
    return " ".join((Path(__file__).parent / name).read_text(encoding="utf-8").split())


def show_banner() -> None:
    with st.container(key="banner"):
        st.html(f"<style>{_file('start.css')}</style>")
        st.title(NAME, anchor=False)
        st.markdown(PURPOSE)


def show_cards(opened: Callable[[Card], None] | None) -> None:
    st.subheader("Or see what you can ask, with an example", anchor=False)
    with st.container(key="cards"):
        for card in CARDS:
            with st.container(key=f"card-{card.picture}", gap=None):
                words = f"<div><b>{card.question}</b><span>{card.detail}</span></div>"
                # Markdown, since st.html would remove the picture.
                st.markdown(
                    f'<div class="card">{_file(f"pictures/{card.picture}.svg")}{words}</div>',
                    unsafe_allow_html=True,
                )
                st.button(
                    card.example,
                    on_click=opened,
                    args=(card,),
                    disabled=opened is None,
                    type="tertiary",
                    icon=":material/arrow_forward:",
                    icon_position="right",
                )


def show_while_loading() -> None:
    """For a server that has only just started."""
    apply_style()
    show_banner()
    with st.container(key="getting-ready", horizontal_alignment="center", vertical_alignment="center"):
        st.caption("Getting ready…", width="content")
    show_cards(None)
