"""The views of any regression."""
