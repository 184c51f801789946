"""The groups of an AGS ground investigation file, of version 3 or 4.

Real files break lines and leave quotes undoubled inside descriptions, which the format forbids.
Both are read as they were meant; a row whose fields cannot be told apart is refused.
"""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from plainfit.errors import TableError, listed
from plainfit.files import PathLike
from plainfit.tables.decoding import lines_of

MAX_AGS_BYTES = 100_000_000
_MOST_LINES_IN_A_ROW = 200
_GROUP = re.compile(r'"?GROUP"?\s*,|(?P<version_3>"\*\*)')
_KINDS = "GROUP|HEADING|UNIT|TYPE|DATA"
_ROW = re.compile(rf'("(?i:{_KINDS})"|{_KINDS})\s*,')
_MARKED_ROW_3 = re.compile(r'"(\*|<UNITS>|<CONT>)')


@dataclass
class Group:
    """`rows` are by line of the file. A heading that a file leaves out is simply absent."""

    units: dict[str, str] = field(default_factory=dict)
    rows: dict[int, dict[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class AgsFile:
    source: str
    version: int
    groups: dict[str, Group]
    notices: tuple[str, ...]


def read_ags(path: PathLike, encoding: str | None = None) -> AgsFile:
    """The file at `path`, whose code page is `encoding` if that is not UTF-8 or Western."""
    file = Path(path)
    text = lines_of(file, encoding, MAX_AGS_BYTES)
    lines = [(n, bare) for n, line in enumerate(text, 1) if (bare := line.strip(" \t\r\n\x1a"))]
    for start, (_, line) in enumerate(lines):
        if found := _GROUP.match(line):
            reader = _Reader(file.name, 3 if found["version_3"] else 4)
            return reader.read([(n, line) for n, line in lines[start:] if line.strip(",")])
    raise TableError(f"{file.name} is not an AGS file: it has no GROUP line.")


def _fields(text: str, expected: int) -> list[str]:
    """`expected` settles a row with undoubled quotes, or with a spreadsheet's trailing commas."""
    try:
        cells = next(csv.reader([text], strict=True, skipinitialspace=True))
    except csv.Error:
        cells = []
    if not cells or (len(cells) != expected and any(cells[expected:])):
        bare = text.rstrip(",").removeprefix('"').removesuffix('"')
        cells = [cell.replace('""', '"') for cell in re.split(r'" ?, ?"', bare)]
    while len(cells) > max(1, expected) and not cells[-1]:
        cells.pop()
    return cells


def _continued(text: str, more: str) -> str:
    """Some programs cut a field in mid-word, and others drop the space between two words."""
    two_words = re.fullmatch(r".[a-z]\|[A-Z]|[A-Z]{2}\|[a-z]", f"{text[-2:]}|{more[:1]}")
    return text + " " * bool(two_words) + more


@dataclass
class _Reader:
    source: str
    version: int
    groups: dict[str, Group] = field(default_factory=dict)
    group: Group = field(default_factory=Group)
    headings: list[str] = field(default_factory=list)
    broken: list[int] = field(default_factory=list)

    @property
    def width(self) -> int:
        """The fields in a row. Version 4 starts each with its kind."""
        return len(self.headings) + (self.version == 4)

    def read(self, lines: list[tuple[int, str]]) -> AgsFile:
        for number, text in self.records(lines):
            (self.add_3 if self.version == 3 else self.add_4)(number, text)
        for row in (row for g in self.groups.values() for row in (g.units, *g.rows.values())):
            row.update((heading, cell.strip()) for heading, cell in row.items())
        where = listed(list(dict.fromkeys(self.broken)), 8)
        joined = f"A field runs over a line break, and is read as one line, at line {where}."
        return AgsFile(self.source, self.version, self.groups, (joined,) * bool(self.broken))

    def records(self, lines: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        """Each row with its first line's number, once any lines that continue it are joined on."""
        start, text = lines[0]
        for number, line in lines[1:]:
            if self.version == 3 and text.endswith('",') and not line.startswith('"**'):
                text += line  # how version 3 wraps its headings and units
            elif self.continues(text, line) and number - start < _MOST_LINES_IN_A_ROW:
                text += " " + line
                self.broken.append(start)
            else:
                yield start, text
                start, text = number, line
        yield start, text

    def continues(self, text: str, line: str) -> bool:
        if (_ROW if self.version == 4 else _MARKED_ROW_3).match(line):
            return False
        if _GROUP.match(text) or text.startswith(('"*', '"HEADING"')):
            return False
        if not line.startswith('"') and '","' not in line:
            return line.endswith('"') or text.count('"') % 2 == 1
        is_open = text.startswith('"') and not text.endswith(('"', ","))
        return is_open or len(_fields(text, self.width)) < self.width

    def start_group(self, name: str) -> None:
        self.group, self.headings = self.groups.setdefault(name.strip().upper(), Group()), []

    def by_heading(self, number: int, cells: list[str]) -> dict[str, str]:
        if len(cells) != len(self.headings):
            raise TableError(
                f"Line {number} of {self.source} has {len(cells)} fields, but its group has "
                f"{len(self.headings)} headings above it."
            )
        if len(row := dict(zip(self.headings, cells, strict=True))) < len(cells):
            raise TableError(f"A heading is repeated above line {number} of {self.source}.")
        return row

    def add_units(self, number: int, cells: list[str]) -> None:
        units = self.by_heading(number, cells)
        if any(self.group.units.get(heading, unit) != unit for heading, unit in units.items()):
            raise TableError(f"Line {number} of {self.source} gives a group a second set of units.")
        self.group.units |= units

    def add_4(self, number: int, text: str) -> None:
        kind, *cells = _fields(text, self.width)
        match kind.strip().upper():
            case "GROUP":
                self.start_group("".join(cells))
            case "HEADING":
                self.headings = [cell.strip().upper() for cell in cells if cell]
            case "UNIT":
                self.add_units(number, cells)
            case "DATA":
                self.group.rows[number] = self.by_heading(number, cells)
            case other if other != "TYPE" and (cells or other.startswith("DATA")):
                raise TableError(f'Line {number} of {self.source} must begin with "DATA",')

    def add_3(self, number: int, text: str) -> None:
        first, *rest = cells = _fields(text, self.width)
        if first.startswith("**"):
            self.start_group(first.lstrip("*?"))
        elif first.startswith("*"):
            self.headings += [cell.strip("*? ").upper() for cell in cells if cell]
        elif first == "<UNITS>":
            self.add_units(number, ["", *rest])
        elif first == "<CONT>" and self.group.rows:
            row = self.group.rows[next(reversed(self.group.rows))]
            for heading, more in self.by_heading(number, ["", *rest]).items():
                row[heading] = _continued(row.get(heading, ""), more)
        else:
            self.group.rows[number] = self.by_heading(number, cells)
