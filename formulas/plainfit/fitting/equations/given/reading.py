"""A Form from an equation that someone typed, over the columns of a table."""

from collections.abc import Collection, Mapping, Sequence

from plainfit.errors import EquationError, OptionError, suggestion
from plainfit.expression import Node, Symbol, call, substitute, symbols_in, to_text
from plainfit.expression.names import distinct, symbol_for
from plainfit.fitting.constants.fit import Unknown
from plainfit.fitting.equations.given.derived import read_derived
from plainfit.fitting.equations.given.form import Form, solved
from plainfit.fitting.equations.given.lines import UNNAMED, LineReader, categories_of
from plainfit.fitting.equations.given.names import check_constants
from plainfit.model import Input, Step, steps_for
from plainfit.notation.equations import readable_symbols
from plainfit.notation.lines import in_order
from plainfit.notation.paper import LogBase, plain_name
from plainfit.options import option
from plainfit.tables import Table, TableColumn

_FITTED = "@fitted"


def typed_form(
    text: str,
    table: Table,
    *,
    target: str | None = None,
    derive: Sequence[str] = (),
    log: LogBase | None = None,
    log_target: bool = False,
    declared: Collection[str] = (),
) -> Form:
    """Names that are columns are inputs, and the others constants, as any `declared` surely is."""
    reader, declared = LineReader(table, log), set(map(plain_name, declared))
    lines = reader.read(text)
    left, right = _sides(lines, reader)
    lines = in_order(read_derived(derive, reader).lines | lines | {_FITTED: right})
    needed = steps_for([Step(*line) for line in lines.items()], [_FITTED, *symbols_in(left)])
    lines = {step.name: step.expression for step in needed}
    names = reader.free_names([*lines.values(), left], list(lines))
    columns = reader.columns(names)
    columns = {n: c for n, c in columns.items() if n not in declared or n in (c.label, c.heading)}
    output, measured = _measured(left, columns, table, target)
    columns = {name: column for name, column in columns.items() if name != output}
    if measured in columns.values() or output in reader.free_names(list(lines.values()), []):
        raise EquationError(f"{measured.heading} is the target, so it belongs on the left alone.")
    constants = [name for name in names if name not in columns and name != output]
    doubtful = [name for name in constants if name not in declared]
    notices = check_constants(doubtful, columns | {output: measured}, table, list(lines))
    _check_parts(left, lines, constants, columns, table)
    if log_target and left == Symbol(output):
        left, lines[_FITTED] = call("log10", left), call("log10", right)

    first = {c.heading: name for name, c in reversed(columns.items())}  # of two spellings
    inputs = [first[heading] for heading in table.headings if heading in first]
    own = [*inputs, output, *constants, *(name for name in lines if name != _FITTED)]
    symbols = dict(zip(own, readable_symbols(own), strict=True))
    symbols |= {name: symbols[first[column.heading]] for name, column in columns.items()}
    renamed = {name: Symbol(symbol) for name, symbol in symbols.items()}
    left = substitute(reader.with_categories(left, columns), renamed)
    lines = {n: substitute(reader.with_categories(e, columns), renamed) for n, e in lines.items()}
    steps = _steps(lines, symbols, left, symbols[output])
    return Form(
        text=text.strip(),
        inputs=tuple(
            Input(symbol=symbols[n], categories=categories_of(columns[n])) for n in inputs
        ),
        columns=tuple(columns[name].heading for name in inputs),
        target=measured.heading,
        output=symbols[output],
        left=left,
        fitted=steps[len(lines) - 1].name,
        steps=steps,
        unknowns=tuple(Unknown(symbols[name]) for name in _in_natural_order(constants)),
        titles={symbols[name]: name for name in constants},
        notices=tuple(notices),
    )


def _sides(lines: dict[str, Node], reader: LineReader) -> tuple[Node, Node]:
    """Those of the one line that no other uses, which is taken out of `lines`."""
    read = {name for node in lines.values() for name in symbols_in(node)}
    unread = [name for name in lines if name not in read]
    if not unread:
        raise EquationError("The lines define only functions. Add one like y = f(x).")
    if len(unread) > 1:
        raise EquationError(
            f"No other line uses {unread[0]} or {unread[1]}, and only one can be fitted. For "
            "two cases, write one line with if(condition, one, other)."
        )
    left = Symbol(UNNAMED) if unread[0] == UNNAMED else reader.read(unread[0])[UNNAMED]
    return left, lines.pop(unread[0])


def _measured(
    left: Node, columns: Mapping[str, TableColumn], table: Table, target: str | None
) -> tuple[str, TableColumn]:
    """The target's name in the equation, and its column."""
    names = symbols_in(left)
    if target is not None:
        column = table.column(target)
        own = [name for name in names if columns.get(name) is column]
        for name in own or [name for name in names if name not in columns][:1]:
            return name, column
        raise OptionError(f"The left side of the equation does not hold {column.heading}.")
    if names[0] in columns:
        return names[0], columns[names[0]]
    if names == [UNNAMED]:
        raise OptionError(f"Give the equation a left side, or name it with {option('target')}.")
    raise EquationError(
        f"The left side, {names[0]}, is not a column.{suggestion(names[0], table.headings)} "
        f"To use another name for the measured column, give {option('target')}."
    )


def _check_parts(
    left: Node,
    lines: Mapping[str, Node],
    constants: Sequence[str],
    columns: Collection[str],
    table: Table,
) -> None:
    if not columns:
        raise EquationError(
            f"The equation uses no column as an input. They are: {', '.join(table.headings[:40])}."
        )
    steps = steps_for([Step(*line) for line in lines.items()], symbols_in(left))
    on_left = {name for node in (left, *(s.expression for s in steps)) for name in symbols_in(node)}
    for name in on_left.intersection(constants):
        raise EquationError(f"{name} is not a column, and a constant cannot be on the left side.")


def _steps(
    lines: Mapping[str, Node], symbols: Mapping[str, str], left: Node, output: str
) -> tuple[Step, ...]:
    steps = [Step(symbols[name], node) for name, node in lines.items() if name != _FITTED]
    if left == Symbol(output):
        return *steps, Step(output, lines[_FITTED])
    (name,) = distinct([symbol_for(to_text(left))], symbols.values())
    fitted = Step(name, lines[_FITTED], f"{to_text(left)}, the scale of the fit")
    return *steps, fitted, Step(output, solved(left, output, Symbol(name)))


def _in_natural_order(names: Sequence[str]) -> list[str]:
    """b2 before b10."""
    return sorted(names, key=lambda name: (name.rstrip("0123456789"), len(name), name))
