"""A model's functions as defined names: NAME, NAME_STATUS, NAME_RAW and one per other output."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from plainfit.errors import ExportError
from plainfit.expression import ConstantTable, Node, Symbol, call, symbols_in
from plainfit.expression.names import distinct, symbol_for
from plainfit.model import OK, Model, Step
from plainfit.printing.excel import descent, spilling
from plainfit.printing.excel.formula import ColumnNames, printable, text_literal
from plainfit.printing.excel.limits import (
    LITERAL,
    MAX_CHARACTERS,
    MAX_COMMENT,
    MAX_PARAMETERS,
    check_formula,
    check_function_name,
    utf16_length,
)
from plainfit.printing.excel.splitting import split
from plainfit.printing.excel.status import (
    INPUT_CHECK,
    NOT_AVAILABLE,
    STATUS,
    checked,
    input_check_steps,
    is_unusable,
    says,
    status_steps,
)
from plainfit.printing.wording import RAW, VALUE, function_name, purposes
from plainfit.printing.wording import STATUS as STATUS_PART

_SHORTEST_STEP = 1_000
_LET_PAIRS = 120  # of Excel's 126
_RESULT = "@result"
# A parameter of the same name would hide one of these.
_CALLED = ("CHOOSE", "HSTACK", "INDEX", "INT", "ISBLANK", "MAP", "MOD", "REDUCE", "SEQUENCE", "SUM")
_LOCAL_INITIALS = frozenset("FKLSWZ")  # for row and column, reserved like R and C
_PREFIX = re.compile(rf"({LITERAL.pattern})|_xlop\.(\w+)|_xl(?:fn|pm)\.")


@dataclass(frozen=True)
class DefinedName:
    name: str
    formula: str  # without the leading =
    comment: str = ""  # Excel's help text


def function_tables(model: Model) -> list[ConstantTable]:
    """Every table of constants that the model's LAMBDAs read."""
    return [*model.tables.values(), *descent.split_tables(model).values()]


def column_names(model: Model, tables: Iterable[ConstantTable] | None = None) -> ColumnNames:
    """The defined name of each column of `tables`: by default, the model's own."""
    chosen = model.tables.values() if tables is None else tables
    keys = [(table.name, column) for table in chosen for column in table.columns]
    names = distinct(f"{model.name}_{table}_{column}" for table, column in keys)
    return dict(zip(keys, names, strict=True))


def function_purposes(model: Model) -> dict[str, str]:
    """What each of the model's functions returns, by its name."""
    brief = purposes(model) | {VALUE: f"{model.output.heading}, or #N/A where a check refuses."}
    return {function_name(model, part): words for part, words in brief.items()}


def named_functions(
    model: Model, *, stored: bool = True, neighbours: Iterable[str] = ()
) -> list[DefinedName]:
    """The LAMBDAs, as a file stores them or, with `stored=False`, as a person types them.

    Each follows the names that it calls. `neighbours` are the workbook's other names: IronCalc
    lets a name hide a parameter of the same spelling, so no parameter is given one.
    """
    taken = list(neighbours)
    names = [name for part in purposes(model) for name in _function(model, part, taken)]
    return names if stored else list(map(_as_typed, names))


def value_function(model: Model) -> list[DefinedName]:
    """NAME as a person types it, after any parts that it calls."""
    return list(map(_as_typed, _function(model, VALUE, [])))


def _as_typed(name: DefinedName) -> DefinedName:
    typed = _PREFIX.sub(lambda m: m[1] or (f"[{m[2]}]" if m[2] else ""), name.formula)
    return replace(name, formula=typed)


def _function(model: Model, part: str, neighbours: list[str]) -> list[DefinedName]:
    check_function_name(model.name)
    name = function_name(model, part)
    names = []
    for own, formula in _Lambda(model, part, neighbours).formulas().items():
        check_formula(formula, own)
        comment = f"Part of {name}; not for use on its own."
        if own == name:
            comment = _help(model, function_purposes(model)[name])
        names.append(DefinedName(own, formula, comment))
    return names[::-1]


def _steps(model: Model, part: str, *, spills: bool, room: int) -> list[Step]:
    """One case of one function. Unless it spills, it must itself refuse a range."""
    unusable = [is_unusable(item, in_lambda=not spills) for item in model.inputs]
    steps, gate = list(model.steps), Symbol(INPUT_CHECK)
    result: Node
    if part == STATUS_PART:
        steps = [*input_check_steps(model, in_lambda=not spills), *steps, *status_steps(model)]
        result = call("if", says(gate, OK), Symbol(STATUS), gate)
    elif part == RAW:
        result = call("if", call("or", *unusable), NOT_AVAILABLE, Symbol(model.output.symbol))
    else:
        output = next((o for o in model.other_outputs if o.name == part), model.output)
        result = checked(model, output, unusable)
    return _just_in_time(split([*steps, Step(_RESULT, result)], max(room, _SHORTEST_STEP)))


def _help(model: Model, purpose: str) -> str:
    """As much about the arguments as Excel's 255 characters hold."""
    for arguments in (
        [f"{item.symbol}: {item.domain}" for item in model.inputs],
        [f"{item.symbol} {item.unit}".rstrip() for item in model.inputs],
    ):
        words = printable(f"{purpose} {'; '.join(arguments)}.")
        if utf16_length(words) <= MAX_COMMENT:
            return words
    while utf16_length(words) >= MAX_COMMENT:
        words = words[: min(len(words), MAX_COMMENT) - 1]
    return words + "…"


def _just_in_time(steps: Sequence[Step]) -> list[Step]:
    """The last step and what it needs, each just before its first use, so few are live at once."""
    position = {step.name: index for index, step in enumerate(steps)}
    ordered: dict[str, Step] = {}
    pending = [steps[-1]]
    while pending:
        reads = symbols_in(pending[-1].expression)
        waiting = [position[name] for name in reads if name in position and name not in ordered]
        if waiting:
            # Earlier parts of a split step go first: they free their own terms.
            waiting.sort(key=lambda index: ("@part" in steps[index].name, -index))
            pending += [steps[index] for index in waiting]
        else:
            step = pending.pop()
            ordered.setdefault(step.name, step)
    return list(ordered.values())


class _Lambda:
    """One function. Where its steps overflow a name, it ends by calling a name that carries on.

    No variable is spelled like one of a caller's, which Univer cannot read.
    """

    def __init__(self, model: Model, part: str, neighbours: list[str]) -> None:
        self.model, self.part = model, part
        columns = column_names(model, function_tables(model))
        self.taken = [*neighbours, *function_purposes(model), *columns.values(), *_CALLED]
        symbols = [item.symbol for item in model.inputs]
        self.arguments = self.variables(symbols)
        local = (*spilling.LOCALS, *descent.LOCALS)
        self.local = dict(zip(local, self.variables(local), strict=True))
        self.in_case = self.variables(symbols, "_i")
        passing_on = f"{function_name(model, part)}_PART_2({','.join(self.in_case)})"
        self.spills = len(self.spilling(passing_on)) <= MAX_CHARACTERS
        room = MAX_CHARACTERS - 2 * len(passing_on)  # a part may take and pass on every input
        self.steps = _steps(model, part, spills=self.spills, room=room)
        self.last_read = {x: n for n, s in enumerate(self.steps) for x in symbols_in(s.expression)}
        steps = [step.name for step in self.steps]
        variables = [*(self.in_case if self.spills else self.arguments), *self.variables(steps)]
        self.references = dict(zip([*symbols, *steps], variables, strict=True))
        splits = descent.split_tables(model)
        self.printer = descent.DescendingPrinter(self.references, columns, self.local, splits)

    def variables(self, symbols: Iterable[str], suffix: str = "") -> list[str]:
        wanted = (symbol_for(symbol) + suffix for symbol in symbols)
        names = distinct((x + "_" * (x.upper() in _LOCAL_INITIALS) for x in wanted), self.taken)
        self.taken += names
        return [f"_xlpm.{name}" for name in names]

    def declared(self) -> list[str]:
        pairs = zip(self.model.inputs, self.arguments, strict=True)
        return [x.replace("_xlpm.", "_xlop.") if item.optional else x for item, x in pairs]

    def spilling(self, body: str) -> str:
        unlike = text_literal(spilling.UNLIKE) if self.part == STATUS_PART else "NA()"
        one_case = _lambda(self.in_case, body)
        cases = spilling.spilled(self.model.inputs, self.arguments, self.local, one_case, unlike)
        return _lambda(self.declared(), cases)

    def formulas(self) -> dict[str, str]:
        """By name, callers first."""
        first = function_name(self.model, self.part)
        around = self.spilling if self.spills else partial(_lambda, self.declared())
        name, formulas, pairs = first, dict[str, str](), list[str]()
        for index, step in enumerate(self.steps):
            following = f"{first}_PART_{len(formulas) + 2}"
            if step.name == _RESULT:
                with_step = _let(pairs, self.printer(step.expression))
            else:
                with_step = _let([*pairs, self.pair(step)], self.calling(following, index + 1))
            if utf16_length(around(with_step)) > MAX_CHARACTERS or len(pairs) == _LET_PAIRS:
                formulas[name] = around(_let(pairs, self.calling(following, index)))
                if len(live := self.live_at(index)) > MAX_PARAMETERS:
                    raise ExportError(f"{first} is too large for a LAMBDA. Fit a smaller model.")
                if self.spills:  # a model too wide for that has no room for longer names
                    self.references.update(zip(live, self.variables(live), strict=True))
                parameters = [self.references[symbol] for symbol in live]
                name, around, pairs = following, partial(_lambda, parameters), []
            pairs.append(self.pair(step))
        return formulas | {name: around(_let(pairs[:-1], self.printer(self.steps[-1].expression)))}

    def pair(self, step: Step) -> str:
        return f"{self.references[step.name]},{self.printer(step.expression)}"

    def calling(self, part: str, index: int) -> str:
        return f"{part}({','.join(self.references[symbol] for symbol in self.live_at(index))})"

    def live_at(self, index: int) -> list[str]:
        """What is known before this step, and is read by it or a later one."""
        known = islice(self.references, len(self.arguments) + index)
        return [symbol for symbol in known if self.last_read.get(symbol, -1) >= index]


def _lambda(parameters: Sequence[str], body: str) -> str:
    return f"_xlfn.LAMBDA({','.join([*parameters, body])})"


def _let(pairs: Sequence[str], result: str) -> str:
    return f"_xlfn.LET({','.join(pairs)},{result})" if pairs else result
