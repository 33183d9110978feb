"""The views of a correlation."""
