"""A saved workbook recalculated in IronCalc, against its own checks and its embedded models."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from plainfit.assessment.explanation.cases import as_case, checking_cases
from plainfit.model import Model
from plainfit.printing.excel import DefinedName, text_literal
from plainfit.printing.wording import RAW, VALUE, function_name
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import PASS, Book, Cell, Formula, Sheet, Value, address
from plainfit.sheets.engine.canonical import Place
from plainfit.sheets.engine.manifest import Manifest, formulas_of, places_of
from plainfit.sheets.engine.saving import engine_for
from plainfit.sheets.pages.check import TOLERANCE
from plainfit.sheets.verification.changes import Change, Contents, describe, same_value

_MOST_CASES = 8
_STDEV_DUST = 1e-6  # IronCalc subtracts sums of squares, which loses half the digits of a ratio
_BLACK_BOX_CASES = 1  # each call sums over every leaf, and the leaves are compared one by one


class Recalculation:
    """`stored` holds the results saved in the file, and `names` its meanings of our names."""

    def __init__(
        self,
        manifest: Manifest,
        contents: Mapping[str, Contents],
        stored: Mapping[str, Mapping[Place, Value]],
        names: Mapping[str, str],
        models: Sequence[Model],
    ) -> None:
        self.manifest, self.stored, self.book = manifest, stored, Book("")
        self.is_whole = True
        for name, cells in contents.items():
            self.book.sheets.append(self._sheet(name, cells))
        self.numbers = {sheet.name: index for index, sheet in enumerate(self.book.sheets)}
        self.book.names = {name: DefinedName(name, formula) for name, formula in names.items()}
        self.calls = [call for m in models if m.name in manifest.names for call in _calls(m)]
        scratch = self.book.sheet("Calls")
        for row, (formula, _, _) in enumerate(self.calls):
            scratch.write(row, 0, Formula(formula))
        self.engine = engine_for(self.book, functions=True)

    def _sheet(self, name: str, contents: Contents) -> Sheet:
        record, sheet = self.manifest.sheets[name], Sheet(self.book, name)
        ours = {place: run.slow for run in record.formulas for place in run.places}
        for place in places_of(record.entries):
            if place not in self.stored[name]:  # a formula there has no result to keep
                ours[place] = False
        for place, written in formulas_of(record.inputs.formulas if record.inputs else ()):
            if contents.get(place) == written:
                ours[place] = False
        for place, content in contents.items():
            if not isinstance(content, Formula):
                sheet.cells[place] = Cell(content, styles.PLAIN)
            elif ours.get(place, True):
                # The user's own formulas, and sums over a forest's leaves, keep their results.
                sheet.cells[place] = Cell(self.stored[name].get(place), styles.PLAIN)
                self.is_whole &= place in self.stored[name] or place not in ours
            else:
                sheet.cells[place] = Cell(None, styles.PLAIN, content)
        return sheet

    def _value(self, sheet: int, row: int, column: int) -> Value:
        return self.engine.get_cell_value(sheet, row + 1, column + 1)

    def result(self, sheet: str, place: Place) -> Value:
        return self._value(self.numbers[sheet], *place)

    def failures(self) -> Iterator[Change]:
        for name, row, column in self.manifest.must_pass if self.is_whole else ():
            verdict = self.result(name, (row, column))
            if not str(verdict).startswith(PASS):
                yield Change(f"Result of {name}!{address(row, column)}", PASS, describe(verdict))
        wrong = set()
        for row, (formula, expected, allowed) in enumerate(self.calls):
            found, function = self._value(len(self.numbers), row, 0), formula.partition("(")[0]
            if isinstance(expected, float) and isinstance(found, float):
                agrees = abs(found - expected) <= allowed
            else:
                agrees = found == expected
            if not agrees and function not in wrong:
                wrong.add(function)
                yield Change(f"Result of {formula}", describe(expected), describe(found))

    def stale_cells(self) -> list[str]:
        """The formulas whose results in the file are not what they now give."""
        stale = []
        for index, sheet in enumerate(self.book.sheets[:-1] if self.is_whole else ()):
            for place, saved in self.stored[sheet.name].items():
                formula = sheet.cells[place].formula if place in sheet.cells else None
                if isinstance(saved, float) and formula:
                    now = self._value(index, *place)
                    dust = _STDEV_DUST if "STDEV(" in formula.text else TOLERANCE
                    is_dust = isinstance(now, float) and abs(now - saved) <= dust
                    if not is_dust and not same_value(saved, now or 0.0, 100 * TOLERANCE):
                        stale.append(f"{sheet.name}!{address(*place)}")
        return stale


def _calls(model: Model) -> Iterator[tuple[str, float | str, float]]:
    """A call of each numeric function, what Python gives for it, and the allowed difference."""
    cases = checking_cases(model)[: _BLACK_BOX_CASES if model.tables else _MOST_CASES]
    answers = model.assess(cases)
    floor = float(np.median(np.abs(answers.raw))) if len(cases) else 0.0
    for part, values in {VALUE: answers.value, RAW: answers.raw, **answers.others}.items():
        name = function_name(model, part)
        for case, value in zip(cases, values.tolist(), strict=True):
            typed = ",".join(map(_argument, as_case(model, case))).removesuffix(',""')
            if math.isfinite(value):
                yield f"{name}({typed})", value, TOLERANCE * max(abs(value), floor or 1.0)
            elif name == model.name:
                yield f"{name}({typed})", "#N/A", 0.0


def _argument(value: float | str | None) -> str:
    return repr(value).upper() if isinstance(value, float) else text_literal(value or "")
