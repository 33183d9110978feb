"""Regressions joined by a DAG, and what-ifs on them."""
