"""The kinds of model that can be fitted, each imported only when it is asked for."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from plainfit.errors import OptionError, suggestion
from plainfit.options import option

if TYPE_CHECKING:
    from plainfit.fitting.regressor import Regressor

DEFAULT_KIND = "auto"
KINDS = {
    "auto": "equations.auto:AutoEquation",
    "mars": "equations.mars:MARS",
    "gp": "equations.genetic:MultiGeneGP",
    "gplearn": "baselines.single_tree:SingleTreeGP",
    "pyearth": "baselines.earth:PyEarth",
    "ridge": "baselines.linear:Ridge",
    "lasso": "baselines.linear:Lasso",
    "forest": "baselines.trees.forest:Forest",
    "xgboost": "baselines.trees.boosting:XGBoost",
    "reptree": "baselines.trees.reptree:REPTree",
    "brnn": "baselines.networks.bayesian:BRNN",
    "denn": "baselines.networks.evolved:DENN",
    "svr": "baselines.kernel_methods.svr:SVR",
    "gpr": "baselines.kernel_methods.gaussian:GPR",
}


def regressor_class(kind: str) -> "type[Regressor]":
    if kind not in KINDS:
        raise OptionError(
            f"There is no kind of model called {kind}.{suggestion(kind, KINDS)} "
            f"The kinds are: {', '.join(KINDS)}."
        )
    module, name = KINDS[kind].split(":")
    found: type[Regressor] = getattr(import_module(f"plainfit.fitting.{module}"), name)
    return found


def make_regressor(
    kind: str, settings: Mapping[str, Any], seed: int, monotone: tuple[int, ...] = ()
) -> "Regressor":
    """An unfitted regressor. A trend that it cannot honour is refused, never ignored."""
    regressor = regressor_class(kind)()
    parameters = regressor.get_params()
    offered = sorted(parameters.keys() - {"random_state", "monotone"})
    for name in settings.keys() - set(offered):
        raise OptionError(
            f"{kind} has no setting called {name}.{suggestion(name, offered)} "
            f"Its settings are: {', '.join(offered)}."
        )
    regressor.set_params(**settings)
    if "random_state" in parameters:
        regressor.set_params(random_state=seed)
    if any(monotone):
        if "monotone" not in parameters:
            raise OptionError(
                f"{kind} cannot guarantee a trend. Use {option('model', 'auto')}, or leave out "
                f"{option('increasing')} and {option('decreasing')}."
            )
        regressor.set_params(monotone=monotone)
    return regressor
