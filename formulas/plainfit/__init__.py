"""Explicit equations from test data, delivered as Excel functions and cell formulas."""

import lazy_loader

# The names are in __init__.pyi, where editors see them. Each is imported on first use, so that
# evaluating a model never pays for numba or scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
