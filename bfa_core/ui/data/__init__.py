"""The controls for data sets, their reading and their preparation."""
