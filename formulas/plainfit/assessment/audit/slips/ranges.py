"""A range that stops short of the end of its table."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from plainfit.assessment.audit.slips.formulas import LOOKUPS, Formulas, Reference, Slip, step
from plainfit.notation.grid import ACROSS, DOWN, Block, Place

_PICK_A_PART = ("OFFSET", "FORECAST", "FORECAST.LINEAR", "TREND")
_SEARCHED = {"VLOOKUP": DOWN, "HLOOKUP": ACROSS}
_WIDEST = 20


def short_ranges(formulas: Formulas) -> Iterator[Slip]:
    tables = _Tables(formulas)
    for place, references in formulas.references.items():
        for read, axis, way in product(references, (DOWN, ACROSS), (1, -1)):
            if read.block.length(axis) < 2 or read.function in _PICK_A_PART:
                continue
            if _SEARCHED.get(read.function, axis) != axis or tables.is_running(place, read, axis):
                continue
            left = [at for at in tables.left_out(read.block, axis, way) if at != place]
            if left and not any(other.block.holds(left[0]) for other in references):
                cells = ":".join(dict.fromkeys(at.address for at in sorted((left[0], left[-1]))))
                words = f"reads {read.text}, which leaves out {cells} of the same table."
                yield Slip("short_range", place, words)


class _Tables:
    def __init__(self, formulas: Formulas) -> None:
        self.formulas = formulas
        self.readers = defaultdict[Block, list[Place]](list)
        for place, references in formulas.references.items():
            for reference in references:
                self.readers[reference.block].append(place)
        self.ranges = [block for block in self.readers if block != Block(block.first)]
        self.known: dict[tuple[Block, int, int], list[Place]] = {}

    def is_running(self, place: Place, read: Reference, axis: int) -> bool:
        """Whether the range moves or grows as its formula is copied, as a lookup's never should."""
        patterns, references = self.formulas.patterns, self.formulas.references
        beside = (step(place, axis, way) for way in (1, -1))
        copies = (references[at] for at in beside if patterns.get(at) == patterns[place])
        moves = any(read.block not in (other.block for other in own) for own in copies)
        return moves and read.function not in LOOKUPS

    def left_out(self, block: Block, axis: int, way: int) -> list[Place]:
        """The cells past one end that carry on as the range does, and have no other use."""
        if (block, axis, way) not in self.known:
            left = self._beyond(block, axis, way)
            is_slip = 0 < len(left) < block.length(axis) and not self._starts_another(
                left[0], block, axis
            )
            self.known[block, axis, way] = left if is_slip else []
        return self.known[block, axis, way]

    def _kind(self, place: Place) -> object:
        return self.formulas.patterns.get(place) or type(self.formulas.grid.cells.get(place))

    def _beyond(self, block: Block, axis: int, way: int) -> list[Place]:
        formulas, other = self.formulas, 1 - axis
        end = step(block.first, axis, block.length(axis) - 1 if way > 0 else 0)
        # The cells on either side count too: a heading or a total differs from the rows there.
        edge = [
            step(end, other, count) for count in range(-1, min(block.length(other), _WIDEST) + 1)
        ]
        edge = [place for place in edge if place in formulas.grid.cells]
        if end not in edge or not any(place in formulas.patterns for place in edge):
            return []
        left: list[Place] = []
        while len(left) < block.length(axis):
            distance = way * (len(left) + 1)
            beyond = step(end, axis, distance)
            if formulas.is_total(beyond, axis) > formulas.is_total(end, axis):
                break
            if not all(self._goes_on(at, step(at, axis, distance), block) for at in edge):
                break
            uses = self._own_uses(beyond, axis)
            # Along a row, neighbours are often different quantities that each have their own use.
            if uses and (axis == ACROSS or not uses & self._own_uses(end, axis)):
                break
            left.append(beyond)
        return left

    def _goes_on(self, last: Place, following: Place, block: Block) -> bool:
        kinds = self._kind(last), self._kind(following)
        are_numbers = {last, following} <= self.formulas.patterns.keys()
        return kinds[0] == kinds[1] or (are_numbers and not block.holds(last))

    def _starts_another(self, first: Place, block: Block, axis: int) -> bool:
        apart = (r for r in self.ranges if not r.holds(block.first) and not r.holds(block.last))
        level = (
            r for r in apart if r.length(axis) > 1 or block.length(1 - axis) > 1
        )  # not a row's own total
        return any(other.holds(first) for other in level)

    def _own_uses(self, place: Place, axis: int) -> set[str]:
        """The patterns of formulas elsewhere that read it alone, as they would a load factor."""
        readers = self.readers.get(Block(place), ())
        apart = (
            at for at in readers if at.along(axis) != place.along(axis) or at.sheet != place.sheet
        )
        return {self.formulas.patterns[at] for at in apart}
