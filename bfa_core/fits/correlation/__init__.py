"""Correlations: of one pair, in groups and as a matrix."""
