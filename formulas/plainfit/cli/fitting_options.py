"""Options that `fit` and `compare` share."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

import typer

from plainfit.cli.reading import option, with_shared
from plainfit.errors import OptionError

Target = Annotated[
    str | None, typer.Option(help="The column to predict, unless --equation names it.")
]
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
Positive = Annotated[
    str | None, option("", "VALUE", "Of a target of two values, the one that counts as yes.")
]
KeepSuspects = Annotated[
    bool, typer.Option("--keep-suspects", help="Fit the rows that look mistyped, too.")
]
Level = Annotated[
    float, typer.Option(help="The interval's coverage. At 0.9, NAME_LOWER is the 5 % fractile.")
]
Folds = Annotated[int | None, typer.Option(help="Default: 5, or each of up to 20 groups.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
Start = Annotated[
    list[str] | None, option("", "a=V", "A constant's starting value, if wanted. Repeatable.")
]
Bound = Annotated[
    list[str] | None, option("", "a=LO:HI", "Limits on a constant, like a=0: too. Repeatable.")
]
Refit = Annotated[
    list[str] | None,
    option(
        "", "a|a=NUMBER", "A model's constant to fit again, in place of one factor. Repeatable."
    ),
]
Robust = Annotated[
    bool, typer.Option("--robust", help="Keep gross errors from moving an equation's constants.")
]
Derive = Annotated[
    list[str] | None, option("", "NAME=EXPR", "One more input, from the columns. Repeatable.")
]
Log = Annotated[str | None, option("", "10|e", "What a bare log means.")]


def _task(
    *,
    target: Target = None,
    inputs: Inputs = None,
    group: Group = None,
    weights: Weights = None,
    increasing: Increasing = None,
    decreasing: Decreasing = None,
    log_target: LogTarget = None,
    positive: Positive = None,
    keep_suspects: KeepSuspects = False,
    level: Level = 0.9,
    folds: Folds = None,
    seed: Seed = 0,
    derive: Derive = None,
    start: Start = None,
    bound: Bound = None,
    refit: Refit = None,
    robust: Robust = False,
    log: Log = None,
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
        "positive": positive,
        "keep_suspects": keep_suspects,
        "level": level,
        "folds": folds,
        "seed": seed,
        "derive": derive or (),
        "start": {name: value for name, (value,) in _by_constant(start, "--start a=1", 1)},
        "bound": dict(_by_constant(bound, "--bound a=0:10", 2)),
        "refit": [name for names in refit or () for name in names.split(",")],
        "robust": robust,
        "log": log,
    }


def _by_constant(
    pairs: list[str] | None, example: str, count: int
) -> Iterator[tuple[str, list[float | None]]]:
    """Each NAME=NUMBER, or NAME=LOW:HIGH, where a blank is None."""
    for pair in pairs or ():
        name, _, text = pair.partition("=")
        try:
            numbers = [float(part) if part.strip() else None for part in text.split(":")]
        except ValueError:
            numbers = []
        if len(numbers) != count or numbers == [None]:
            raise OptionError(f"Cannot read '{pair}'. Write it like {example}.")
        yield name.strip(), numbers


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
