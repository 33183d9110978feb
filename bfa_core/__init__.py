"""Bayesian correlation, regression and causal what-ifs. The public names are in `__init__.pyi`."""

import lazy_loader

# Loading on first use lets the server start while pandas and SciPy are still being imported.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
