"""The first screen."""

import streamlit as st

from bfa_core.ui import text
from bfa_core.ui.data import data_sets
from bfa_core.ui.session import current

st.title("Bayesian dashboard", anchor=False)
st.markdown("Ask a question of your data, and get an answer with its uncertainty. No programming needed.")
data_sets.uploader()
if not (here := current()).example:
    text.caption(f"Your data: {here.title}")
