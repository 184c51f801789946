"""A model's checks as steps whose values are text, worded exactly as Model.assess words them.

Their names start with @, which no step of a model can.
"""

from collections.abc import Sequence

from plainfit.expression import Call, Node, Symbol, Text, call
from plainfit.model import OK, REFUSED, Check, Input, Model, Output, Quote, Step
from plainfit.model.checks import OPENINGS, unusable_message
from plainfit.printing.excel.formula import FIRES, JOIN

INPUT_CHECK, STATUS = "@input_check", "@status"
NOT_AVAILABLE = call("NA")
_CHECKS_IN_A_STEP = 12  # keeps each chain of IFs far inside Excel's 64 levels


def is_single(value: Node) -> Node:
    return call("eq", call("ROWS", value) * call("COLUMNS", value), 1)


def is_unusable(item: Input, *, in_lambda: bool) -> Node:
    """A blank is 0 to Excel and MAX passes over text, so every argument is tested first."""
    value = Symbol(item.symbol)
    # A LAMBDA can be handed a whole range, which MAX and AND would collapse into one number.
    single = is_single(value)
    usable: Node
    if item.categories:
        usable = call("or", *(call("eq", value, Text(name)) for name in item.categories))
    elif item.may_be_blank:
        usable = call("or", call("given", value), call("eq", value, Text("")))
    else:
        usable, single = call("given", value), call("eq", call("COUNTA", value), 1)
    unusable: Node = call("not", call("and", usable, single) if in_lambda else usable)
    if item.categories or item.may_be_blank:
        unusable = call(FIRES, unusable)
    if item.optional and in_lambda:
        return call("if", call("ISOMITTED", value), 0, unusable)
    return unusable


def _first_that_fires(
    cases: Sequence[tuple[Node, Node]], otherwise: Node, name: str, meaning: str
) -> list[Step]:
    steps = []
    for start in reversed(range(0, len(cases), _CHECKS_IN_A_STEP)):
        for condition, words in reversed(cases[start : start + _CHECKS_IN_A_STEP]):
            otherwise = call("if", condition, words, otherwise)
        label = f"{name}_from_{start + 1}" if start else name
        steps.append(Step(label, otherwise, f"{meaning}, continued" if start else meaning))
        otherwise = Symbol(label)
    return steps


def input_check_steps(model: Model, *, in_lambda: bool) -> list[Step]:
    """INPUT_CHECK: OK, or the refusal of the first argument that cannot be calculated with."""
    cases = [
        (is_unusable(item, in_lambda=in_lambda), Text(f"{REFUSED} {unusable_message(item)}"))
        for item in model.inputs
    ]
    return _first_that_fires(cases, Text(OK), INPUT_CHECK, "Every input is filled in")


def says(words: Node, expected: str) -> Node:
    """JOIN makes it a plain comparison of text, where a category's would be trimmed."""
    return call("eq", call(JOIN, words), Text(expected))


def _fires(check: Check) -> Node:
    match check.when:
        case Call("lt", (result, same)) if result == same:
            return call("ISERROR", result)
    return call(FIRES, check.when)


def _words(check: Check, opening: str) -> Node:
    pieces: list[Node] = [Text(opening)]
    for piece in check.pieces:
        if isinstance(piece, Quote):
            shown = call("ROUND", Symbol(piece.symbol), piece.decimals)
            pieces.append(call("IFERROR", shown, Text("?")))
        elif isinstance(pieces[-1], Text):
            pieces[-1] = Text(pieces[-1].value + piece)
        else:
            pieces.append(Text(piece))
    return call(JOIN, *pieces)


def status_steps(model: Model) -> list[Step]:
    """STATUS, for arguments that passed INPUT_CHECK: the first refusal, else every caution."""
    refusals = [
        (_fires(check), _words(check, f"{REFUSED} "))
        for check in model.all_checks
        if check.action == "refuse"
    ]
    gathered: list[Step] = []
    verdict: Node = Text(OK)
    for action in ("note", "caution"):
        fired = [
            call("if", _fires(check), _words(check, " "), Text(""))
            for check in model.all_checks
            if check.action == action
        ]
        if fired:
            gathered.insert(
                0, Step(f"@{action}s", call(JOIN, *fired), f"{action.title()}s, if any")
            )
            words = [Symbol(step.name) for step in gathered]
            opened = call(JOIN, Text(OPENINGS[action]), *words)
            verdict = call("if", says(words[0], ""), verdict, opened)
    return gathered + _first_that_fires(refusals, verdict, STATUS, "Ranges and other checks")


def checked(model: Model, output: Output, unusable: Sequence[Node]) -> Node:
    """`output`, or #N/A where it is undefined or refused, or an argument is `unusable`."""
    result, value = Symbol(model.output.symbol), Symbol(output.symbol)
    tests = list(unusable)
    for check in model.all_checks:
        applies = output.refused_by == "all" or check.about == "domain"
        if check.action == "refuse" and applies:
            match check.when:
                case Call("lt", (left, right)) if left == right == result:
                    tests += [call("ISERROR", result)] * (value != result)
                case Call("or", conditions):
                    tests += conditions
                case condition:
                    tests.append(condition)
    answer = call("if", call("or", *tests), NOT_AVAILABLE, value)
    return call("IFERROR", answer, NOT_AVAILABLE)


def is_withheld(model: Model, output: Output) -> Node:
    """Whether `output` has no value, for arguments that passed INPUT_CHECK."""
    if output.refused_by == "domain":
        return call(FIRES, model.outside_domain)
    return call("eq", call("LEFT", Symbol(STATUS), len(REFUSED)), Text(REFUSED))
