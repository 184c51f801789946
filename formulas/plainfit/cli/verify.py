"""plainfit verify"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from plainfit.assessment.audit.findings import digits_between
from plainfit.cli.console import print_json, progress
from plainfit.cli.reading import option
from plainfit.expression import format_number
from plainfit.sheets.verification.changes import UNSURE, describe
from plainfit.sheets.verification.inputs import Difference
from plainfit.workflows.verify import Verification, verify

_MOST_LISTED = 200

Earlier = Annotated[
    Path | None, option("--against", "OLD.xlsx", "Compare the inputs with this earlier revision.")
]


def command(
    book: Annotated[Path, typer.Argument(help="A workbook that plainfit wrote.")],
    against: Earlier = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every change as JSON.")] = False,
) -> None:
    """List each formula, constant and input of a workbook that was changed."""
    with progress():
        result = verify(book, against=against)
    if as_json:
        print_json(result.as_dict())
    else:
        print(_verdict(book.name, result, against))
        _print_list("", [str(change) for change in result.changes])
        _print_list("Recalculated:", [str(change) for change in result.results])
        _print_list("Inputs that differ:", list(map(_input_line, result.inputs)))
        _print_list("Results:", list(map(_result_line, result.headlines)))
        for note in result.notes:
            print(f"Note: {note}")
    if not result.passed:
        raise typer.Exit(1)


def _verdict(name: str, result: Verification, against: Path | None) -> str:
    if count := len(result.changes):
        return f"FAIL: {name} was changed in {count:,} {'place' if count == 1 else 'places'}."
    if result.results:
        return f"FAIL: {name} does not give its model's results."
    compared = f"({result.cells:,} cells, {result.names:,} names)"
    intact = f"The formulas of {name} are intact {compared}"
    if result.inputs:
        origin = f"those of {against.name}" if against else "those that plainfit wrote"
        return f"PASS, WITH CHANGED INPUTS: {intact}, but its inputs are not {origin}."
    if against:
        return f"PASS: {intact}, and its inputs are those of {against.name}."
    if not result.inputs_compared or result.headlines or result.notes:
        return f"PASS: {intact}."
    return f"PASS: {name} is as written {compared}."


def _print_list(heading: str, lines: Sequence[str]) -> None:
    if heading and lines:
        print(heading)
    for line in lines[:_MOST_LISTED]:
        print(f"  {line}")
    if len(lines) > _MOST_LISTED:
        print(f"  ... and {len(lines) - _MOST_LISTED:,} more, which --json lists.")


def _line(found: Difference, before: str, after: str) -> str:
    return f"{found.place} {found.label}".rstrip() + f": was {before}, now {after}"


def _input_line(found: Difference) -> str:
    before = describe(found.before) if found.recorded else "something else"
    return _line(found, before, describe(found.after)) + ("" if found.certain else UNSURE)


def _result_line(found: Difference) -> str:
    before, after = found.before, found.after
    if not isinstance(before, float) or not isinstance(after, float):
        shown = (v if not isinstance(v, float) else float(f"{v:.4g}") for v in (before, after))
        return _line(found, *map(describe, shown))
    digits = digits_between(before, after)
    return _line(found, format_number(before, digits), format_number(after, digits))
