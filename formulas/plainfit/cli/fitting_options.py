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
    str | None,
    typer.Option(help="The column of groups, such as boreholes, to hold out whole; or none."),
]
Weights = Annotated[str | None, typer.Option(help="A column of row weights.")]
Increasing = Annotated[
    list[str] | None, typer.Option(help="An input that never lowers the result. Repeatable.")
]
Decreasing = Annotated[
    list[str] | None, typer.Option(help="An input that never raises the result. Repeatable.")
]
LogTarget = Annotated[
    bool | None,
    typer.Option(help="Fit and score log10 of the target. Default: if errors are proportional."),
]
KeepSuspects = Annotated[
    bool, typer.Option("--keep-suspects", help="Fit the rows that look mistyped, too.")
]
Level = Annotated[
    float, typer.Option(help="The interval's coverage. At 0.9, NAME_LOWER is the 5 % fractile.")
]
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
    log_target: LogTarget = None,
    keep_suspects: KeepSuspects = False,
    level: Level = 0.9,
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
        "keep_suspects": keep_suspects,
        "level": level,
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
