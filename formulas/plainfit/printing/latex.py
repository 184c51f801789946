"""Models as a LaTeX document that needs only amsmath and longtable."""

from collections.abc import Iterator, Sequence

from plainfit.expression import ConstantTable, children
from plainfit.expression.latex import LatexPrinter, escaped
from plainfit.model import Check, Model, Step
from plainfit.model.checks import OPENINGS
from plainfit.printing import wording
from plainfit.version import __version__

MAX_PRINTED_CONSTANTS = 2_000
_COLUMNS_ACROSS = 4
_PREAMBLE = rf"""% Written by plainfit {__version__}.
\documentclass[a4paper]{{article}}
\usepackage{{amsmath}}
\usepackage{{longtable}}
\addtolength{{\textwidth}}{{4cm}}
\addtolength{{\oddsidemargin}}{{-2cm}}
\setlength{{\parindent}}{{0pt}}
\setlength{{\parskip}}{{1ex}}
\raggedright
\setlength{{\lineskip}}{{1ex}}
\newcommand{{\step}}[1]{{\par\hangindent=4em\hspace*{{1em}}$\displaystyle #1$\par}}
\begin{{document}}"""


def latex_source(models: Sequence[Model]) -> str:
    """A whole document, with a section for each model."""
    sections = ("\n".join(_section(model)) for model in models)
    return "\n\n".join([_PREAMBLE, *sections, "\\end{document}\n"])


def _section(model: Model) -> Iterator[str]:
    printer = LatexPrinter(model.symbols)
    yield rf"\section*{{{escaped(model.name)}}}"
    for paragraph in filter(None, [model.description, *wording.origin(model)]):
        yield escaped(paragraph) + "\n"
    yield r"\subsection*{Inputs}"
    yield from _legend(printer, [(i.symbol, wording.input_help(i)) for i in model.inputs])
    yield r"\subsection*{Equation}"
    yield from _steps(printer, model, model.equation)
    yield r"\subsection*{Checks}"
    yield r"\begin{itemize}"
    yield from (rf"\item {_check(printer, check, model)}" for check in model.all_checks)
    yield r"\end{itemize}"
    in_equation = {step.name for step in model.equation}
    if workings := [step for step in model.steps if step.name not in in_equation]:
        yield r"\subsection*{Working of the other outputs and the checks}"
        yield from _steps(printer, model, workings)
    for table in model.tables.values():
        yield from _constants(printer, table)


def _steps(printer: LatexPrinter, model: Model, steps: Sequence[Step]) -> Iterator[str]:
    for step in steps:
        yield rf"\step{{{printer.symbol(step.name)} = {printer(step.expression)}}}"
    notes = {output.symbol: output.heading for output in model.other_outputs}
    notes[model.output.symbol] = f"The result: {model.output.heading}"
    rows = [(step.name, notes.get(step.name) or wording.step_note(step)) for step in steps]
    yield from _legend(printer, [(name, note) for name, note in rows if note])


def _legend(printer: LatexPrinter, rows: list[tuple[str, str]]) -> Iterator[str]:
    yield r"\begin{longtable}[l]{lp{0.7\textwidth}}"
    yield from (rf"${printer.symbol(name)}$ & {escaped(words)} \\" for name, words in rows)
    yield r"\end{longtable}"


def _check(printer: LatexPrinter, check: Check, model: Model) -> str:
    quoted = (p if isinstance(p, str) else f"[{p.symbol}]" for p in check.pieces)
    # The message of a check that a range implies already states its condition.
    # So does that of x < x, which fires only where x is undefined.
    sides = children(check.when)
    is_stated = check in model.checks and len(set(sides)) == len(sides)
    condition = f" if ${printer(check.when)}$" if is_stated else ""
    opening = OPENINGS[check.action].rstrip(":")
    return f"{opening}{condition}: {escaped(''.join(quoted))}"


def _constants(printer: LatexPrinter, table: ConstantTable) -> Iterator[str]:
    yield rf"\subsection*{{Table {escaped(table.name)}}}"
    yield escaped(table.meaning) + "\n"
    if table.values.size > MAX_PRINTED_CONSTANTS:
        yield f"Its {len(table.values):,} rows are too many to print. The workbook lists them."
        return
    for start in range(0, len(table.columns), _COLUMNS_ACROSS):
        names = table.columns[start : start + _COLUMNS_ACROSS]
        yield rf"{{\small\begin{{longtable}}[l]{{r{'r' * len(names)}}}"
        yield " & ".join(["$j$", *map(escaped, names)]) + r" \\ \hline \endhead"
        for count, row in enumerate(table.values[:, start : start + _COLUMNS_ACROSS], 1):
            yield " & ".join([str(count), *(f"${printer.number(x)}$" for x in row)]) + r" \\"
        yield r"\end{longtable}}"
