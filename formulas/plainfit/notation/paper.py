"""One expression in a paper's notation. Whatever could be read in two ways is refused."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from typing import Literal

from plainfit.errors import EquationError
from plainfit.expression.nodes import Call, Node, Number, Symbol, call, multiply, size, symbols_in
from plainfit.expression.parse import COMPARISON_OF, NUMBER, Token, check_depth, tokens_of
from plainfit.notation.typed import COMMON_FUNCTIONS, MAX_TYPED_LENGTH, Definition, TypedParser
from plainfit.options import option

LogBase = Literal["10", "e"]
BRACKETS = {"(": ")", "[": "]", "{": "}"}

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_FRACTIONS = "½⅓⅔¼¾"
_NAME_PART = rf"(?:[^\W{_RAISED}{_FRACTIONS}π]|['′’″\u0300-\u036f])"
_NAME = rf"(?![\d_'′’″]){_NAME_PART}+"
_MINUSES = "−–—‐‑"
_NUMBER = NUMBER.replace("[-+]", f"[-+{_MINUSES}]")
# Copying from a PDF turns 2.5×10⁻³ into 2.5×10−3, and 2.5×10³ into 2.5×103.
_FALLEN_EXPONENT = re.compile(rf"[0-9]\s*[×·⋅]\s*10([-{_MINUSES}][0-9]+|[1-9])(?![0-9.])")
_SPELLINGS = {
    **dict.fromkeys("×·⋅∙∗•", "*"),
    **dict.fromkeys(_MINUSES, "-"),
    **dict.fromkeys("÷⁄∕", "/"),
    **dict.fromkeys(("≤", "⩽"), "<="),
    **dict.fromkeys(("≥", "⩾"), ">="),
    **dict.fromkeys(("≠", "<>"), "!="),
    "**": "^",
}
_ALIASES = {
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan")},
    "pow": "power",
    "log_10": "log10",
    "log_e": "ln",
    "loge": "ln",
}
_TAKES_NO_BRACKETS = frozenset({"sin", "cos", "tan", "tanh", "cot", "sec", "ln", "log", "log10"})


def plain_name(name: str) -> str:
    """One spelling for D₅₀ and D50, and for σ′ and σ'."""
    return re.sub("[′’]", "'", unicodedata.normalize("NFKC", name.strip()))


def paper_tokens(text: str, names: Iterable[str] = ()) -> list[Token]:
    """Any of `names` is one token, even if it is spelled like (N1)60."""
    odd = [n for n in names if re.search(r"[^\W\d]", n) and not re.fullmatch(_NAME, n)]
    spelled = "".join(f"{re.escape(n)}(?!{_NAME_PART})|" for n in sorted(odd, key=len)[::-1])
    pattern = re.compile(
        rf"(?P<line>\n)|(?P<name>{spelled}{_NAME})|(?P<number>{_NUMBER})"
        rf"|(?P<raised>[⁺⁻]?[{_RAISED}]+(?:[.·˙][{_RAISED}]+)?)|(?P<fraction>[{_FRACTIONS}])"
        r"|(?P<tight_comma>(?<=[0-9]),(?=[0-9]))|(?P<sign><=|>=|==|!=|<>|\*\*|[^\s\u200b\u2061])"
    )
    tokens = tokens_of(text, pattern, MAX_TYPED_LENGTH)
    if fallen := _FALLEN_EXPONENT.search(text):
        raise EquationError(
            f"Is the 10{fallen[1]} at character {fallen.end()} a power of ten? Write it as "
            f"10^{fallen[1]}, or put * before it if it is not."
        )
    return [Token(kind, _respelled(kind, word), position) for kind, word, position in tokens]


def _respelled(kind: str, word: str) -> str:
    if kind == "number":
        return re.sub(f"[{_MINUSES}]", "-", word)
    return plain_name(word) if kind == "name" else _SPELLINGS.get(word, word)


class PaperParser(TypedParser):
    """`names` are the quantities known to exist, which tells D(x + 1) from a function."""

    functions = COMMON_FUNCTIONS | {"log", "log2"}

    def __init__(self, names: Collection[str], log: LogBase | None = None) -> None:
        super().__init__()
        self.names, self.log = names, log
        self.definitions: dict[str, Definition] = {}
        self.inside_bars = False
        self.tight_commas: list[int] = []  # the positions of those between two digits

    def read(self, tokens: Sequence[Token]) -> Node:
        self.tight_commas = [token.position for token in tokens if token.kind == "tight_comma"]
        return super().read(tokens)

    def ambiguous(self, example: str, readings: str) -> EquationError:
        return EquationError(
            f"The equation can be read in two ways near character {self.tokens[-1].position}, "
            f"as {example} can. Write it like {readings}."
        )

    def factor_follows(self) -> bool:
        kind, text, _ = self.tokens[-1]
        opens = (
            text in BRACKETS or text in ("√", "∛", "π") or (text == "|" and not self.inside_bars)
        )
        return kind == "name" or opens

    def comparison(self) -> Node:
        left, tests = self.sum(), list[Node]()
        while sign := self.take("=", *COMPARISON_OF):
            self.spend(size(left) if tests else 0)  # 0 < x < 1 holds x twice
            right = self.sum()
            tests.append(call(COMPARISON_OF.get(sign, "eq"), left, right))
            left = right
        return call("and", *tests) if len(tests) > 1 else tests[0] if tests else left

    def product(self) -> Node:
        factors, sign = [self.signed()], None
        while True:
            if self.factor_follows():
                self.check_implied(after_division=sign == "/")
            elif not (sign := self.take("*", "/")):
                return multiply(*factors)
            factors.append(self.signed())
            if sign == "/":
                factors = [multiply(*factors[:-1]) / factors[-1]]
                check_depth(factors[0])

    def check_implied(self, *, after_division: bool) -> None:
        if after_division:
            raise self.ambiguous("a/b c", "a/(b*c) or a/b*c")
        if len(self.tokens) == 4 and self.tokens[2].text.isdecimal():
            raise EquationError(
                f"Is the last ({self.tokens[2].text}) the equation's number? Delete it, or put * "
                "before it."
            )

    def raised(self, base: Node) -> Node:
        if self.take("%"):
            if self.factor_follows():  # to a programmer, x % y is a remainder
                raise self.ambiguous("5% x", "5%*x")
            if isinstance(base, Symbol):  # FC% is a name in many papers
                raise self.ambiguous("FC%", "FC or FC/100")
            return base / 100
        if self.take("°"):
            raise EquationError("Angles are in radians. Write degrees like tan(radians(45 + φ/2)).")
        if self.tokens[-1].kind == "raised":
            return base ** self.superscript()
        if not self.take("^"):
            return base
        unread = self.tokens[-3:]
        exponent = self.signed()
        last = unread[unread.index(self.tokens[-1]) + 1] if self.tokens[-1] in unread else None
        touches = last and last.position + len(self.tokens[-1].text) == self.tokens[-1].position
        if last and touches and last.kind == "number" and self.factor_follows():
            raise self.ambiguous("a^2b", "a^(2*b) or a^2*b")
        is_over = self.tokens[-1].text == "/" and self.tokens[-2].kind == "number"
        if is_over and exponent in (Number(1), Number(-1)) and unread[-1].text != "(":
            raise self.ambiguous("a^1/2", "a^(1/2) or (a^1)/2")
        is_euler = base == Symbol("e") and "e" not in self.names and symbols_in(exponent)
        return call("exp", exponent) if is_euler else base**exponent

    def superscript(self) -> Number:
        written = plain_name(re.sub("[·˙]", ".", self.tokens.pop().text)).replace("−", "-")
        return Number(float(written), written.lstrip("+-"))

    def atom(self) -> Node:
        kind, text, _ = self.tokens[-1]
        if kind == "number":
            if (letter := re.search("([eE])[-+]", text)) and letter[1] in self.names:
                raise self.ambiguous(f"2{letter[1]}-3", f"2*{letter[1]} - 3 or 2*10^-3")
            return super().atom()
        if kind == "fraction":
            above, below = plain_name(self.tokens.pop().text).split("⁄")
            return Number(float(above)) / float(below)
        if self.take("π"):
            return call("pi")
        if root := self.take("√", "∛"):
            operand = self.operand(root)
            return call("sqrt", operand) if root == "√" else operand ** (Number(1) / 3)
        if opening := self.take("|", *BRACKETS):
            outer, self.inside_bars = self.inside_bars, opening == "|"
            node = self.comparison()
            self.expect(BRACKETS.get(opening, "|"))
            self.inside_bars = outer
            return call("abs", node) if opening == "|" else node
        if kind != "name":
            raise self.unexpected("a number, a name or '('")
        return self.named(self.name())

    def operand(self, function: str) -> Node:
        """What √ or a function without brackets applies to."""
        bracketed = self.tokens[-1].text in BRACKETS
        self.descend()
        node = self.atom()
        self.depth -= 1
        kind, text, _ = self.tokens[-1]
        if kind == "raised" or text == "^":
            raise self.ambiguous(f"{function} a^2", f"{function}(a^2) or ({function}(a))^2")
        more = self.factor_follows() and text.lower() not in self.functions
        if not bracketed and (more or (text == "/" and function.isalnum())):
            raise self.ambiguous(f"{function} a b", f"{function}(a*b) or {function}(a)*b")
        return node

    def named(self, name: str) -> Node:
        op = _ALIASES.get(name.lower(), name.lower())
        called = self.tokens[-1].text in BRACKETS
        if name in self.names and not (called and op in self.functions):
            return Symbol(name)
        if not called and op not in _TAKES_NO_BRACKETS:
            return call("pi") if op == "pi" else Symbol(name)
        if op == "pi" and self.tokens[-2].text != ")":
            return call("pi")
        if name not in self.definitions:
            self.supported(name, op, " If it is an input, give its range.")
        power = self.superscript() if self.tokens[-1].kind == "raised" else None
        if power and power.value < 0:
            raise self.ambiguous("tan⁻¹(a)", "atan(a) or 1/tan(a)")
        start, opening = self.tokens[-1].position, self.take(*BRACKETS)
        args = self.arguments(BRACKETS[opening]) if opening else [self.operand(name)]
        if op in ("max", "min") and len(args) > 2:
            self.check_commas(start)
        node = self.called(name, op, args)
        return Call("pow", (node, power)) if power else node

    def check_commas(self, start: int) -> None:
        """In max(0, x - 0,5), a decimal comma would pass for one more argument."""
        end = self.tokens[-1].position or MAX_TYPED_LENGTH
        if commas := [at for at in self.tight_commas if start < at < end]:
            raise EquationError(
                f"Is the comma at character {commas[0]} inside a number? Write decimals with a "
                "point and no thousands separator, or put a space after it."
            )

    def called(self, name: str, op: str, args: list[Node]) -> Node:
        if name in self.definitions:
            return self.expand(name, self.definitions[name], args)
        if op == "log2":
            return self.apply(name, "log", [*args, Number(2)])
        if op == "log" and len(args) == 1:
            if self.log is None:
                raise EquationError(
                    f"{name} is ambiguous: which logarithm is meant? Write ln for the natural "
                    f"one or log10 for base 10, or say so with {option('log', 'e')} or "
                    f"{option('log', '10')}."
                )
            op = "ln" if self.log == "e" else "log10"
        return self.apply(name, op, args)
