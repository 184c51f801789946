"""A method: the steps and rules of one row of a profile, for Python and the sheets alike.

Each is a TOML file in the catalogue's form, on top of ground.toml. It may also have:

- `above_x` and `below_x`, which are x in the next row up or down. Above the first row x is 0.
  A step that adds to its own `above_` value is a running total.
- `terms`, which are written out wherever they are named, and `shared` steps and rules.
- `screening` and `remarks`: rules in order, of which the first that holds is the row's status.
  A row that passes them all is assessed. `within` refuses a value outside its range, and `only`
  narrows a shared rule.
"""

import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from plainfit.catalogue import load_entry
from plainfit.catalogue.folding import fold
from plainfit.expression import (
    Floats,
    Integers,
    Node,
    Number,
    evaluate,
    parse,
    substitute,
    symbols_in,
)
from plainfit.model import CAUTION, REFUSED, Input, Step, steps_for
from plainfit.model.file import model_from_dict

ASSESSED = "Assessed"  # not OK, which beside a low factor of safety would read as safe
LEFT_OUT, UNTESTED = "Left out:", "Untested:"
GIVEN_REASON = f"{LEFT_OUT} "  # the status that the row's own reason completes
ABOVE, BELOW = "above_", "below_"
PLACED, GAP = "placed", "gap"
_NEIGHBOUR = re.compile(r"\b(?:above|below)_\w+")
_ONE_NAME = re.compile(r'(?<!")\b\w+\b(?!")')


@dataclass(frozen=True)
class Rule:
    """A row that is `lacking` may liquefy and is not in the totals, so they are lower bounds."""

    when: Node
    status: str
    lacking: bool = False

    @property
    def refuses(self) -> bool:
        """A refusal also holds where its condition cannot be calculated."""
        return self.status.startswith(REFUSED)

    @property
    def counts(self) -> bool:
        return self.status.startswith((ASSESSED, CAUTION))


@dataclass(frozen=True, kw_only=True, eq=False)
class Method:
    """`noun` is what one of its profiles is called, and `sources` are its catalogue entries."""

    name: str
    noun: str
    sources: tuple[str, ...]
    inputs: Mapping[str, Input]
    steps: tuple[Step, ...]
    screening: tuple[Rule, ...]
    remarks: tuple[Rule, ...]  # those that count come last

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        return (*self.screening, *self.remarks, Rule(Number(1), ASSESSED))

    def numbers(self, test: Callable[[Rule], bool]) -> list[int]:
        """Those of the rules that pass `test`, counted from 1 as on the sheets."""
        return [number for number, rule in enumerate(self.rules, 1) if test(rule)]

    @property
    def lacking(self) -> list[int]:
        return self.numbers(lambda rule: rule.lacking)

    @property
    def categories(self) -> dict[str, tuple[str, ...]]:
        return _categories(self.inputs)

    @cached_property
    def stages(self) -> list[list[Step]]:
        """The steps that every row needs, and then placed, screened and counted rows."""

        def named(rules: tuple[Rule, ...]) -> set[str]:
            return {name for rule in rules for name in symbols_in(rule.when)}

        neighbours = {name[len(ABOVE) :] for name in self.inputs if _NEIGHBOUR.fullmatch(name)}
        placed = {PLACED, GAP} | neighbours | named(self.screening)
        wanted = [{PLACED}, placed, placed | named(self.remarks), {s.name for s in self.steps}]
        stages: list[list[Step]] = []
        for names in wanted:
            earlier = {step.name for stage in stages for step in stage}
            stages.append([s for s in steps_for(self.steps, names) if s.name not in earlier])
        return stages

    def calculate(self, inputs: Mapping[str, Floats | float]) -> tuple[dict[str, Floats], Integers]:
        """Every step down one profile, and the position in `rules` of each row's status."""
        count = np.size(inputs["depth"])
        values = {name: np.full(count, value, dtype=float) for name, value in inputs.items()}
        values |= {"first": 1.0 * (np.arange(count) == 0), "conditions_usable": np.ones(count)}

        def column(name: str) -> Floats:
            if name in values:
                pass
            elif name.startswith(ABOVE):
                values[name] = np.append(0, column(name.removeprefix(ABOVE))[:-1])
            elif name.startswith(BELOW):
                values[name] = np.append(column(name.removeprefix(BELOW))[1:], np.nan)
            elif ABOVE + name in symbols_in(own := steps[name]):  # a running total
                values[name] = np.cumsum(value(substitute(own, {ABOVE + name: Number(0)})))
            else:
                values[name] = value(own)
            return values[name]

        def value(node: Node) -> Floats:
            return evaluate(node, {name: column(name) for name in ("depth", *symbols_in(node))})

        steps = {step.name: step.expression for step in self.steps}
        for name in steps:
            column(name)
        holding = [np.nan_to_num(value(rule.when), nan=rule.refuses) != 0 for rule in self.rules]
        return values, np.argmax(holding, axis=0)


def _categories(inputs: Mapping[str, Input]) -> dict[str, tuple[str, ...]]:
    return {symbol: item.categories for symbol, item in inputs.items() if item.categories}


def _document(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


def _written_out(text: str, terms: Mapping[str, str]) -> str:
    return _ONE_NAME.sub(
        lambda name: f"({_written_out(terms[name[0]], terms)})" if name[0] in terms else name[0],
        text,
    )


def _within(symbol: str, item: Input) -> dict[str, Any]:
    low, high = item.range
    return {
        "when": f"if(given({symbol}), or({symbol} < {low}, {symbol} > {high}), 1)",
        "status": f"{REFUSED} {item.title} must be {item.domain}. {item.advice}".rstrip(),
    }


@cache
def load_method(name: str) -> Method:
    shared, own = _document("ground"), _document(name.lower())
    terms = shared["terms"] | own["terms"]
    steps = [
        step | {"expression": _written_out(step["expression"], terms)} if "name" in step else step
        for item in own["steps"]
        for step in (shared["steps"][item["shared"]] if "shared" in item else [item])
    ]
    mentioned = str([steps, own["screening"], own["remarks"], shared["rules"], own["terms"]])
    neighbours = [{"symbol": name} for name in sorted(set(_NEIGHBOUR.findall(mentioned)))]
    document = {
        "name": name,
        "inputs": [*shared["inputs"], *own["inputs"], *neighbours],
        "steps": steps,
        "output": {"symbol": "settlement"},
    }
    model = model_from_dict(fold(document, load_entry))
    inputs = {item.symbol: item for item in model.inputs}
    categories = _categories(inputs)

    def rule(keys: dict[str, Any]) -> Rule:
        if "within" in keys:
            keys = _within(keys["within"], inputs[keys.get("like", keys["within"])])
        keys = shared["rules"].get(keys.get("shared"), {}) | keys
        when = f"and({keys['only']}, {keys['when']})" if "only" in keys else keys["when"]
        found = Rule(parse(_written_out(when, terms), categories=categories), keys["status"])
        return replace(found, lacking=keys.get("lacking", found.refuses))

    return Method(
        name=name,
        noun=own["noun"],
        sources=tuple(own["sources"]),
        inputs=inputs,
        steps=model.steps,
        screening=tuple(map(rule, own["screening"])),
        remarks=tuple(map(rule, own["remarks"])),
    )
