"""The TOML shorthands `use` and `passes`, written out as the model file's plain keys."""

import re
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from plainfit.errors import ModelError, suggestion
from plainfit.expression import Call, Node, Number, Symbol, children, parse, to_text, with_children
from plainfit.expression.names import IDENTIFIER
from plainfit.model import Check, Model, Step, steps_for
from plainfit.model.checks import literal
from plainfit.model.consistency import MAX_STEPS
from plainfit.model.file import model_to_dict

Keys = dict[str, Any]
Loader = Callable[[str], Model]
MAX_PASSES = 100
_QUOTED = re.compile(r"\{(\w+)")


def fold(document: Keys, load: Loader) -> Keys:
    """`document` with nothing left in it that refers to another entry."""
    inputs = [found for item in _tables(document, "inputs") for found in _inputs(item, load)]
    folded = _Folded(load, {str(item.get("symbol")): item for item in inputs})
    for item in _tables(document, "steps"):
        folded.add(item)
    checks = [*folded.checks, *_tables(document, "checks")]
    tables = [*_tables(document, "tables"), *folded.tables.values()]
    steps = folded.needed_steps(document, checks)
    return document | {"inputs": inputs, "steps": steps, "checks": checks, "tables": tables}


def _tables(document: Keys, key: str) -> list[Keys]:
    items = document.get(key, [])
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise ModelError(f"{key} must be a list of tables, each written as [[{key}]].")
    return items


def _check_keys(item: Keys, types: Mapping[str, type]) -> None:
    for key, value in item.items():
        if key not in types:
            raise ModelError(f"A step has an unknown key, {key}.{suggestion(key, types)}")
        if type(value) is not types[key]:
            raise ModelError(f"A step's {key} cannot be {str(value)[:60]}.")


def _inputs(item: Keys, load: Loader) -> list[Keys]:
    """With `use`: that entry's inputs, or the one called `symbol`. Other keys replace theirs."""
    if "use" not in item:
        return [item]
    used = load(str(item["use"]))
    changes = {key: value for key, value in item.items() if key != "use"}
    theirs = model_to_dict(used)["inputs"]
    found = [keys | changes for keys in theirs if item.get("symbol") in (None, keys["symbol"])]
    if not found:
        raise ModelError(f"{used.signature} has no input called {item['symbol']}.")
    return found


def _passes(item: Keys) -> Iterator[Keys]:
    """An iteration unrolled, since a spreadsheet has no loop: {n} is the pass, {n-1} the last."""
    _check_keys(item, {"passes": int, "steps": list})
    if not 1 <= item["passes"] <= MAX_PASSES:
        raise ModelError(f"passes must be 1 to {MAX_PASSES}.")
    for count in range(1, item["passes"] + 1):
        for step in _tables(item, "steps"):
            yield {
                key: text.replace("{n}", str(count)).replace("{n-1}", str(count - 1))
                if isinstance(text, str)
                else text
                for key, text in step.items()
            }


def _renamed(node: Node, names: Mapping[str, str], inputs: Container[str]) -> Node:
    """`node` in the borrower's names. A name that is missing is an optional input, left out."""
    match node:
        case Symbol(name):
            return Symbol(names[name]) if name in names else Number(0)
        case Call("given", (Symbol(name),)) if names.get(name) not in inputs:
            return Number(float(name in names))  # a step is always given
    return with_children(node, [_renamed(child, names, inputs) for child in children(node)])


def _check_in(check: Check, names: Mapping[str, str], inputs: Container[str]) -> Keys:
    message = "".join(
        literal(piece)
        if isinstance(piece, str)
        else f"{{{names[piece.symbol]}:{piece.decimals}}}"
        if piece.symbol in names
        else "?"
        for piece in check.pieces
    )
    when = to_text(_renamed(check.when, names, inputs))
    return {"when": when, "message": message, "action": check.action, "about": check.about}


@dataclass
class _Folded:
    """The steps so far, with the checks and constants that the borrowed ones bring."""

    load: Loader
    inputs: Mapping[str, Keys]
    steps: list[Keys] = field(default_factory=list)
    checks: list[Keys] = field(default_factory=list)
    tables: dict[str, Keys] = field(default_factory=dict)
    borrowed: dict[str, Step] = field(default_factory=dict)

    def add(self, item: Keys) -> None:
        for step in _passes(item) if "passes" in item else [item]:
            if "use" in step:
                self.borrow(step)
            else:
                self.steps.append(step)
            if len(self.steps) > MAX_STEPS:
                raise ModelError(f"A model has at most {MAX_STEPS:,} steps.")

    def borrow(self, item: Keys) -> None:
        _check_keys(item, {"use": str, "prefix": str, "with": dict, "checks": str})
        used, prefix = self.load(item["use"]), item.get("prefix", "")
        names = self.bind(used, item.get("with", {}), prefix)
        names |= {step.name: prefix + step.name for step in used.steps}
        for step in used.steps:
            expression = _renamed(step.expression, names, self.inputs)
            self.append(Step(names[step.name], expression, step.meaning, step.unit))
        if used.tables:
            self.tables |= {table["name"]: table for table in model_to_dict(used)["tables"]}
        self.borrow_checks(used, names, item.get("checks", "all"))

    def append(self, step: Step) -> None:
        if step.name in self.borrowed:
            raise ModelError(f"Two used entries have a step {step.name}. Give one a prefix.")
        self.borrowed[step.name] = step
        self.steps.append(vars(step) | {"expression": to_text(step.expression)})

    def bind(self, used: Model, values: Keys, prefix: str) -> dict[str, str]:
        """The borrower's name for each input of `used`: by default, the same name."""
        for symbol in values.keys() - {item.symbol for item in used.inputs}:
            raise ModelError(f"{used.signature} has no input called {symbol}.")
        known = {*self.inputs, *(str(step.get("name")) for step in self.steps)}
        names = {}
        for item in used.inputs:
            if item.symbol not in values.keys() | known:
                if item.optional:
                    continue
                raise ModelError(f"{used.signature} needs {item.symbol}: give it in 'with'.")
            value = parse(str(values.get(item.symbol, item.symbol)))
            if isinstance(value, Symbol):
                names[item.symbol] = value.name
            else:
                names[item.symbol] = prefix + item.symbol
                self.append(Step(names[item.symbol], value, item.title, item.unit))
        return names

    def borrow_checks(self, used: Model, names: Mapping[str, str], which: str) -> None:
        """Its checks, less those on an input whose range the borrower has taken over."""
        if which not in ("all", "domain", "none"):
            raise ModelError(f"A step's checks must be all, domain or none, not {which[:60]}.")
        same = {
            keys["symbol"]
            for keys in model_to_dict(used)["inputs"]
            if self.inputs.get(names.get(keys["symbol"], "")) == keys
        }
        for check in (c for c in used.all_checks if which in ("all", c.about)):
            implied = check not in used.checks and set(check.symbols) <= same
            keys = _check_in(check, names, self.inputs)
            if not implied and all(keys["when"] != other["when"] for other in self.checks):
                self.checks.append(keys)

    def needed_steps(self, document: Keys, checks: list[Keys]) -> list[Keys]:
        """Every step of the entry's own, and the borrowed ones that anything mentions."""
        own = [step for step in self.steps if str(step.get("name")) not in self.borrowed]
        outputs = [document.get("output"), *_tables(document, "other_outputs")]
        texts = [step.get("expression") for step in own]
        texts += [check.get("when") for check in checks]
        texts += _QUOTED.findall(" ".join(str(check.get("message")) for check in checks))
        texts += [output.get("symbol") for output in outputs if isinstance(output, dict)]
        mentioned = IDENTIFIER.findall(" ".join(map(str, texts)))
        needed = steps_for(list(self.borrowed.values()), mentioned)
        unused = self.borrowed.keys() - {step.name for step in needed}
        names = [str(step.get("name")) for step in self.steps]
        return [
            step
            for step, name in zip(self.steps, names, strict=True)
            if name not in unused or names.count(name) > 1  # a clash is reported, not hidden
        ]
