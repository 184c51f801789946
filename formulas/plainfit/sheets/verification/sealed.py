"""Which cells of a sealed table changed and, where a guess can be proved, what they held."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import chain, islice, product

from plainfit.sheets.engine.book import Value
from plainfit.sheets.engine.canonical import Place, Seal, checksum, line_of, row_checksum, seal_of

_MOST_ROWS, _MOST_CELLS, _MOST_COMBINATIONS = 12, 5_000, 1_000
_SHORT_NUMBERS = [count / scale for scale in (10, 100) for count in range(1001)]
_MOST_READINGS, _MOST_DECIMALS = 100_000, 4  # for all the changed cells of a column together


def _readings(column: Collection[object], most: int) -> list[float]:
    """Every number with the decimals of most in this column, from its lowest to its highest."""
    numbers = [x for x in column if isinstance(x, float)]
    for decimals in range(_MOST_DECIMALS + 1):
        if 2 * sum(round(x, decimals) == x for x in numbers) > len(numbers):
            scale = 10**decimals
            counts = range(round(min(0, *numbers) * scale), round(max(numbers) * scale) + 1)
            return [count / scale for count in counts[:most]]
    return []


class SealedCells:
    """`found` holds every sealed cell as it is now."""

    def __init__(self, found: Mapping[Place, object], seal: Seal, on_edge: Collection[Place]):
        self.values, self.on_edge = dict(sorted(found.items())), set(on_edge)
        self.lines = [sorted({place[axis] for place in found}) for axis in (0, 1)]
        self.recorded = self._by_line(seal)
        self.now = self._by_line(seal_of(found, self.on_edge))

    def _by_line(self, seal: Seal) -> list[dict[int, object]]:
        return [dict(zip(self.lines[axis], seal[axis], strict=False)) for axis in (0, 1)]

    def changed(self, axis: int) -> set[int]:
        """The rows (0) or columns (1) whose checksums differ."""
        return {line for line, old in self.recorded[axis].items() if old != self.now[axis][line]}

    def suspects(self) -> dict[Place, bool]:
        """The cells where a changed row meets a changed column, and whether each is sure."""
        rows, columns = self.changed(0), self.changed(1)
        places = [place for place in self.values if place[0] in rows and place[1] in columns]
        in_row, in_column = (Counter(place[axis] for place in places) for axis in (0, 1))
        # With changes in two rows and two columns, the checksums cannot say which corners.
        return {p: 1 in (in_row[p[0]], in_column[p[1]]) or self.values[p] is None for p in places}

    def restore(self) -> dict[Place, Value]:
        """Put back short numbers, and numbers or words like others in their column.

        Only the checksum of the whole column proves a guess, so it takes the rest of the table.
        """
        restored: dict[Place, Value] = {}
        for _ in range(2 if len(self.values) <= _MOST_CELLS else 0):  # one column may clear another
            for column in sorted(self.changed(1)):
                if earlier := self._column_as_it_was(column):
                    restored |= earlier
                    self.values |= earlier
                    self.now = self._by_line(seal_of(self.values, self.on_edge))
        return restored

    def _line(self, axis: int, index: int) -> dict[Place, str]:
        cells = ((place, value) for place, value in self.values.items() if place[axis] == index)
        return {place: line_of(value, place in self.on_edge) for place, value in cells}

    def _column_as_it_was(self, column: int) -> dict[Place, Value]:
        now = self._line(1, column)
        places = [place for place in self.suspects() if place[1] == column]
        beside = [value for p in now if isinstance(value := self.values[p], str | float)]
        guesses: dict[str, Value] = {line_of(value): value for value in (*_SHORT_NUMBERS, *beside)}
        if not 0 < len(places) <= _MOST_ROWS:
            return {}
        likely = list(guesses)
        guesses |= {line_of(x): x for x in _readings(beside, _MOST_READINGS // len(places))}
        alone = ({place: guess} for place in places for guess in likely)  # whatever its row
        for attempt in chain(self._fitting_rows(places, guesses, now), alone):
            if checksum("".join((now | attempt).values())) == self.recorded[1][column]:
                return {p: guesses[line] for p, line in attempt.items() if line != now[p]}
        return {}

    def _fitting_rows(
        self, places: list[Place], guesses: Collection[str], now: dict[Place, str]
    ) -> Iterator[dict[Place, str]]:
        """Guesses for several cells, each of which puts its row right."""
        fitting = []
        for place in places:
            row, wanted = self._line(0, place[0]), self.recorded[0][place[0]]
            texts = ((guess, "".join((row | {place: guess}).values())) for guess in guesses)
            fitting.append([*(g for g, text in texts if row_checksum(text) == wanted), now[place]])
        for lines in islice(product(*fitting), _MOST_COMBINATIONS):
            yield dict(zip(places, lines, strict=True))
