"""Somebody's saved workbook, edited as text so that whatever is not touched keeps every byte."""

import io
import posixpath
import re
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import chain, count
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr
from zipfile import ZIP_DEFLATED, ZipFile

from defusedxml.ElementTree import fromstring
from xlsxwriter.utility import xl_col_to_name

from plainfit.errors import ExportError
from plainfit.expression import ConstantTable
from plainfit.printing.excel.lambdas import DefinedName

_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_WORKSHEET = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
_TYPES = "[Content_Types].xml"
_ATTRIBUTES = r"""(?:\s+[\w:.-]+\s*=\s*(?:"[^"]*"|'[^']*'))*\s*"""


class SavedName(NamedTuple):
    name: str
    formula: str
    comment: str
    is_global: bool  # and not of one sheet, or a table's


def _element(tag: str) -> re.Pattern[str]:
    """A whole element, whatever its namespace's prefix."""
    return re.compile(rf"<((?:[\w.-]+:)?){tag}{_ATTRIBUTES}(?:/>|>.*?</\1{tag}\s*>)", re.DOTALL)


def _appended(text: str, parent: str, tag: str, children: Iterable[str]) -> str:
    """With more `tag` elements at the end of `parent`. Each child is the text after its tag."""
    found = _element(parent).search(text)
    assert found, parent
    prefix, whole = found[1], found[0]
    opening = f"{whole[:-2]}>" if whole.endswith("/>") else whole[: whole.rindex("</")]
    added = "".join(f"<{prefix}{tag} {child.replace('</', f'</{prefix}')}" for child in children)
    return f"{text[: found.start()]}{opening}{added}</{prefix}{parent}>{text[found.end() :]}"


class ExistingWorkbook:
    def __init__(self, archive: ZipFile) -> None:
        self.archive, self.changed = archive, dict[str, str]()
        links = fromstring(archive.read("_rels/.rels"))
        [target] = (x.get("Target") for x in links if x.get("Type").endswith("/officeDocument"))
        self.part = target.lstrip("/")
        self.folder, file = posixpath.split(self.part)
        self.links = posixpath.join(self.folder, "_rels", f"{file}.rels")
        if fromstring(archive.read(self.part)).tag != f"{{{_MAIN}}}workbook":
            raise ExportError("Save the workbook as an ordinary .xlsx, not as Strict Open XML.")

    def text(self, part: str) -> str:
        return self.changed.get(part) or self.archive.read(part).decode()

    def _parts(self, kind: str) -> list[str]:
        types = (x for x in fromstring(self.archive.read(_TYPES)) if x.get("PartName"))
        named = {
            x.get("PartName").lstrip("/") for x in types if x.get("ContentType").endswith(kind)
        }
        return [part for part in self.archive.namelist() if part in named]

    def _attributes(self, tag: str) -> list[dict[str, str]]:
        found = fromstring(self.text(self.part).encode()).iter(f"{{{_MAIN}}}{tag}")
        return [{**element.attrib, "": element.text or ""} for element in found]

    @property
    def has_macros(self) -> bool:
        return "vbaProject" in self.text(self.links)

    @property
    def is_signed(self) -> bool:
        return any(part.startswith("_xmlsignatures/") for part in self.archive.namelist())

    @property
    def sheet_titles(self) -> list[str]:
        return [sheet["name"] for sheet in self._attributes("sheet")]

    @property
    def names(self) -> list[SavedName]:
        """Its defined names, and its tables, whose names no defined name may share."""
        tables = (fromstring(self.archive.read(part)) for part in self._parts(".table+xml"))
        return [
            SavedName(x["name"], x[""], x.get("comment", ""), "localSheetId" not in x)
            for x in self._attributes("definedName")
        ] + [SavedName(table.get("displayName"), "", "", False) for table in tables]

    def calls(self, functions: Collection[str]) -> bool:
        """Whether a cell, a rule or a name uses one of these, other than from an add-in."""
        call = re.compile(rf"(?i)(?<![\w.!\[])(?:{'|'.join(functions)}) *[(),]")
        return bool(call.search(" ".join([self._on_sheets, *(x.formula for x in self.names)])))

    @cached_property
    def _on_sheets(self) -> str:
        """The formulas of the cells, conditional formats and validations, without their text."""
        sheets = map(self.archive.read, self._parts(_WORKSHEET))
        found = (re.findall(rb"<(?:\w+:)?f(?:ormula\d?)?[ >][^<]*", sheet) for sheet in sheets)
        return re.sub('"[^"<]*"', "", b"".join(chain(*found)).decode())

    def remove_names(self, names: Collection[str]) -> None:
        """Those of the whole workbook."""
        removed = iter([name.is_global and name.name in names for name in self.names])
        self.changed[self.part] = _element("definedName").sub(
            lambda found: "" if next(removed, False) else found[0], self.text(self.part)
        )

    def add_names(self, names: Iterable[DefinedName]) -> None:
        self._ensure("definedNames", ("sheets", "functionGroups", "externalReferences"))
        children = (
            f"name={quoteattr(x.name)} comment={quoteattr(x.comment)}>{escape(x.formula)}"
            "</definedName>"
            for x in names
        )
        self._append(self.part, "definedNames", "definedName", children)

    def add_sheet(self, title: str, table: ConstantTable) -> None:
        """After the others, so that none of them changes its number."""
        taken = " ".join([*self.archive.namelist(), *self.changed, self.text(self.links)]).lower()
        link = next(f"constants{n}" for n in count(1) if f"constants{n}" not in taken)
        target = f"worksheets/{link}.xml"
        part = posixpath.join(self.folder, target)
        self.changed[part] = _sheet_xml(table)
        number = 1 + max(int(sheet["sheetId"]) for sheet in self._attributes("sheet"))
        sheet = f'name={quoteattr(title)} sheetId="{number}" xmlns:r="{_LINKS}" r:id="{link}"/>'
        self._append(self.part, "sheets", "sheet", [sheet])
        relation = f'Id="{link}" Type="{_LINKS}/worksheet" Target="{target}"/>'
        self._append(self.links, "Relationships", "Relationship", [relation])
        kind = f'PartName="/{part}" ContentType="{_WORKSHEET}"/>'
        self._append(_TYPES, "Types", "Override", [kind])

    def recalculate_on_opening(self) -> None:
        self._ensure("calcPr", ("definedNames",))
        text = re.sub(r"""\sfullCalcOnLoad=["']\w*["']""", "", self.text(self.part))
        self.changed[self.part] = re.sub(r"<([\w.-]+:)?calcPr", r'\g<0> fullCalcOnLoad="1"', text)

    def _append(self, part: str, parent: str, tag: str, children: Iterable[str]) -> None:
        self.changed[part] = _appended(self.text(part), parent, tag, children)

    def _ensure(self, tag: str, earlier: Iterable[str]) -> None:
        """An empty element where there is none, after those that the format puts before it."""
        text = self.text(self.part)
        if not _element(tag).search(text):
            *_, last = (found for name in earlier if (found := _element(name).search(text)))
            self.changed[self.part] = f"{text[: last.end()]}<{last[1]}{tag}/>{text[last.end() :]}"

    def to_bytes(self) -> bytes:
        content = io.BytesIO()
        with ZipFile(content, "w", ZIP_DEFLATED) as copy:
            for part in dict.fromkeys([*self.archive.namelist(), *self.changed]):
                copy.writestr(part, self.changed.get(part) or self.archive.read(part))
        return content.getvalue()


def _sheet_xml(table: ConstantTable) -> str:
    """Its headings are inline text, which leaves the workbook's shared strings alone."""
    letters = list(map(xl_col_to_name, range(len(table.columns))))
    rows = [[f' t="inlineStr"><is><t>{escape(name)}</t></is>' for name in table.columns]]
    rows += ([f"><v>{x!r}</v>" for x in numbers] for numbers in table.values.tolist())
    data = "".join(
        f'<row r="{row}">'
        + "".join(f'<c r="{a}{row}"{cell}</c>' for a, cell in zip(letters, cells, strict=True))
        + "</row>"
        for row, cells in enumerate(rows, 1)
    )
    widths = f'<cols><col min="1" max="{len(letters)}" width="22" customWidth="1"/></cols>'
    return f'<worksheet xmlns="{_MAIN}">{widths}<sheetData>{data}</sheetData></worksheet>'
