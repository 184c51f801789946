"""A reference equation, as a function of the audited model's own inputs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from plainfit.assessment.audit.domain import Domain, Values
from plainfit.errors import OptionError, suggestion
from plainfit.expression import Floats
from plainfit.expression.names import symbol_for
from plainfit.model import Input, Model, Step, calculated, symbols_read
from plainfit.model.binder import encode
from plainfit.options import option
from plainfit.units.headings import loose_key, split_heading
from plainfit.units.spellings import units_conflict

Names = Mapping[str, Sequence[str]]  # by symbol, all that an input or a step is called
_SPELLINGS = (str, loose_key, lambda name: loose_key(re.sub("prime", "", symbol_for(name))))


def symbol_named(wanted: Sequence[str], names: Names) -> str | None:
    """The first symbol that goes by one of the `wanted` names. An exact spelling wins."""
    for key in _SPELLINGS:
        # D and d are often two things.
        keys = {key(name) for name in wanted if key is str or len(symbol_for(name)) > 1}
        for symbol, own in names.items():
            if keys & {key(name) for name in own}:
                return symbol
    return None


@dataclass(frozen=True)
class Reference:
    """`sources` gives the audited model's input or step that feeds each input of `model`.

    `audited` has that model's steps, among other cells of its sheet, and `cells` their addresses.
    """

    model: Model
    title: str
    sources: dict[str, str]
    audited: Sequence[Step]
    cells: dict[str, str]

    def arguments(self, domain: Domain, values: Values) -> Values:
        own = {item.symbol: item for item in domain.model.inputs}
        arguments = {}
        for item in self.model.inputs:
            source = self.sources.get(item.symbol, "")
            column: Floats = values.get(source, np.nan * values[domain.symbols[0]])
            if item.categories and source:
                codes = encode(item, own[source].categories)
                column = np.where(np.isinf(codes), np.nan, codes)[column.astype(int)]
            arguments[item.symbol] = column
        return arguments

    def values(self, domain: Domain, values: Values, steps: Sequence[Step] = ()) -> Values:
        return calculated(steps or self.model.equation, self.arguments(domain, values))


def paired(
    subject: Model, names: Names, model: Model, title: str
) -> tuple[dict[str, str], list[str]]:
    """The source of each input, and a note. They match by name or, failing that, in order."""
    used = symbols_read(model.equation)
    found = {i.symbol: symbol_named([i.symbol, i.title], names) for i in model.inputs}
    required = [item for item in model.inputs if not item.optional]
    spare = [item.symbol for item in subject.inputs if item.symbol not in found.values()]
    missing = [item for item in required if not found[item.symbol]]
    in_order = dict(
        zip((i.symbol for i in required), (i.symbol for i in subject.inputs), strict=False)
    )
    agrees = all(found[name] in (None, own) for name, own in in_order.items())
    if missing and len(spare) == len(missing) and agrees and len(required) == len(subject.inputs):
        found |= in_order
    elif needed := [item for item in missing if item.symbol in used]:
        raise OptionError(
            f"{title} needs {', '.join(item.heading for item in needed)}, and nothing in the audit "
            f"has that name.{suggestion(needed[0].symbol, names)} To match them in order, give a "
            f"{option('ranges')} for each of: {', '.join(item.symbol for item in required)}."
        )
    sources = {name: source for name, source in found.items() if source}
    own = {item.symbol: item for item in subject.inputs}
    for item in model.inputs:
        if source := sources.get(item.symbol):
            _check_alike(item, own.get(source, Input(symbol=source)), title)
    pairs = [f"{name} is {source}" for name, source in sources.items() if name != source]
    notes = [f"In {title}, {', '.join(pairs)}."] * bool(pairs)
    if borrowed := [source for source in sources.values() if source not in own]:
        notes.append(
            f"Both sides take {', '.join(borrowed)} from the audit, so that is not checked."
        )
    return sources, notes


def _check_alike(theirs: Input, ours: Input, title: str) -> None:
    if bool(theirs.categories) != bool(ours.categories):
        raise OptionError(f"Only one of {ours.title} and {theirs.title} in {title} is text.")
    unit = ours.unit or split_heading(ours.title)[1]
    if unit and theirs.unit and units_conflict(unit, theirs.unit):
        raise OptionError(f"{ours.title} is in {unit}, but {title} takes it in {theirs.unit}.")
