"""What the user says of an equation: its ranges, its trends and its plausible results."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from plainfit.errors import OptionError, suggestion
from plainfit.model import Input, Model
from plainfit.model.parts import Range
from plainfit.units.headings import matching

_LARGEST_END = 1e150  # so that spans and their squares can be held


@dataclass(frozen=True)
class Claims:
    ranges: Mapping[str, Range | Sequence[str]] = field(default_factory=dict)
    increasing: Sequence[str] = ()
    decreasing: Sequence[str] = ()
    output_range: Range | None = None

    @property
    def words(self) -> dict[str, tuple[str, ...]]:
        """For each of `ranges`, the words that were listed in place of its ends, if any were."""
        return {name: _words(ends) for name, ends in self.ranges.items()}

    def by_symbol(self, model: Model) -> "Claims":
        """For a model whose inputs were made from `ranges`, in order, under other names."""
        symbols = dict(zip(self.ranges, (item.symbol for item in model.inputs), strict=True))
        rising, falling = (
            [symbols.get(name, name) for name in names]
            for names in (self.increasing, self.decreasing)
        )
        numeric = (pair for pair in self.ranges.items() if not _words(pair[1]))
        ranges = {symbols[name]: checked_range(name, ends) for name, ends in numeric}
        return Claims(ranges, rising, falling, self.output_range)


def _words(ends: Any) -> tuple[str, ...]:
    is_list = isinstance(ends, list | tuple) and all(isinstance(end, str) for end in ends)
    return tuple(ends) if is_list else ()


def checked_range(name: str, ends: Any, *, closed: bool = True) -> Range:
    try:
        low, high = (None if end is None or math.isinf(end) else float(end) for end in ends)
    except (TypeError, ValueError) as error:
        raise OptionError(f"The range of {name} must be two numbers, low and high.") from error
    known = [end for end in (low, high) if end is not None]
    if (closed and len(known) < 2) or not all(abs(end) <= _LARGEST_END for end in known):
        raise OptionError(f"The range of {name} needs a number at each end, within ±1e150.")
    if known != sorted(known):
        raise OptionError(f"The range of {name} runs backwards.")
    return low, high


def _position(inputs: Sequence[Input], name: str) -> int:
    for names in zip(*((item.symbol, item.heading) for item in inputs), strict=True):
        if len(found := matching([name], names)) == 1:
            if inputs[found[0]].categories:
                raise OptionError(f"{name} is text: it has no range and no trend.")
            return found[0]
    symbols = [item.symbol for item in inputs]
    hint = suggestion(name, symbols) or f" The inputs are: {', '.join(symbols)}."
    raise OptionError(f"{name} is not the name of one input.{hint}")


def with_claims(model: Model, claims: Claims) -> Model:
    """The model with the user's ranges and trends in place of its own."""
    inputs = list(model.inputs)
    for name, ends in claims.ranges.items():
        index, (low, high) = _position(inputs, name), checked_range(name, ends)
        middle = None if inputs[index].optional else ((low or 0) + (high or 0)) / 2
        inputs[index] = replace(inputs[index], range=(low, high), limits=None, typical=middle)
    rising = {_position(inputs, name) for name in claims.increasing}
    falling = {_position(inputs, name) for name in claims.decreasing}
    for index in rising | falling:
        if index in rising & falling:
            raise OptionError(f"{inputs[index].title} cannot be both increasing and decreasing.")
        inputs[index] = replace(
            inputs[index], trend="increasing" if index in rising else "decreasing"
        )
    output = model.output
    if claims.output_range is not None:
        ends = checked_range("the result", claims.output_range, closed=False)
        output = replace(output, range=ends)
    examples = () if claims.ranges or claims.output_range else model.examples
    return replace(model, inputs=tuple(inputs), output=output, examples=examples)
