"""Finds where the data depart from the plain model: in bends, interactions and an uneven spread."""
