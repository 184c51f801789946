"""A step in symbols and then in numbers, as text that follows the cells."""

import re
from collections.abc import Mapping

from plainfit.expression import (
    Column,
    Node,
    Number,
    RowSum,
    Symbol,
    rewritten,
    substitute,
    symbols_in,
    to_text,
)
from plainfit.printing.excel.formula import text_literal
from plainfit.sheets.engine.book import Formula

# Beyond these, the formula could pass Excel's 8,192 characters, and nobody would read it.
_MOST_CHARACTERS, _MOST_GAPS = 900, 120
_ONE_LINE, _LONGEST_TERM = 24, 150
_GAP = re.compile("\x01([0-9]+)\x02")


def number_text(cell: str, digits: int, *, bracketed: bool = True) -> Formula:
    """A cell's number to so many digits. TEXT would need each country's own format codes."""
    power = f"INT(LOG10(ABS({cell})))"
    plain = f'ROUND({cell},{digits - 1}-{power})&""'
    scientific = f'ROUND({cell}/POWER(10,{power}),{digits - 1})&"e"&{power}'
    text = f"IF(AND({power}>-4,{power}<10),{plain},{scientific})"
    if bracketed:
        text = f'IF({cell}<0,"(","")&{text}&IF({cell}<0,")","")'
    # Zero has no logarithm. Comparing with 0 would not do: IronCalc finds 1e-20 equal to it.
    return Formula(f'IF(ISNUMBER({cell}),IFERROR({text},"0"),"?")')


def substituted(
    node: Node, constants: Mapping[str, float], texts: Mapping[str, str]
) -> str | Formula:
    """`texts` has the cell that holds each symbol as text. Constants are always numbers."""
    node = rewritten(node, _abridged)
    names = symbols_in(node)
    written = to_text(substitute(node, {n: Number(constants[n]) for n in names if n in constants}))
    every = _joined(node, {name: texts[name] for name in names})
    if not names or len(written) > _MOST_CHARACTERS or every.count("&") > _MOST_GAPS:
        return written
    own = {name: texts[name] for name in names if name in constants}
    if len(own) == len(names):
        return Formula(every)
    equals = '" = "' if len(written) <= _ONE_LINE else 'CHAR(10)&"= "'
    return Formula(f"{_joined(node, own)}&{equals}&{every}")


def gathered(operator: str, texts: list[str]) -> str | Formula:
    """The sum or product of the contributions, whose text is in these cells."""
    words, sign = ("sum", " + ") if operator == "add" else ("product", "*")
    if 2 * len(texts) > _MOST_GAPS:
        return f"{words} of the contributions"
    numbers = f'&"{sign}"&'.join(texts)
    return Formula(f'"{words} = "&SUBSTITUTE({numbers},"+ -","- ")')


def _abridged(node: Node) -> Node | None:
    """A long term that is summed over thousands of rows cannot be followed by hand anyway."""
    if isinstance(node, RowSum) and len(to_text(node.body)) > _LONGEST_TERM:
        return RowSum(node.table, Column("..."))
    return None


def _joined(node: Node, cells: Mapping[str, str]) -> str:
    """`node` as a formula for text, with these symbols read from cells."""
    gaps = {name: Symbol(f"\x01{index}\x02") for index, name in enumerate(cells)}
    pieces, references = _GAP.split(to_text(substitute(node, gaps))), list(cells.values())
    return "&".join(
        references[int(piece)] if index % 2 else text_literal(piece)
        for index, piece in enumerate(pieces)
        if piece
    )
