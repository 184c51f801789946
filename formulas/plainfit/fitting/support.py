"""Where a fitted equation is supported by its rows, as ordinary steps and checks."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from plainfit.expression import Floats, Mask, Node, Symbol, Text, add, call, evaluate, format_number
from plainfit.expression.names import distinct
from plainfit.fitting.data.dataset import Dataset
from plainfit.fitting.equation import GAP_SHARE, measured_input, probability_output
from plainfit.model import Check, Input, Output, Step
from plainfit.model.checks import literal, ordered_checks, outside, refused
from plainfit.model.parts import describe_range

_GAP_ROWS, _GAP_SPACINGS = 6, 5
_FAR_SHARE = 0.25  # of the span of the measured targets
_FEWEST_IN_CATEGORY = 3
_CHANCE = 0.01  # that a category's range is so narrow only for want of rows


@dataclass(frozen=True)
class Support:
    inputs: list[Input]
    output: Output
    steps: list[Step]
    checks: list[Check]

    @classmethod
    def of(cls, dataset: Dataset, used: Container[str], taken: Iterable[str] = ()) -> "Support":
        """For an equation that reads the symbols `used`, and whose steps have the names `taken`."""
        inputs = [
            replace(measured_input(item, x), unused=not (item.symbol in used or item.categories))
            for item, x in zip(dataset.inputs, dataset.X.T, strict=True)
        ]
        output = dataset.output
        output = replace(output, range=(0.0, None)) if dataset.y.min() >= 0 else output
        columns = list(zip(inputs, dataset.X.T, strict=True))
        texts = [(item, x) for item, x in columns if item.categories]
        numbers = [(item, x) for item, x in columns if not (item.categories or item.unused)]
        steps: list[Step] = []
        checks = [
            check for item, x in texts if item.symbol in used for check in _rare_categories(item, x)
        ]
        checks += [check for pair in numbers for check in _gaps(*pair)]
        names = [*taken, output.symbol, *(item.symbol for item in inputs)]
        for text, number in product(texts, numbers):
            own = _category_ranges(*text, *number, [*names, *(step.name for step in steps)])
            steps, checks = steps + own[0], checks + own[1]
        if dataset.target.is_outcome:
            return cls(inputs, probability_output(output), steps, checks)
        checks.append(_far_result(dataset))
        if not dataset.target.proportional:
            checks += _gaps(output, dataset.y)
        return cls(inputs, output, steps, checks)

    def refuses(self, X: Floats, raw: Floats) -> Mask:
        symbols = (item.symbol for item in (*self.inputs, self.output))
        values = dict(zip(symbols, (*X.T, raw), strict=True))
        values |= {step.name: evaluate(step.expression, values) for step in self.steps}
        return refused(ordered_checks(self.inputs, self.output, self.checks), values)


def is_category(item: Input, code: int) -> Node:
    return call("eq", Symbol(item.symbol), Text(item.categories[code], code))


def _rare_categories(item: Input, codes: Floats) -> Iterator[Check]:
    counts = np.bincount(codes.astype(int), minlength=len(item.categories))
    for code in np.flatnonzero(counts == 0).tolist():
        words = f"no row that was fitted has {item.title} {item.categories[code]}."
        yield Check(when=is_category(item, code), message=literal(words))
    if rare := np.flatnonzero((counts > 0) & (counts < _FEWEST_IN_CATEGORY)).tolist():
        words = f"this {item.title} is in fewer than {_FEWEST_IN_CATEGORY} rows of the data."
        tests = [is_category(item, code) for code in rare]
        yield Check(when=call("or", *tests), message=literal(words), action="caution")


def _gaps(item: Input | Output, x: Floats) -> Iterator[Check]:
    """A stretch without data that is wide for the span, the number of rows and the usual step."""
    values = np.unique(x)
    spacings = np.diff(values)
    widest = max(GAP_SHARE, _GAP_ROWS / len(x)) * np.ptp(values)
    for at in np.flatnonzero(spacings > widest).tolist():
        others = np.delete(spacings, at)
        if len(others) and spacings[at] < _GAP_SPACINGS * np.median(others):
            continue
        margin = min(spacings[at], np.ptp(values) - spacings[at] or np.inf) / 10
        low, high = float(values[at]), float(values[at + 1])
        start, end = (_within(edge, margin) for edge in (low + margin, high - margin))
        value, ends = Symbol(item.symbol), describe_range((low, high), item.unit)
        yield Check(
            when=call("and", call("gt", value, start), call("lt", value, end)),
            message=literal(f"{item.title} lies in a gap in the data, from {ends}."),
            action="caution",
        )


def _within(value: float, margin: float) -> float:
    """`value` in the fewest digits that keep it within a tenth of `margin`."""
    shortened = (float(format_number(value, digits)) for digits in range(1, 16))
    return next((short for short in shortened if abs(short - value) <= margin / 10), value)


def _category_ranges(
    text: Input, codes: Floats, item: Input, x: Floats, taken: list[str]
) -> tuple[list[Step], list[Check]]:
    """A category that keeps to a part of an input's range is held to that part."""
    ranges = {}
    for code in np.unique(codes).astype(int).tolist():
        own = x[codes == code]
        share = np.mean((x >= own.min()) & (x <= own.max()))
        narrow = len(own) * share ** (len(own) - 1) < _CHANCE
        ranges[code] = measured_input(item, own).range if narrow else item.range
    if all(own == item.range for own in ranges.values()):
        return [], []
    names = distinct([f"least_{item.symbol}", f"most_{item.symbol}"], taken)
    steps = [
        Step(
            name,
            add(*((ends[side] or 0.0) * is_category(text, code) for code, ends in ranges.items())),
            f"{word} {item.title} in the data for this {text.title}",
            item.unit,
        )
        for side, (name, word) in enumerate(zip(names, ("Least", "Greatest"), strict=True))
    ]
    value, (least, most), span = Symbol(item.symbol), map(Symbol, names), float(np.ptp(x))
    decimals = int(np.clip(4 - np.log10(span), 0, 9))
    cover = " to ".join(f"{{{name}:{decimals}}}" for name in names)
    words = literal(f"outside the data for this {text.title}, which cover ") + cover
    words += literal(f" {item.unit}".rstrip() + ".")
    margin, title = float(format_number(span / 10, 2)), literal(item.title)
    far = call("or", call("lt", value, least - margin), call("gt", value, most + margin))
    near = call("or", call("lt", value, least), call("gt", value, most))
    return steps, [
        Check(when=far, message=f"{title} is far {words}"),
        Check(when=near, message=f"{title} is {words}", action="caution"),
    ]


def _far_result(dataset: Dataset) -> Check:
    output, ends = dataset.output, np.array([dataset.y.min(), dataset.y.max()])
    widening = _FAR_SHARE * np.array([-1, 1])
    scaled = dataset.target.scaled(ends)
    plain = ends + widening * np.ptp(ends)
    linked = dataset.target.restored(scaled + widening * np.ptp(scaled))
    low, high = max(plain[0], linked[0]), min(plain[1], linked[1])
    when = outside(output, (_within(low, ends[0] - low), _within(high, high - ends[1])))
    assert when is not None
    cover = " to ".join(format_number(end, 3) for end in ends) + f" {output.unit}".rstrip()
    words = f"the result is far beyond the measured values, which cover {cover}."
    return Check(when=when, message=literal(words), action="caution", about="result")
