"""A cell that breaks the pattern of a column or a row of copied formulas."""

from collections import Counter
from collections.abc import Iterator

from openpyxl.formula.translate import Translator

from plainfit.assessment.audit.slips.formulas import TYPED, Formulas, Slip, shown, step
from plainfit.expression import format_number
from plainfit.notation.grid import ACROSS, DOWN, Place

_MOST_IN_A_ROW = 2  # more odd cells together are a part of the table with its own rule


def _lines(formulas: Formulas, axis: int) -> Iterator[list[Place]]:
    """Each unbroken line of numbers and formulas."""
    for place in formulas.patterns:
        if step(place, axis, -1) not in formulas.patterns:
            line = [place]
            while (following := step(line[-1], axis, 1)) in formulas.patterns:
                line.append(following)
            yield line


def odd_cells(formulas: Formulas) -> Iterator[Slip]:
    found: dict[Place, Place] = {}
    for axis in (DOWN, ACROSS):
        for line in _lines(formulas, axis):
            for place, model in _Line(formulas, line, axis).breaks() if line[2:] else ():
                found.setdefault(place, model)
    for place, model in found.items():
        yield _slip(formulas, place, model)


def _slip(formulas: Formulas, place: Place, model: Place) -> Slip:
    own, theirs = (formulas.grid.cells[at] for at in (place, model))
    try:
        copied = Translator(theirs.text, model.address).translate_formula(place.address)
    except Exception:  # openpyxl's tokeniser and translator share no base class
        copied = theirs.text
    instead = f"A copy of {model.address} would be {shown(copied)}."
    if formulas.patterns[place] == TYPED:
        typed = f"text {own!r}" if isinstance(own, str) else f"number {format_number(own)}"
        words = f"holds the typed {typed} among formulas. {instead}"
        return Slip("typed_over", place, words)
    return Slip("odd_formula", place, f"is {shown(own.text)}, unlike its neighbours. {instead}")


class _Line:
    def __init__(self, formulas: Formulas, places: list[Place], axis: int) -> None:
        self.formulas, self.places, self.axis, self.other = formulas, places, axis, 1 - axis
        self.patterns = [formulas.patterns[place] for place in places]
        self.counts = Counter(self.patterns)

    def breaks(self) -> Iterator[tuple[Place, Place]]:
        """Each odd cell, with a neighbour that shows what it should be."""
        for index, place in enumerate(self.places):
            if self._is_copied(index):
                continue
            before, after = self._nearest(index, -1), self._nearest(index, 1)
            models = [at for at in (before, after) if at is not None]
            # Where one rule gives way to another, a formula between them may be the transition.
            rules = {self.patterns[at] for at in models}
            is_between = len(models) == 2 and (len(rules) == 1 or self.patterns[index] == TYPED)
            is_at_end = len(models) == 1 and self._continues(index, models[0])
            if (is_between or is_at_end) and self._should_match(index, models[0]):
                yield place, self.places[models[0]]

    def _is_copied(self, index: int) -> bool:
        return self.patterns[index] != TYPED and self.counts[self.patterns[index]] > 1

    def _nearest(self, index: int, way: int) -> int | None:
        near = range(index + way, index + way * (_MOST_IN_A_ROW + 1), way)
        return next((at for at in near if 0 <= at < len(self.places) and self._is_copied(at)), None)

    def _sources(self, model: int) -> list[Place]:
        """The cells and ends of ranges that move along when the formula at `model` is copied."""
        twin = next(
            n for n, p in enumerate(self.patterns) if p == self.patterns[model] and n != model
        )
        first, second = (self.formulas.references[self.places[at]] for at in (model, twin))
        blocks = [(a.block, b.block) for a, b in zip(first, second, strict=False)]
        ends = (pair for a, b in blocks for pair in ((a.first, b.first), (a.last, b.last)))
        return [own for own, other in ends if own != other]

    def _continues(self, index: int, model: int) -> bool:
        """Whether a copy would find its numbers here, as it does not in a first or a total row."""
        formulas = self.formulas
        if any(here == TYPED != there for here, there in self._parallels(index, model)):
            return False  # a row of starting values
        for source in self._sources(model):
            ends = source, step(source, self.axis, index - model)
            if len({(at in formulas.patterns, at in formulas.grid.cells) for at in ends}) > 1:
                return False
            if formulas.is_total(ends[1], self.axis) > formulas.is_total(ends[0], self.axis):
                return False
            if source not in formulas.grid.cells and not self._is_in_step(index, model):
                return False
        return True

    def _is_in_step(self, index: int, model: int) -> bool:
        """Whether a line beside this one is the same at both places."""
        return any(here == there for here, there in self._parallels(index, model))

    def _parallels(self, index: int, model: int) -> list[tuple[str, str]]:
        """The patterns level with these two cells, in the lines on either side."""
        patterns = self.formulas.patterns
        pairs = (
            [step(self.places[at], self.other, side) for at in (index, model)] for side in (-1, 1)
        )
        return [(patterns[a], patterns[b]) for a, b in pairs if a in patterns and b in patterns]

    def _should_match(self, index: int, model: int) -> bool:
        own, place = self.patterns[index], self.places[model]
        copies, parallels = self.counts[self.patterns[model]], self._parallels(index, model)
        if copies < self.counts[own]:  # a few formulas among typed numbers
            return False
        # Steps of a calculation, one under another, may be alike by chance.
        beside = (
            at.sheet != place.sheet or at.along(self.other) != place.along(self.other)
            for at in self._sources(model)
        )
        if copies < 4 and not any(beside):
            return False
        if self.axis == ACROSS and any(here == own != there for here, there in parallels):
            return False  # it is in step with its column
        if self._is_other_total(self.places[index], place):
            return False
        return copies > 2 or self._is_in_step(index, model)

    def _is_other_total(self, odd: Place, model: Place) -> bool:
        """A total under its column, or a mean or a maximum in a line of sums."""
        formulas = self.formulas
        own, theirs = (list(formulas.totalled(at)) for at in (odd, model))
        of_this_line = any(read.block.holds(step(odd, self.axis, -1)) for read in own)
        if formulas.is_total(odd, self.axis) and (of_this_line or not theirs):
            return True
        differs = {read.function for read in own} != {read.function for read in theirs}
        return differs and odd in formulas.references and formulas.is_total(model, DOWN)
