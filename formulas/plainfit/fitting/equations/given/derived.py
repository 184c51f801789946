"""Inputs that are calculated from a table's columns, such as LL = PL + PI."""

from collections.abc import Sequence
from dataclasses import dataclass

from plainfit.errors import EquationError, suggestion
from plainfit.expression import Node, symbols_in
from plainfit.fitting.equations.given.lines import UNNAMED, LineReader
from plainfit.notation.lines import in_order
from plainfit.options import option
from plainfit.tables import TableColumn


@dataclass(frozen=True)
class Derived:
    """Each input's expression by its name, in an order that can be calculated."""

    lines: dict[str, Node]
    columns: dict[str, TableColumn]  # those that the lines read, by their typed names
    reader: LineReader

    def compared(self) -> dict[str, Node]:
        """The lines, with each quoted word as a category."""
        return {n: self.reader.with_categories(e, self.columns) for n, e in self.lines.items()}


def read_derived(texts: Sequence[str], reader: LineReader) -> Derived:
    """Every name in them must be a column or another of them: they have no constants."""
    lines: dict[str, Node] = {}
    for text in [texts] if isinstance(texts, str) else texts:
        for name, node in reader.read(text).items():
            if name == UNNAMED or not name.replace("'", "").isidentifier():
                example = option("derive", ["LL = PL + PI"])
                raise EquationError(f"Start a derived input with its name alone, like {example}.")
            if name in lines or any(name in (c.heading, c.label) for c in reader.table.columns):
                raise EquationError(f"{name} is already a column or an input. Choose another name.")
            lines[name] = node
    names = reader.free_names(list(lines.values()), list(lines))
    columns = reader.columns(names)
    for name in (name for name in names if name not in columns):
        hint = suggestion(name, [*(column.label for column in reader.table.columns), *lines])
        raise EquationError(f"{option('derive')} uses {name}, which is not a column.{hint}")
    for name in (name for name, node in lines.items() if not symbols_in(node)):
        raise EquationError(f"{name} uses no column, so it cannot be an input.")
    return Derived(in_order(lines), columns, reader)
