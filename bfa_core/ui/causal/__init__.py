"""The controls of the Counterfactuals page."""
