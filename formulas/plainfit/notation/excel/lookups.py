"""Lookups, as the choice among a table's rows that they amount to."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from plainfit.errors import EquationError
from plainfit.expression import Call, Node, Number, Text, add, call, parts_of
from plainfit.expression.bounds import bounds_over
from plainfit.expression.nodes import UNDEFINED
from plainfit.notation.excel.values import (
    ONE,
    TRUE,
    ZERO,
    Blank,
    Cells,
    Held,
    branchwise,
    choice,
    compare,
    constant,
    first_true,
    has_words,
    leaves,
    numeric,
)

Option = Callable[[int], Node]
_MOST_POSITIONS, _LONGEST_LIST, _CELLS_FOLLOWED = 1_000, 24, 3
_OMITTED = Blank()


def _table(node: Node) -> Cells:
    """Its typed numbers stand for themselves, and not as steps."""
    if not isinstance(node, Cells):
        return _table(Cells((node,)))
    return Cells(tuple(map(_typed, node.items)), node.width)


def _typed(item: Node) -> Node:
    match item:
        case Held(_, Number(cell=cell) as number) if cell:
            return number
    return item


def _line(node: Node) -> tuple[Node, ...]:
    cells = _table(node)
    if 1 not in (cells.width, cells.height):
        raise EquationError("A lookup is given a block where it needs one row or one column.")
    return cells.items


def setting(node: Node) -> int:
    if (value := constant(node)) is None or math.isnan(value):
        raise EquationError("A lookup's kind of match, or its size, must not depend on an input.")
    return int(value)


def _shifted(index: Node) -> tuple[Node, int]:
    """i + 1 as i and 1, so that it makes the same tests as i."""
    match index:
        case Call("add", (base, Number(shift))) if shift.is_integer():
            inner, more = _shifted(base)
            return inner, more + int(shift)
    return index, 0


def _limited_rows(index: Node) -> Node:
    """MIN(MATCH(...), 5) as a choice among rows, which reads as the table does."""
    if not isinstance(index, Call) or index.op not in ("min", "max"):
        return index
    op, parts = index.op, list(map(_limited_rows, index.args))
    if any(constant(leaf) is None for part in parts for leaf in leaves(part)):
        return index
    return branchwise(lambda *rows: call(op, *rows), *parts)


def by_position(index: Node, option: Option, first: int, last: int) -> Node:
    """`option` of the whole part of `index`, which is undefined outside `first` to `last`."""
    base, shift = _shifted(index)
    if (value := constant(index)) is not None:
        return option(int(value)) if first <= value < last + 1 else UNDEFINED
    base = _limited_rows(base)
    if isinstance(base, Call) and base.op == "if":
        return branchwise(lambda leaf: by_position(leaf + shift, option, first, last), base)
    low, high = _reach(index)
    positions = range(int(max(first, low)), int(min(last, high)) + 1)
    cases = [(call("lt", base, k + 1 - shift), option(k)) for k in positions]
    below = [(call("lt", base, first - shift), UNDEFINED)] if low < first else []
    if high < last + 1 and len(cases) > 1:
        return first_true([*below, *cases[:-1]], cases[-1][1])
    return first_true([*below, *cases], UNDEFINED)


def _reach(node: Node, cells: int = _CELLS_FOLLOWED) -> tuple[float, float]:
    """The least and the most that it can be, whatever the inputs."""
    read = {part.name: part for part in parts_of(node, Held)} if cells else {}
    ranges = {name: _reach(cell.value, cells - 1) for name, cell in read.items()}
    low, high, _ = bounds_over(numeric(node, []), ranges)
    return (float(low), float(high)) if low <= high else (-math.inf, math.inf)


def by_offset(distance: Node, option: Option) -> Node:
    if (value := constant(distance)) is not None:
        return UNDEFINED if math.isnan(value) else option(int(value))
    low, high = _reach(distance)
    if high - low > _MOST_POSITIONS:
        raise EquationError("OFFSET is read only where MATCH, or a fixed number, says how far.")
    return by_position(distance, option, math.floor(low), math.floor(high))


def _search(key: Node, keys: Sequence[Node], way: int, found: Option, missing: Node) -> Node:
    """`way` is as in MATCH: 0 for an exact match, 1 for rising keys and -1 for falling ones."""
    if has_words(key) and not isinstance(key, Text):
        return branchwise(lambda one: _search(one, keys, way, found, missing), key)
    if isinstance(key, Blank):
        return missing
    is_text = isinstance(key, Text)
    if isinstance(key, Text) and not way and {*key.value} & {*"*?~"}:
        raise EquationError("A lookup with the wildcards * or ? is not supported.")
    rows = [
        row
        for row, item in enumerate(keys)
        if not isinstance(item, Blank) and (has_words(item) if is_text else type(item) is not Text)
    ]
    if not way:
        return first_true([(compare("eq", key, keys[row]), found(row)) for row in rows], missing)
    before = [compare("lt" if way > 0 else "gt", key, keys[row]) for row in rows]
    results = [missing, *map(found, rows)]
    values = [way * value for row in rows if (value := constant(keys[row])) is not None]
    if len(values) == len(rows) <= _LONGEST_LIST and values == sorted(values):
        return first_true(list(zip(before, results, strict=False)), results[-1])
    return _bisection(before, results)


def _bisection(before: Sequence[Node], results: Sequence[Node]) -> Node:
    """Excel halves the table, whether or not it is in order."""
    if not before:
        return results[0]
    middle = (len(before) - 1) // 2
    lower = _bisection(before[:middle], results[: middle + 1])
    return choice(before[middle], lower, _bisection(before[middle + 1 :], results[middle + 1 :]))


def match(key: Node, keys: Node, way: Node = ONE) -> Node:
    sign = max(-1, min(1, setting(way)))
    return branchwise(
        lambda line: _search(key, _line(line), sign, lambda row: Number(row + 1), UNDEFINED), keys
    )


def table_lookup(key: Node, table: Node, index: Node, nearest: Node = TRUE, *, down: bool) -> Node:
    """VLOOKUP looks `down` the first column, and HLOOKUP along the first row."""

    def within(node: Node) -> Node:
        cells, way = _table(node), int(setting(nearest) != 0)
        line, count = (cells.column, cells.width) if down else (cells.row, cells.height)

        def from_line(position: int) -> Node:
            return _search(key, line(0).items, way, line(position - 1).items.__getitem__, UNDEFINED)

        return by_position(index, from_line, 1, count)

    return branchwise(within, table)


def _paired(keys: Node, results: Node) -> tuple[tuple[Node, ...], Option]:
    """The keys, and the cell or the line of `results` that is level with each."""
    line, cells = _line(keys), _table(results)
    is_down = _table(keys).width == 1
    if 1 in (cells.width, cells.height) and len(cells.items) == len(line):
        return line, cells.items.__getitem__
    if len(line) != (cells.height if is_down else cells.width):
        raise EquationError("A lookup's keys and results differ in length.")
    return line, cells.row if is_down else cells.column


def lookup(key: Node, keys: Node, results: Node | None = None) -> Node:
    if results is None:
        cells = _table(keys)
        is_down = cells.height >= cells.width
        return table_lookup(key, cells, Number(min(cells.height, cells.width)), down=is_down)

    def within(*ranges: Node) -> Node:
        line, found = _paired(*ranges)
        return _search(key, line, 1, found, UNDEFINED)

    return branchwise(within, keys, results)


def xlookup(
    key: Node,
    keys: Node,
    results: Node,
    missing: Node = _OMITTED,
    nearest: Node = ZERO,
    order: Node = ONE,
) -> Node:
    """It takes the nearest smaller (-1) or larger (1) key wherever that stands in the table."""
    side, otherwise = setting(nearest), UNDEFINED if missing == _OMITTED else missing
    if side not in (-1, 0, 1):
        raise EquationError("XLOOKUP with wildcards is not supported.")

    def within(*ranges: Node) -> Node:
        line, found = _paired(*ranges)
        rows = list(range(len(line)))[:: -1 if setting(order) == -1 else 1]
        if side:
            values = {
                row: constant(line[row]) for row in rows if type(line[row]) not in (Blank, Text)
            }
            if None in values.values() or has_words(key):
                raise EquationError("XLOOKUP for the nearest key needs fixed numbers as its keys.")
            first = {-side * (value or 0.0): row for row, value in reversed(values.items())}
            rows = [first[value] for value in sorted(first)]
        return _search(key, [line[row] for row in rows], -side, lambda n: found(rows[n]), otherwise)

    return branchwise(within, keys, results)


def xmatch(key: Node, keys: Node, nearest: Node = ZERO, order: Node = ONE) -> Node:
    def within(line: Node) -> Node:
        positions = Cells(tuple(Number(n + 1) for n in range(len(_line(line)))))
        return xlookup(key, line, positions, _OMITTED, nearest, order)

    return branchwise(within, keys)


def index(table: Node, row: Node, column: Node | None = None) -> Node:
    def within(node: Node) -> Node:
        cells = _table(node)
        if column is None and 1 in (cells.width, cells.height):
            return _pick(cells, row)
        if constant(row) == 0:
            return by_position(column or ZERO, lambda k: cells.column(k - 1), 1, cells.width)
        return by_position(row, lambda k: _pick(cells.row(k - 1), column or ZERO), 1, cells.height)

    return branchwise(within, table)


def _pick(line: Cells, position: Node) -> Node:
    if constant(position) == 0:
        return line if line.items[1:] else line.items[0]
    return by_position(position, lambda k: line.items[k - 1], 1, len(line.items))


def between(start: Sequence[Node], end: Sequence[Node]) -> Node:
    """INDEX(x, i):INDEX(x, i + 1), from the arguments of each."""
    (base, first), (other, last) = _shifted(start[-1]), _shifted(end[-1])
    if len(start) != 2 or start[:-1] != end[:-1] or base != other or last < first:
        raise EquationError("INDEX:INDEX is read only like INDEX(x,i):INDEX(x,i+1).")
    line, count = _line(start[0]), last - first + 1

    def part(position: int) -> Node:
        return Cells(line[position - 1 : position - 1 + count])

    return by_position(start[1], part, 1, len(line) - count + 1)


def choose(position: Node, *options: Node) -> Node:
    return by_position(position, lambda k: options[k - 1], 1, len(options))


def forecast(x: Node, ys: Node, xs: Node) -> Node:
    """The least-squares line, which through two rows of a table is linear interpolation."""
    return branchwise(partial(_on_line, x), ys, xs)


def _on_line(x: Node, known_ys: Node, known_xs: Node) -> Node:
    ys, xs = _line(known_ys), _line(known_xs)
    if len(xs) != len(ys):
        return UNDEFINED
    pairs = [pair for pair in zip(xs, ys, strict=True) if not {*map(type, pair)} & {Blank, Text}]
    if len(pairs) < 2:
        return UNDEFINED
    if len(pairs) == 2:
        (x0, y0), (x1, y1) = pairs
        return y0 + (x - x0) * (y1 - y0) / (x1 - x0)
    mean_x, mean_y = (add(*side) / len(pairs) for side in zip(*pairs, strict=True))
    above = add(*((a - mean_x) * (b - mean_y) for a, b in pairs))
    return mean_y + (x - mean_x) * above / add(*((a - mean_x) ** 2 for a, _ in pairs))
