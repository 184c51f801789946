"""Explicit equations from test data, delivered as Excel functions and cell formulas."""

# The names are in __init__.pyi, where editors see them. Each is imported on first use, so that
# evaluating a model never pays for numba or scikit-learn. Even the loader waits, since the command
# line cannot answer Ctrl-C until this file has run.


def __getattr__(name: str) -> object:
    import lazy_loader

    find, listing, names = lazy_loader.attach_stub(__name__, __file__)
    globals().update(__getattr__=find, __dir__=listing, __all__=names)
    return names if name == "__all__" else find(name)


def __dir__() -> object:
    return __getattr__("__all__")
