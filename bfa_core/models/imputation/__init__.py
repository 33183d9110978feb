"""Multiple imputation: `plan` makes a joint model of the columns, and `chain` draws the gaps from it.

Each column is regressed on the earlier ones, and an outcome with its own interactions, curves, spread and
units. A missing predictor is then weighed by how well it explains the later columns, so the completed
tables agree with the analysis (Bartlett and others, 2015).
"""
