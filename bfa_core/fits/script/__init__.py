"""Stand-alone scripts that fit a model in PyMC and print its answer."""
