"""Regressions with many latent values: each unit's own effects, or very many coefficients."""
