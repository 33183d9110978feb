"""Regressions, their contrasts and their comparison."""
