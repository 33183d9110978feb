"""The controls of the Categorical page."""
