"""The controls of the Correlation page."""
