"""A Model from an equation that someone typed."""

from collections.abc import Iterable, Mapping, Sequence

from plainfit.errors import EquationError, OptionError, listed, suggestion
from plainfit.expression import Node, Symbol, add, substitute, symbols_in
from plainfit.expression.names import IDENTIFIER, distinct, symbol_for
from plainfit.model import Input, Model, Output, Provenance, Step, steps_for, symbols_read
from plainfit.notation.excel.values import Blank, one_of
from plainfit.notation.lines import left_sides, parse_lines
from plainfit.notation.paper import LogBase, plain_name
from plainfit.notation.spreadsheet import excel_value, parse_excel
from plainfit.options import option
from plainfit.version import __version__

DEFAULT_NAME = "EQUATION"


def readable_symbols(names: Sequence[str]) -> list[str]:
    """Each name as it is, where a model may hold it, and otherwise spelled out."""
    spelled = [name if IDENTIFIER.fullmatch(name) else symbol_for(name) for name in names]
    return spelled if len(set(spelled)) == len(spelled) else distinct(spelled)


def typed_model(
    text: str,
    inputs: Iterable[str],
    *,
    log: LogBase | None = None,
    categories: Mapping[str, Sequence[str]] | None = None,
) -> Model:
    """`inputs` are in argument order. Text that starts with = is read as Excel reads it.

    `categories` gives the words that each text input of such a formula can be.
    """
    names = list(inputs)
    words = [tuple((categories or {}).get(name, ())) for name in names]
    if log not in (None, "10", "e"):
        raise OptionError(f"log must be 10 or e, not {log}.")
    if text.lstrip().startswith("="):
        if log == "e":
            raise OptionError(
                "In an Excel formula LOG is to base 10. Write LN for the natural one."
            )
        labels = [name.replace("$", "") for name in names]
        lines = {distinct(["result"], labels)[0]: _excel_formula(text, labels, words)}
    elif any(words):
        raise OptionError("Only a formula in Excel's notation, starting with =, has text inputs.")
    else:
        labels, lines = list(map(plain_name, names)), parse_lines(text, names, log=log)
    if len(set(labels)) < len(labels):
        raise OptionError("One input has been given two ranges.")
    _check_ranges_cover(lines, labels)
    every = [*labels, *lines]
    symbols = dict(zip(every, readable_symbols(every), strict=True))
    renamed = {name: Symbol(symbol) for name, symbol in symbols.items()}
    steps = {name: Step(symbols[name], substitute(node, renamed)) for name, node in lines.items()}
    result, unused = _result_of(steps)
    return Model(
        name=DEFAULT_NAME,
        description=f"A typed equation for {result}.",
        inputs=tuple(
            Input(symbol=symbols[label], label=label, categories=own)
            for label, own in zip(labels, words, strict=True)
        ),
        steps=tuple(steps_for(list(steps.values()), [symbols[result]])),
        output=Output(symbol=symbols[result], label=result),
        provenance=Provenance(
            version=__version__,
            notes=(f"{result} does not use {', '.join(unused)}.",) if unused else (),
        ),
    )


def names_in(text: str, known: Iterable[str], *, log: LogBase | None = None) -> list[str]:
    """The names that an equation reads and does not define. `known` helps to tell them apart."""
    if text.lstrip().startswith("="):
        names: dict[str, str] = {}

        def note(reference: str) -> Node:
            names.setdefault((name := reference.replace("$", "")).lower(), name)
            return Blank()

        excel_value(text, note)
        return list(names.values())
    defined = left_sides(text)
    own = [name for name in known if plain_name(name) not in defined and name in text]
    lines = parse_lines(text, [name for name in own if " " not in name], log=log)
    return _undefined_in(lines)


def _undefined_in(lines: Mapping[str, Node]) -> list[str]:
    return [name for name in symbols_in(add(*lines.values())) if name not in lines]


def _excel_formula(text: str, inputs: Sequence[str], words: Sequence[Sequence[str]]) -> Node:
    by_case = {
        name.lower(): one_of(name, own) if own else Symbol(name)
        for name, own in zip(inputs, words, strict=True)
    }
    if len(by_case) < len(inputs):
        raise OptionError("Excel ignores case, so two of these ranges are for the same name.")

    def resolve(reference: str) -> Node:
        if ":" in reference:
            raise EquationError(
                f"{reference} is a range of cells. List its cells, or audit the workbook itself "
                f"with {option('cell')}."
            )
        name = reference.replace("$", "")
        return by_case.get(name.lower(), Symbol(name))

    return parse_excel(text, resolve)


def _check_ranges_cover(lines: Mapping[str, Node], inputs: Sequence[str]) -> None:
    known = {*inputs, *lines}
    if missing := [name[:40] for name in _undefined_in(lines) if name not in inputs]:
        first = missing[0]
        is_product = any(first[:n] in known and first[n:] in known for n in range(len(first)))
        hint = " Put * or a space inside a product." if is_product else suggestion(first, known)
        example = option("ranges", {first: (0, 10)})
        raise OptionError(f"Give a range for {listed(missing, 12)}, like {example}.{hint}")
    if not inputs:
        raise EquationError("The equation has no inputs, so there is nothing to audit.")


def _result_of(steps: Mapping[str, Step]) -> tuple[str, list[str]]:
    """The line that no other uses, and the lines that it does not need.

    Where several are unused, it is the one that draws on most, or else the last.
    """
    ordered = list(steps.values())
    read = symbols_read(ordered)
    unread = [name for name, step in steps.items() if step.name not in read][::-1]
    if len(unread) > 50:
        raise EquationError("The lines are not one equation: most are not used by any other.")
    needs = {name: {s.name for s in steps_for(ordered, [steps[name].name])} for name in unread}
    result = max(unread, key=lambda name: len(needs[name]))
    return result, [name for name, step in steps.items() if step.name not in needs[result]]
