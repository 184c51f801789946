"""Options that `fit` and `compare` share."""

from functools import partial
from typing import Annotated, Any

import typer

from plainfit.cli.reading import with_shared
from plainfit.errors import OptionError

Target = Annotated[str, typer.Option(help="The column to predict.")]
Inputs = Annotated[
    str | None,
    typer.Option(help="Columns in argument order, as A,B,C. By default, every numeric column."),
]
Group = Annotated[
    str | None, typer.Option(help="Hold out whole groups, such as boreholes, named in this column.")
]
Weights = Annotated[str | None, typer.Option(help="A column of row weights.")]
Increasing = Annotated[
    list[str] | None, typer.Option(help="An input that never lowers the result. Repeatable.")
]
Decreasing = Annotated[
    list[str] | None, typer.Option(help="An input that never raises the result. Repeatable.")
]
LogTarget = Annotated[bool, typer.Option("--log-target", help="Fit and score log10 of the target.")]
Folds = Annotated[int | None, typer.Option(help="Default: 5, or each of up to 20 groups.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]


def _task(
    *,
    target: Target,
    inputs: Inputs = None,
    group: Group = None,
    weights: Weights = None,
    increasing: Increasing = None,
    decreasing: Decreasing = None,
    log_target: LogTarget = False,
    folds: Folds = None,
    seed: Seed = 0,
) -> dict[str, Any]:
    """What to fit to what, as keywords of `plainfit.fit` and `plainfit.compare`."""
    return {
        "target": target,
        "inputs": None if inputs is None else [inputs],
        "group": group,
        "weights": weights,
        "increasing": increasing or (),
        "decreasing": decreasing or (),
        "log_target": log_target,
        "folds": folds,
        "seed": seed,
    }


fits_table = partial(with_shared, "task", _task)


def parse_settings(pairs: list[str] | None) -> dict[str, Any]:
    """NAME=VALUE pairs. A value is a number, true, false, none, a word, or several with commas."""
    settings = {}
    for pair in pairs or ():
        name, equals, text = pair.partition("=")
        if not equals:
            raise OptionError(f"Write a setting as NAME=VALUE, not as '{pair}'.")
        values = tuple(_value(word.strip()) for word in text.split(","))
        settings[name.strip().replace("-", "_")] = values if len(values) > 1 else values[0]
    return settings


def _value(word: str) -> Any:
    for convert in (int, float):
        try:
            return convert(word)
        except ValueError:
            continue
    return {"true": True, "false": False, "none": None}.get(word.lower(), word)
