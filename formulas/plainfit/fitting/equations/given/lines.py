"""Typed lines whose names are a table's columns, each other, or constants."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from plainfit.errors import EquationError, OptionError, suggestion
from plainfit.expression import Call, Node, Symbol, Text, children, symbols_in, with_children
from plainfit.expression.names import symbol_for
from plainfit.expression.parse import Token
from plainfit.fitting.equations.given.names import columns_named, spellings
from plainfit.model.binder import category_key
from plainfit.notation.lines import parse_lines
from plainfit.notation.paper import BRACKETS, LogBase, paper_tokens
from plainfit.notation.spreadsheet import parse_excel
from plainfit.notation.typed import MAX_TYPED_LENGTH
from plainfit.tables import Table, TableColumn

UNNAMED = "result"
_QUOTED = re.compile(r'"((?:[^"]|"")*)"|“([^”]*)”')
_STARRED = re.compile(r"(?:^|[\n;,]|where)\s*(\w+)[*∗]\s*=(?!=)")
_WORD = r"[^\W\d][\w'′’]*"


@dataclass
class LineReader:
    """Reads text in a paper's notation, or in Excel's where it starts with =."""

    table: Table
    log: LogBase | None = None
    _quoted: dict[str, str] = field(default_factory=dict)  # by the name that stands in for each

    def __post_init__(self) -> None:
        if self.log not in (None, "10", "e"):
            raise OptionError(f"log must be 10 or e, not {self.log}.")

    def read(self, text: str) -> dict[str, Node]:
        """Each line's expression, by its left side."""
        if not isinstance(text, str) or len(text) > MAX_TYPED_LENGTH:
            raise EquationError(f"An equation is text of at most {MAX_TYPED_LENGTH:,} characters.")
        text = self._in_plain_names(text)
        if text.lstrip().startswith("="):
            return {UNNAMED: parse_excel(text.strip(), lambda name: Symbol(name.replace("$", "")))}
        try:
            return parse_lines(text, self._quantities(text), log=self.log)
        except EquationError as error:  # an audit's inputs have ranges, but these have none
            words = str(error).replace("an input, give its range", "a constant, put * after it")
            raise EquationError(words) from error

    def _in_plain_names(self, text: str) -> str:
        """With one word for each quoted category, starred name, and heading such as (N1)60."""

        def stand_in(found: re.Match[str]) -> str:
            self._quoted[name := f"quoted_{len(self._quoted)}"] = found[1] or found[2] or ""
            return f" {name} "

        text = _QUOTED.sub(stand_in, text)
        for name in _STARRED.findall(text):
            text = re.sub(rf"\b{name}[*∗](?=\s*($|[-+−=*×/^),;\n]))", f"{name}_star", text)
        plain = {name for column in self.table.columns for name in spellings(column)}
        odd = {
            name: symbol_for(name)
            for column in self.table.columns
            for name in (column.heading, column.label)
            # Beside columns L and D, L/D^2 is arithmetic, whatever other heading there is.
            if not plain.issuperset(re.findall(_WORD, name)) and not re.fullmatch(_WORD, name)
        }
        either = "|".join(map(re.escape, sorted(odd, key=len, reverse=True))) or "(?!)"
        return re.sub(rf"(?<![\w.])({either})(?!\w)", lambda found: f" {odd[found[1]]} ", text)

    def _quantities(self, text: str) -> list[str]:
        """Names that are not the parser's own: columns such as e, and the a of a(x - b)."""
        tokens = paper_tokens(text)
        lefts = re.finditer(r"(?<![^;,n])n(?=(\(n(,n)*\))?=)", _shape(tokens))
        defined = {tokens[found.start()].text for found in lefts}
        names = [t.text for t in tokens if t.kind == "name" and t.text not in defined]
        exact = {name for column in self.table.columns for name in spellings(column)}
        for name in {name for name in names if name.lower() == "pi"} - exact:
            if "PI" in exact - set(names) and not re.search(r"\bpi\s*\(\s*\)", text, re.I):
                raise EquationError(f"Is {name} the column PI? Write PI, or else π or pi().")
        short = {n for n in names if re.fullmatch(r"[^\Wefgh](_?\d+)?|alpha|beta", n)}
        return [n for n in dict.fromkeys(names) if n in exact or n in short]

    def free_names(self, nodes: Sequence[Node], defined: Sequence[str]) -> list[str]:
        names = dict.fromkeys(name for node in nodes for name in symbols_in(node))
        return [name for name in names if name not in defined and name not in self._quoted]

    def columns(self, names: Sequence[str]) -> dict[str, TableColumn]:
        return columns_named(names, self.table)

    def with_categories(self, node: Node, columns: dict[str, TableColumn]) -> Node:
        """`node`, with each quoted word as a category of the column that it is compared with."""
        match node:
            case Call("eq" | "ne" as op, (Symbol(one), Symbol(other))):
                name, word = (other, one) if one in self._quoted else (one, other)
                if word in self._quoted and name in columns:
                    return Call(op, (Symbol(name), self._category(columns[name], word)))
            case Symbol(name) if name in self._quoted:
                raise EquationError(f'"{self._quoted[name][:40]}" is not compared with a column.')
            case Symbol(name) if name in columns and not columns[name].is_numeric:
                example = next(filter(None, columns[name].texts), "sand")[:40]
                raise EquationError(
                    f"{name} is not a column of numbers, so it can only be compared, like "
                    f'if({name} = "{example}", a, b).'
                )
        return with_children(node, [self.with_categories(c, columns) for c in children(node)])

    def _category(self, column: TableColumn, word: str) -> Text:
        if column.is_numeric:
            raise EquationError(f"{column.heading} holds numbers, so compare it without quotes.")
        known, typed = categories_of(column), self._quoted[word]
        for code, value in enumerate(known):
            if category_key(value) == category_key(typed):
                return Text(value, code)
        raise EquationError(
            f'No row has {column.heading} "{typed[:40]}".{suggestion(typed, known)}'
        )


def categories_of(column: TableColumn) -> tuple[str, ...]:
    """Each as it is first spelled; none if it holds numbers."""
    texts = [] if column.is_numeric else column.texts[::-1]
    known = {category_key(text): " ".join(text.split()) for text in texts if text.strip()}
    return tuple(sorted(known.values()))


def _shape(tokens: Sequence[Token]) -> str:
    """A character for each token: n for a name, ; for a line's end, and = only outside brackets."""
    depth, shape = 0, ""
    for kind, text, _ in tokens:
        depth += (text in BRACKETS) - (text in BRACKETS.values())
        is_kept = text in ("(", ")", ",", ";") or (text == "=" and not depth)
        shape += text if is_kept else {"name": "n", "line": ";"}.get(kind, "?")
    return shape
