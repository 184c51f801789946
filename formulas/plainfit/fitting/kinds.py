"""The kinds of model that can be fitted, each imported only when it is asked for."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from plainfit.errors import OptionError, suggestion
from plainfit.measures import PLAIN, Target
from plainfit.options import option

if TYPE_CHECKING:
    from plainfit.fitting.regressor import Regressor

DEFAULT_KIND = "auto"
KINDS = {
    "auto": "equations.auto:AutoFitter",
    "mars": "equations.mars:MarsFitter",
    "gp": "equations.genetic:MultiGeneFitter",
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
OUTCOME_KINDS = {
    "auto": "outcomes.searches:LogisticAuto",
    "mars": "outcomes.searches:LogisticMARS",
    "gp": "outcomes.searches:LogisticGP",
    "ridge": "outcomes.baselines:LogisticRidge",
    "lasso": "outcomes.baselines:LogisticLasso",
    "forest": "outcomes.baselines:ProbabilityForest",
    "xgboost": "outcomes.baselines:LogisticXGBoost",
}


def regressor_class(kind: str, target: Target = PLAIN) -> "type[Regressor]":
    if kind not in KINDS:
        raise OptionError(
            f"There is no kind of model called {kind}.{suggestion(kind, KINDS)} "
            f"The kinds are: {', '.join(KINDS)}."
        )
    if target.is_outcome and kind not in OUTCOME_KINDS:
        raise OptionError(
            f"{kind} cannot fit a yes/no target. The kinds that can: {', '.join(OUTCOME_KINDS)}."
        )
    module, name = (OUTCOME_KINDS if target.is_outcome else KINDS)[kind].split(":")
    found: type[Regressor] = getattr(import_module(f"plainfit.fitting.{module}"), name)
    return found


def make_regressor(
    kind: str,
    settings: Mapping[str, Any],
    seed: Any,
    monotone: tuple[int, ...] = (),
    target: Target = PLAIN,
) -> "Regressor":
    """An unfitted regressor. A trend that it cannot honour is refused, never ignored."""
    make = regressor_class(kind, target)
    parameters = make().settings
    offered = sorted(parameters.keys() - {"random_state", "monotone"})
    for name in settings.keys() - set(offered):
        raise OptionError(
            f"{kind} has no setting called {name}.{suggestion(name, offered)} "
            f"Its settings are: {', '.join(offered)}."
        )
    parameters |= settings
    if "random_state" in parameters:
        parameters["random_state"] = seed
    if any(monotone):
        if "monotone" not in parameters:
            raise OptionError(
                f"{kind} cannot guarantee a trend. Use {option('model', 'auto')}, or leave out "
                f"{option('increasing')} and {option('decreasing')}."
            )
        parameters["monotone"] = monotone
    return make(**parameters)
