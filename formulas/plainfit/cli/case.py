"""One case, printed. Apart from the command so that it can run without importing typer."""

from collections.abc import Sequence
from typing import NoReturn

from plainfit.cli.console import notice, print_json
from plainfit.errors import OptionError
from plainfit.expression import format_number
from plainfit.model import OK, REFUSED, Input
from plainfit.model.binder import Binder
from plainfit.workflows.load import load


def print_case(model: str, typed: Sequence[str], as_json: bool) -> NoReturn:
    loaded = load(model)
    if not Binder(loaded.inputs).takes(len(typed)):
        wanted = "; ".join(item.heading for item in loaded.inputs)
        raise OptionError(f"{loaded.signature} takes {wanted}. You gave {len(typed)} values.")
    case = [_value(item, text) for item, text in zip(loaded.inputs, typed, strict=False)]
    prediction = loaded.assess([case])
    value, status = float(prediction.value[0]), prediction.status[0]
    if as_json:
        print_json({"value": value, "raw": float(prediction.raw[0]), "status": status})
    else:
        print("#N/A" if status.startswith(REFUSED) else format_number(value))
        notice(*[status] * (status != OK))
    raise SystemExit(int(status.startswith(REFUSED)))


def _value(item: Input, text: str) -> float | str:
    if item.categories:
        return text
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        hint = " Write decimals with a point, and no thousands separator." if "," in text else ""
        raise OptionError(f"{item.title} must be a number, not '{text}'.{hint}") from None
