"""The peer for page timings: one slider and one Plotly chart."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

frequency = st.slider("Frequency", 1, 100, 1)
x = np.linspace(0, 1, 200)
st.plotly_chart(go.Figure(go.Scatter(x=x, y=np.sin(frequency * x))))
