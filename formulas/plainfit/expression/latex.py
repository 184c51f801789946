"""Expressions and text as LaTeX. It knows no Model, so that a model can use it to show itself."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from plainfit.expression import Call, Node, Number, RowSum, format_number, terms_of
from plainfit.expression.text import Binding, Printed, TextPrinter, is_negative, to_text

_WIDEST_FRACTION, _WIDEST_LINE = 110, 70  # characters of plain notation
_LONGEST_UNBROKEN = 160  # characters of source; TeX breaks no line between \left and \right
_GREEK = frozenset(
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "  # noqa: SIM905
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega".split()
)
_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    # Braces keep a bracket or a star from being read as an option of the \\ before it.
    **{sign: f"{{{sign}}}" for sign in "[]*`"},
    **{sign: f"\\ensuremath{{{sign}}}" for sign in "<>|"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    '"': "''",
    "²": r"\ensuremath{^2}",
    "³": r"\ensuremath{^3}",
    "°": r"\ensuremath{^\circ}",
    "±": r"\ensuremath{\pm}",
    "×": r"\ensuremath{\times}",
    "·": r"\ensuremath{\cdot}",
    "≤": r"\ensuremath{\le}",
    "≥": r"\ensuremath{\ge}",
    "µ": r"\ensuremath{\mu}",
    "′": "'",
}
_ACCENTS = {
    "\u0300": "`",
    "\u0301": "'",
    "\u0302": "^",
    "\u0303": "~",
    "\u0308": '"',
    "\u0327": "c",
}
_FUNCTIONS = {"log10": r"\log_{10}", "atan": r"\arctan"} | {
    name: f"\\{name}" for name in ("max", "min", "exp", "ln", "sin", "cos", "tan", "tanh")
}
_COMPARISONS = {"lt": "<", "le": r"\le", "gt": ">", "ge": r"\ge", "eq": "=", "ne": r"\ne"}


def one_line(text: str) -> str:
    """`text` with nothing in it that could end a comment."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def escaped(text: str) -> str:
    """`text` as ASCII LaTeX that prints it and does nothing else."""
    return "".join(map(_character, one_line(text)))


def markdown(text: str) -> str:
    """`text` as Markdown that prints it and does nothing else."""
    return re.sub(r"[][\\`*_<>&$|~#!]", lambda sign: f"&#{ord(sign[0])};", one_line(text))


def _character(character: str) -> str:
    if character.isascii() or character in _ESCAPES:
        return _ESCAPES.get(character, character)
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    words = unicodedata.name(character, "?").replace("LAMDA", "LAMBDA").split()
    letter = words[-1].capitalize() if "CAPITAL" in words else words[-1].lower()
    if words[0] == "GREEK" and letter in _GREEK:
        return f"\\ensuremath{{\\{letter}}}"
    from anyascii import anyascii

    return "".join(map(_character, anyascii(character))) or "?"


def _word(word: str) -> str:
    if word in _GREEK:
        return f"\\{word}"
    return word if len(word) <= 1 or word.isdigit() else f"\\mathrm{{{word}}}"


def _typeset(name: str) -> str:
    """sigma_prime_v as σ′ with the subscript v."""
    head, *rest = re.findall("[^_]+", name)
    primes = "'" * rest.count("prime")
    subscript = ",".join(_word(word) for word in rest if word != "prime")
    return _word(head) + primes + (f"_{{{subscript}}}" if subscript else "")


class LatexPrinter(TextPrinter):
    """Mathematics for `symbols`, no two of which are made to look alike."""

    times = r" \cdot "

    def __init__(self, symbols: Iterable[str] = ()) -> None:
        self.uses = Counter(map(_typeset, symbols))

    def equations(self, steps: Iterable[tuple[str, Node]]) -> str:
        """Each name and its expression on a line, and a long sum on several."""
        lines = []
        for name, node in steps:
            first, *rest = terms_of(node)
            lines.append(f"{self.symbol(name)} &= {self(first)}")
            width = len(to_text(first))
            for term in rest:
                if (width := width + len(to_text(term))) > _WIDEST_LINE:
                    lines.append(r"&\quad")
                    width = len(to_text(term))
                lines[-1] += self.added(term)
        if len(lines) == 1:
            return lines[0].replace("&=", "=", 1)
        return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"

    def print(self, node: Node) -> Printed:
        printed = super().print(node)
        if isinstance(node, Number) and r"\times" in printed.text:
            return Printed(printed.text, min(printed.binding, Binding.PRODUCT))
        return Printed(printed.text, Binding.PRODUCT) if isinstance(node, RowSum) else printed

    def operation(self, op: str, args: tuple[Node, ...]) -> Printed:
        match op:
            # TeX cannot break a line inside a fraction or a root.
            case "div" if max(len(to_text(side)) for side in args) > _WIDEST_FRACTION:
                return self.product(" / ", args)
            case "sqrt" if len(to_text(args[0])) > _WIDEST_FRACTION:
                return Printed(self.bracket(self(args[0])) + "^{1/2}", Binding.POWER)
            case "div" if is_negative(args[0]):
                return Printed("-" + self(-Call(op, args)), Binding.SIGNED)
            case "div":
                return Printed(rf"\frac{{{self(args[0])}}}{{{self(args[1])}}}", Binding.POWER)
            case "sqrt":
                return Printed(rf"\sqrt{{{self(args[0])}}}", Binding.POWER)
            case "abs":
                return Printed(rf"\left|{self(args[0])}\right|")
            case "pi":
                return Printed(r"\pi")
            case "if":
                return Printed(self.cases(args), Binding.COMPARISON)
            case "and" | "or":
                joined = rf" \text{{ {op} }} ".join(map(self.condition, args))
                return Printed(joined, Binding.COMPARISON)
        return super().operation(op, args)

    def condition(self, node: Node) -> str:
        plain = isinstance(node, Call) and node.op in _COMPARISONS
        return self(node) if plain else self.operand(node, Binding.SUM)

    def cases(self, args: tuple[Node, ...]) -> str:
        lines = []
        rest: Node = Call("if", args)
        while isinstance(rest, Call) and rest.op == "if":
            condition, value, rest = rest.args
            lines.append(rf"{self(value)} & \text{{if }} {self(condition)}")
        lines.append(rf"{self(rest)} & \text{{otherwise}}")
        return r"\begin{cases} " + r" \\ ".join(lines) + r" \end{cases}"

    def power(self, base: Node, exponent: Node) -> Printed:
        lower = self.operand(base, Binding.ATOM)
        # A prime is itself a superscript, and TeX allows only one.
        lower = f"{{{lower}}}" if "'" in lower else lower
        return Printed(f"{lower}^{{{self(exponent)}}}", Binding.POWER)

    def comparison_sign(self, op: str) -> str:
        return f" {_COMPARISONS[op]} "

    def function(self, op: str, args: tuple[Node, ...]) -> Printed:
        name = _FUNCTIONS.get(op, rf"\operatorname{{{op}}}")
        return Printed(name + self.bracket(", ".join(map(self, args))), Binding.POWER)

    def row_sum(self, node: RowSum) -> str:
        table = rf"\text{{{escaped(node.table.name)}}}"
        return rf"\sum_{{j \in {table}}} {self.bracket(self(node.body))}"

    def bracket(self, text: str) -> str:
        left, right = ("left", "right") if len(text) <= _LONGEST_UNBROKEN else ("Bigl", "Bigr")
        return rf"\{left}({text}\{right})"

    def number(self, value: float) -> str:
        digits, _, exponent = format_number(value).partition("e")
        return rf"{digits} \times 10^{{{int(exponent)}}}" if exponent else digits

    def symbol(self, name: str) -> str:
        typeset = _typeset(name)
        return rf"\text{{{escaped(name)}}}" if self.uses[typeset] > 1 else typeset

    def text(self, value: str) -> str:
        return rf"\text{{``{escaped(value)}''}}"

    def column(self, name: str) -> str:
        return rf"\text{{{escaped(name)}}}_{{j}}"
