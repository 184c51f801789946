"""plainfit audit"""

import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from plainfit.assessment.audit import Audit, Case, Finding
from plainfit.assessment.audit.findings import TITLES, short
from plainfit.cli.console import notice, print_json, print_table, progress
from plainfit.cli.reading import Overwrite, option, reads_table
from plainfit.errors import OptionError
from plainfit.model.parts import Range
from plainfit.printing.summary import step_text
from plainfit.tables import ReadOptions
from plainfit.workflows.audit import audit, slips
from plainfit.workflows.load import is_users_workbook

_WIDTH, _MARGIN = 100, 15
_MOST_STEPS, _LONGEST_STEP = 80, 2_000


Source = Annotated[
    str | None,
    typer.Argument(help="A catalogue name, a model file, or a workbook.", show_default=False),
]
Equation = Annotated[
    list[str] | None,
    option(
        "--equation", "TEXT", "As in a paper, or with = first as in Excel. Repeat for more lines."
    ),
]
CellName = Annotated[str | None, option("--cell", "SHEET!A1", "A formula in your own workbook.")]
Ranges = Annotated[
    list[str] | None,
    option(
        "--range", "x=LO:HI", "An input's range, or its words, as in soil=sand,clay. Repeatable."
    ),
]
Against = Annotated[
    list[str] | None,
    option(
        "--against", "MODEL|TEXT", "A model or an equation to compare with. Repeat for more lines."
    ),
]
Rising = Annotated[list[str] | None, option("--increasing", "x", "The result should rise with x.")]
Falling = Annotated[list[str] | None, option("--decreasing", "x", "It should fall with x.")]
Plausible = Annotated[
    str | None, option("--output-range", "LO:HI", "Plausible results. An end may be left out.")
]
Log = Annotated[str | None, option("--log", "10|e", "What a bare log means.")]
Name = Annotated[str | None, option("--name", "NAME", "The function's name in files written.")]
Data = Annotated[Path | None, option("--data", "TABLE", "Tests to score the equation on.")]
Target = Annotated[str | None, option("--target", "COL", "Their column of measured results.")]
Findings = Annotated[Path | None, option("-o --output", "OUT.xlsx", "Write the findings here.")]
Saved = Annotated[
    Path | None, option("--save", "FILE", "Export the equation, with its ranges as checks.")
]


@reads_table
def command(
    model: Source = None,
    equation: Equation = None,
    cell: CellName = None,
    ranges: Ranges = None,
    against: Against = None,
    increasing: Rising = None,
    decreasing: Falling = None,
    output_range: Plausible = None,
    log: Log = None,
    name: Name = None,
    data: Data = None,
    target: Target = None,
    output: Findings = None,
    save: Saved = None,
    seed: Annotated[int, typer.Option(help="Chooses the points that are tried.")] = 0,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 on any finding.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the audit as JSON.")] = False,
    overwrite: Overwrite = False,
    *,
    options: ReadOptions,
) -> None:
    """Find where an equation is undefined, implausible, against the physics or badly rounded.

    Given your own workbook alone, find the usual slips in its formulas.
    """
    asked: dict[str, Any] = {
        "equation": "\n".join(equation) if equation else None,
        "cell": cell,
        "ranges": _ranges(ranges or []),
        "against": "\n".join(against) if against else None,
        "increasing": increasing or (),
        "decreasing": decreasing or (),
        "output_range": None if output_range is None else _ends(output_range, "--output-range"),
        "data": data,
        "output": output,
        "save": save,
    }
    if model and not any(asked.values()) and is_users_workbook(model):
        _report_slips(model, as_json=as_json, strict=strict)
        return
    asked |= {"log": log, "name": name, "target": target, "seed": seed}
    with progress():
        result = audit(model, **asked, options=options, overwrite=overwrite)
    if as_json:
        print_json(result.as_dict())
    else:
        _print_report(result, typed=bool(equation or cell))
    notice(*(f"Wrote {path}" for path in (output, save) if path))
    if strict and result.findings:
        raise typer.Exit(1)


def _ends(text: str, option: str) -> Range:
    try:
        low, high = (
            float(end) if end.strip() else None for end in text.replace("−", "-").split(":")
        )
    except ValueError as error:
        raise OptionError(f"{option} takes two numbers like 0:10, not {text}.") from error
    return low, high


def _ranges(texts: list[str]) -> dict[str, Range | list[str]]:
    ranges: dict[str, Range | list[str]] = {}
    for text in texts:
        name, _, ends = (part.strip() for part in text.rpartition("="))
        if not name:
            raise OptionError(f"--range takes a name and its ends, like x=0:10, not {text}.")
        if name in ranges:
            raise OptionError(f"{name} has been given two ranges.")
        words = [word.strip() for word in ends.split(",")] if ":" not in ends else []
        ranges[name] = words if words[1:] else _ends(ends, f"--range {name}=")
    return ranges


def _print_line(label: str, words: str) -> None:
    lines = textwrap.wrap(words, _WIDTH - _MARGIN, break_long_words=False, break_on_hyphens=False)
    print(label.ljust(_MARGIN) + ("\n" + " " * _MARGIN).join(lines))


def _report_slips(path: str, *, as_json: bool, strict: bool) -> None:
    findings = slips(path)
    note = (
        "Only the layout of its formulas was checked. To audit a result, give --cell and --range."
    )
    if as_json:
        print_json({"findings": [finding.as_dict() for finding in findings], "notes": [note]})
    else:
        _print_findings(Path(path).name, findings, lambda _: "")
        _print_line("Note", note)
    if strict and findings:
        raise typer.Exit(1)


def _print_findings(
    title: str, findings: Sequence[Finding], describe: Callable[[Case], str]
) -> None:
    count = len(findings)
    print(f"{title}: {count or 'no'} {'finding' if count == 1 else 'findings'}\n")
    for finding in findings:
        _print_line(TITLES[finding.kind], finding.message)
        if example := describe(finding.example):
            _print_line("", f"Example: {example}")
    print("\n" * bool(count), end="")


def _print_report(result: Audit, *, typed: bool) -> None:
    _print_findings(result.model.signature, result.findings, result.describe)
    steps = result.model.equation if typed else []
    for index, step in enumerate(steps[:_MOST_STEPS]):
        shown = textwrap.shorten(step_text(step), _LONGEST_STEP, placeholder=" …")
        _print_line("" if index else "Read as", f"{shown}    {step.meaning}")
    if steps[_MOST_STEPS:]:
        _print_line("", f"... and {len(steps) - _MOST_STEPS:,} more steps, which --json lists.")
    for label, words in result.summary():
        _print_line(label, words)
    if result.sensitivity:
        inputs = sorted(
            result.model.inputs, key=lambda i: -result.sensitivity[i.symbol].whole_range
        )
        shares = (f"{i.title} {result.sensitivity[i.symbol].whole_range:.0f} %" for i in inputs)
        _print_line("Sensitivity", ", ".join(shares))
    for note in result.notes:
        _print_line("Note", note)
    if result.scores:
        print("\nScores")
        measures = result.model.target.measures.items()
        print_table(((label, short(result.scores[key])) for key, label in measures), "  ")
