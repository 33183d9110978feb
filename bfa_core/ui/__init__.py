"""Streamlit widgets, state and caching shared by the pages."""
