"""What an export says about a model, whatever its language."""

from collections.abc import Iterable, Sequence

from plainfit.errors import ExportError
from plainfit.expression.latex import one_line as one_line
from plainfit.model import Input, Model, Step
from plainfit.printing.summary import source_rows

VALUE, RAW, STATUS = "", "raw", "status"


def function_name(model: Model, part: str) -> str:
    """NAME for the value, NAME_RAW, NAME_STATUS, or NAME_LOWER for the output "lower"."""
    return f"{model.name}_{part.upper()}" if part else model.name


def purposes(model: Model) -> dict[str, str]:
    """What each of a model's functions returns, by the part of its name."""
    return {
        VALUE: f"{model.output.heading}. {model.description}".strip(),
        STATUS: "OK, or the refusal or caution in words.",
        RAW: "The bare equation, without range or plausibility checks.",
        **{output.name: f"{output.heading}." for output in model.other_outputs},
    }


def check_function_names(models: Sequence[Model]) -> None:
    """Refuse models whose functions would hide one another."""
    seen: set[str] = set()
    for name in (function_name(model, part) for model in models for part in purposes(model)):
        if name.lower() in seen:
            raise ExportError(f"Two functions would be called {name}. Rename one of the models.")
        seen.add(name.lower())


def input_help(item: Input) -> str:
    return f"{item.heading}: {item.domain}{'; optional' if item.optional else ''}."


def symbol_help(item: Input) -> str:
    return f"{item.symbol}: " * (item.title != item.symbol) + input_help(item)


def step_note(step: Step) -> str:
    return one_line(f"{step.meaning} ({step.unit})" if step.unit else step.meaning)


def origin(model: Model) -> Iterable[str]:
    """Where a model comes from and what its user should know, a paragraph at a time."""
    yield from (f"{label}: {words}" for label, words in source_rows(model))
    yield from (f"Weakness: {weakness}" for weakness in model.provenance.weaknesses)
