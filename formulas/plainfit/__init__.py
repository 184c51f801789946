"""Explicit equations from test data, delivered as Excel functions and cell formulas."""

from importlib import import_module
from typing import Any

from plainfit.version import __version__ as __version__

# Imported on first use, so that evaluating a model never pays for numba or scikit-learn.
_PUBLIC = {
    "AutoEquation": "plainfit.fitting.equations.auto",
    "MARS": "plainfit.fitting.equations.mars",
    "Model": "plainfit.model",
    "MultiGeneGP": "plainfit.fitting.equations.genetic",
    "PlainfitError": "plainfit.errors",
    "audit": "plainfit.workflows.audit",
    "borehole": "plainfit.workflows.borehole",
    "compare": "plainfit.workflows.compare",
    "energy": "plainfit.workflows.energy",
    "export": "plainfit.workflows.export",
    "fit": "plainfit.workflows.fit",
    "from_estimator": "plainfit.fitting.baselines.adapters",
    "load": "plainfit.workflows.load",
    "predict": "plainfit.workflows.predict",
    "read_table": "plainfit.tables",
    "verify": "plainfit.workflows.verify",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'plainfit' has no attribute {name!r}")
    return getattr(import_module(_PUBLIC[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
