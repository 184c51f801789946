"""Calculation sheets as an office lays them out, and slips to seed in them.

The numbers are made up. Each sheet lists its `filled` ranges of copied formulas, so that a slip
can be put at any cell of them, and its other `slips` as (kind, the right cell, the edits).
"""

import re
from dataclasses import dataclass, field

import openpyxl
from openpyxl.formula.translate import Translator
from openpyxl.utils import rows_from_range
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.workbook.defined_name import DefinedName


@dataclass
class Calc:
    """Cells are named without their sheet if they are on the first, Calc."""

    result: str
    ranges: dict
    cells: dict = field(default_factory=dict)
    filled: list = field(default_factory=list)
    slips: list = field(default_factory=list)
    names: dict = field(default_factory=dict)

    def rows(self, corner, *rows):
        sheet, mark, address = corner.rpartition("!")
        top, left = coordinate_to_tuple(address)
        for row, values in enumerate(rows, top):
            for column, value in enumerate(values, left):
                if value is not None:
                    letter = openpyxl.utils.get_column_letter(column)
                    self.cells[f"{sheet}{mark}{letter}{row}"] = value

    def fill(self, area, formula):
        cells = [cell for row in rows_from_range(area) for cell in row]
        self.cells |= {c: Translator(formula, cells[0]).translate_formula(c) for c in cells}
        self.filled.append(cells)

    def slip(self, kind, cell, old, new):
        assert old in self.cells[cell]
        self.slips.append((kind, cell, {cell: self.cells[cell].replace(old, new)}))

    def swap(self, cell, first, second):
        """Two keys of the table that `cell` searches change places."""
        edits = {first: self.cells[second], second: self.cells[first]}
        self.slips.append(("unsorted_lookup", cell, edits))

    def save(self, path, edits=()):
        book = openpyxl.Workbook()
        book.active.title = "Calc"
        for name, value in (self.cells | dict(edits)).items():
            title, _, address = name.rpartition("!")
            title = title or "Calc"
            (book[title] if title in book else book.create_sheet(title))[address] = value
        for name, text in self.names.items():
            book.defined_names.add(DefinedName(name, attr_text=text))
        book.save(path)
        return path

    def seeded(self):
        """Its own slips; then at every copied formula, a number and an edit; and an IFERROR."""
        yield from self.slips
        for cells in self.filled:
            for number, cell in enumerate(cells):
                yield "typed_over", cell, {cell: 12.5}
                yield "odd_formula", cell, {cell: _altered(self.cells[cell], number)}
        yield (
            "masked_error",
            self.result,
            {self.result: f"=IFERROR({self.cells[self.result][1:]},0)"},
        )


def _altered(formula, number):
    """In turn: a reference a row out, another operator, and a fudge factor."""
    edits = [
        re.sub(r"(?<=[A-Z$])\d+\b(?![(:])", lambda m: str(int(m[0]) - 1), formula, count=1),
        re.sub(
            r"[*/+-]", lambda m: {"*": "/", "/": "*", "+": "-", "-": "+"}[m[0]], formula, count=1
        ),
    ]
    edit = [*edits, formula][number % 3]
    return edit if edit != formula else f"{formula}*1.1"


def bearing():
    """Description, symbol, value and unit, one step under another, with a table of factors."""
    calc = Calc("C19", {"B": (1, 4), "phi": (25, 39)})
    calc.rows("A1", ["Strip footing: bearing capacity"], ["Job 2291", "Rev", 2])
    calc.rows(
        "A4",
        ["Footing width", "B", 2, "m"],
        ["Founding depth", "Df", 1.2, "m"],
        ["Unit weight", "gamma", 18.5, "kN/m3"],
        ["Friction angle", "phi", 32, "deg"],
        ["Cohesion", "c", 5, "kPa"],
        ["Consequence class", "class", "CC2"],
        [],
        ["Overburden", "q", "=C5*C6", "kPa"],
        ["Bearing factor", "Nq", "=EXP(PI()*TAN(RADIANS(C7)))*TAN(RADIANS(45+C7/2))^2"],
        ["Bearing factor", "Nc", "=(C12-1)/TAN(RADIANS(C7))"],
        ["Bearing factor", "Ng", "=2*(C12+1)*TAN(RADIANS(C7))"],
        ["Ultimate pressure", "qu", "=C8*C13+C11*C12+0.5*C6*C4*C14", "kPa"],
        ["Factor of safety", "F", "=VLOOKUP(C9,F5:G8,2,FALSE)"],
        ["Size factor", "k", "=VLOOKUP(C4,F12:G16,2)"],
        [],
        ["Allowable pressure", "qa", "=ROUNDDOWN(C15*C17/C16,0)", "kPa"],
    )
    calc.rows("F4", ["Class", "F"], ["Temporary", 2], ["CC1", 2.5], ["CC2", 3], ["CC3", 3.5])
    calc.rows("F11", ["B from", "k"], [0, 1], [2, 0.95], [3, 0.9], [4, 0.85], [6, 0.8])
    calc.slip("unsorted_lookup", "C16", ",FALSE", "")
    calc.slip("short_range", "C16", "G8", "G7")
    calc.slip("short_range", "C17", "G16", "G14")
    calc.swap("C17", "F13", "F14")
    return calc


def settlement():
    """A row for each layer, with a first row of its own, running sums and a total."""
    calc = Calc("B20", {"B3": (50, 200)})
    calc.rows("A3", ["Pressure (kPa)", 120], ["Width (m)", 3], ["Water table (m)", 1])
    calc.rows("A7", ["Layer", "H", "gamma", "Cc", "e0", "z mid", "p0", "dp", "s", "Sum"])
    calc.rows("B8", ["m", "kN/m3", "-", "-", "m", "kPa", "kPa", "mm", "mm"])
    calc.rows("A9", *([n + 1, 1 + n % 3 / 2, 17 + n % 2, 0.2 + n / 50, 0.9] for n in range(8)))
    calc.rows("F9", ["=B9/2"])
    calc.fill("F10:F16", "=F9+(B9+B10)/2")
    calc.fill("G9:G16", "=SUMPRODUCT(B$9:B9,C$9:C9)-B9*C9/2-9.81*MAX(0,F9-$B$5)")
    calc.fill("H9:H16", "=$B$3*$B$4^2/($B$4+F9)^2")
    calc.fill("I9:I16", "=1000*B9*D9/(1+E9)*LOG10((G9+H9)/G9)")
    calc.fill("J9:J16", "=SUM(I$9:I9)")
    calc.rows("A17", ["Total", "=SUM(B9:B16)", "=AVERAGE(C9:C16)", *[None] * 5, "=SUM(I9:I16)"])
    calc.rows("A19", ["Rigidity factor", 0.8], ["Settlement (mm)", "=ROUND(I17*B19,0)"])
    for old, new in (("I16", "I15"), ("I16", "I13"), ("I9", "I10")):
        calc.slip("short_range", "I17", old, new)
    calc.slip("short_range", "B17", "B16", "B15")
    return calc


def wall():
    """Load cases side by side, with formulas copied across."""
    calc = Calc("B17", {"B5": (2, 6)})
    calc.rows("A3", ["Gravity wall", "Case 1", "Case 2", "Case 3", "Case 4", "Case 5"])
    calc.rows(
        "A4",
        ["phi", 30, 30, 32, 34, 28],
        ["Height", 4, 4, 4.5, 5, 3],
        ["Surcharge", 10, 20, 10, 5, 0],
        ["Base", 2.4, 2.4, 2.6, 3, 2],
    )
    labels = ("Ka", "Soil thrust", "Surcharge thrust", "Weight", "Resistance", "Sliding")
    calc.rows("A8", *([label] for label in labels))
    calc.fill("B8:F8", "=(1-SIN(RADIANS(B4)))/(1+SIN(RADIANS(B4)))")
    calc.fill("B9:F9", "=0.5*B8*gamma*B5^2")
    calc.fill("B10:F10", "=B8*B6*B5")
    calc.fill("B11:F11", "=24*B5*B7")
    calc.fill("B12:F12", "=B11*TAN(RADIANS(2*B4/3))")
    calc.fill("B13:F13", "=B12/SUM(B9:B10)")
    calc.rows("A16", ["Unit weight", 19], ["Lowest factor", "=MIN(B13:F13)"])
    calc.names["gamma"] = "Calc!$B$16"
    calc.slip("short_range", "B17", "F13", "E13")
    calc.slip("short_range", "B17", "B13", "C13")
    return calc


def pile():
    """Layers whose formulas look up another sheet, with spare rows and an interpolation."""
    calc = Calc("C20", {"C2": (0.4, 1.2), "C3": (28, 39)})
    calc.rows("B2", ["Diameter", 0.6], ["Base friction angle", 34], ["Base stress", 150])
    calc.rows("A6", ["Soil", "Thickness", "su", "alpha", "Factor", "Shaft"])
    soils = ("Clay", "Silt", "Clay", "Till", "Clay", "Till")
    calc.rows("A7", *([soil, 2 + n % 2, 30 + 22 * n] for n, soil in enumerate(soils)))
    calc.fill("D7:D14", '=IF(C7="","",VLOOKUP(C7,Tables!$A$2:$B$7,2,TRUE))')
    calc.fill("E7:E14", '=IF(A7="","",INDEX(Tables!$E$2:$E$5,MATCH(A7,Tables!$D$2:$D$5,0)))')
    calc.fill("F7:F14", '=IFERROR(PI()*$C$2*B7*C7*D7*E7,"")')
    nq = "=FORECAST(C3,OFFSET(Tables!H2,C17-1,0,2),OFFSET(Tables!G2,C17-1,0,2))"
    calc.rows(
        "B16",
        ["Shaft (kN)", "=SUM(F7:F14)"],
        ["Row", "=MATCH(C3,Tables!G2:G7,1)"],
        ["Nq", nq],
        ["Base (kN)", "=C18*C4*PI()*C2^2/4"],
        ["Capacity (kN)", "=FLOOR(C16/2+C19/3,5)"],
    )
    calc.rows("Tables!A1", ["su", "alpha"], *([25 * n, 1 - n / 10] for n in range(6)))
    calc.rows("Tables!D1", ["Soil", "k"], ["Silt", 0.8], ["Clay", 1], ["Till", 1.1], ["Fill", 0])
    calc.rows("Tables!G1", ["phi", "Nq"], *([26 + 3 * n, 12 + 9 * n * n] for n in range(6)))
    calc.swap("D7", "Tables!A4", "Tables!A5")
    calc.swap("C17", "Tables!G6", "Tables!G7")
    calc.slip("short_range", "C16", "F14", "F11")
    calc.slip("short_range", "C17", "G7", "G6")
    calc.slip("short_range", "D9", "$B$7", "$B$6")
    calc.slip("unsorted_lookup", "E8", ",0)", ")")
    calc.slip("masked_error", "F9", '""', "0")
    return calc


def loads():
    """A take-down with subtotals, a factor typed under a list, and a two-way table."""
    calc = Calc("D21", {"B4": (3, 8)})
    calc.rows("A3", ["Item", "kPa", "Area", "kN"])
    calc.rows("A4", *([f"Dead {n}", 2.5 + n, 36] for n in range(5)), ["Dead load"])
    calc.rows("A10", *([f"Imposed {n}", 1.5 + n, 30] for n in range(4)), ["Imposed load"])
    calc.fill("D4:D8", "=B4*C4")
    calc.fill("D10:D13", "=B10*C10")
    calc.cells |= {"D9": "=SUM(D4:D8)", "D14": "=SUM(D10:D13)"}
    calc.rows("C16", ["Wall", 40], ["Stair", 22], ["Plant", 15], ["Load factor", 1.35])
    calc.rows(
        "G3",
        ["Storeys", 10, 20, 40, 80],
        *([n, *(1 - n * k / 99 for k in range(4))] for n in (1, 2, 3, 5)),
    )
    reduction = "=INDEX(H4:K7,MATCH(3,G4:G7,1),MATCH(C10,H3:K3,1))"
    calc.rows("C20", ["Reduction", reduction], ["Design", "=D19*(D9+SUM(D16:D18))+1.5*D14*D20"])
    calc.slip("short_range", "D9", "D8", "D7")
    calc.slip("short_range", "D14", "D10", "D11")
    calc.slip("short_range", "D21", "D18", "D17")
    calc.slip("short_range", "D20", "H3:K3", "H3:J3")
    calc.swap("D20", "I3", "J3")
    return calc


def slices():
    """Bishop's slices: a first row of its own, differences, and sums beside the table."""
    calc = Calc("M6", {"M2": (0, 20)})
    calc.rows("A1", ["x", "Top", "Base", "b", "h", "alpha", "W", "Driving", "Resisting"])
    calc.rows("A2", *([2 * n, 10 - n * n / 30, 9 - n + n * n / 16] for n in range(11)))
    calc.rows("D2", [0, 0, 0, 0])
    calc.fill("D3:D12", "=A3-A2")
    calc.fill("E3:E12", "=AVERAGE(B2:B3)-AVERAGE(C2:C3)")
    calc.fill("F3:F12", "=ATAN((C2-C3)/D3)")
    calc.fill("G3:G12", "=$M$4*D3*E3")
    calc.fill("H3:H12", "=G3*SIN(F3)")
    calc.fill("I3:I12", "=$M$2*D3/COS(F3)+G3*COS(F3)*TAN(RADIANS($M$3))")
    calc.rows("L2", ["c", 8], ["phi", 27], ["gamma", 19], [], ["F", "=SUM(I3:I12)/SUM(H3:H12)"])
    calc.slip("short_range", "M6", "I12", "I11")
    calc.slip("short_range", "M6", "H3", "H4")
    return calc


def blow_counts():
    """A log whose rule changes at the water table, with lookups along a row and statistics."""
    calc = Calc("C24", {"C2": (45, 90)})
    calc.rows("B2", ["Energy", 72], ["Water", 4])
    calc.rows("F2", ["Rod from", 0, 3, 4, 6, 10], ["CR", 0.75, 0.8, 0.85, 0.95, 1])
    calc.rows("A7", ["Depth", "N", "Stress", "CN", "CR", "N160", "Density"])
    calc.rows("A8", *([n + 1, 5 + (7 * n) % 19] for n in range(12)))
    calc.fill("C8:C11", "=18*A8")
    calc.fill("C12:C19", "=18*$C$3+10*(A12-$C$3)")
    calc.fill("D8:D19", "=MIN(1.7,SQRT(100/C8))")
    calc.fill("E8:E19", "=HLOOKUP(A8,$G$2:$K$3,2)")
    calc.fill("F8:F19", "=ROUND(B8*D8*E8*$C$2/60,0)")
    calc.fill("G8:G19", '=IF(F8<10,"loose",IF(F8<30,"medium","dense"))')
    calc.rows(
        "E20", ["Mean", "=AVERAGE(F8:F19)"], ["Least", "=MIN(F8:F19)"], ["Most", "=MAX(F8:F19)"]
    )
    calc.rows("B23", ["Upper 4 m", "=AVERAGE(F8:F11)"], ["Design N", "=(F20+F21)/2"])
    calc.swap("E8", "H2", "I2")
    calc.slip("short_range", "F20", "F19", "F18")
    calc.slip("short_range", "F21", "F19", "F16")
    calc.slip("short_range", "E10", "$K$3", "$J$3")
    return calc


def design_chart():
    """A block of formulas against two scales, with totals both ways, and three cases."""
    calc = Calc("C17", {"B1": (20, 90)})
    calc.rows("A1", ["su", 60], [], ["L by D", 0.45, 0.6, 0.75, 0.9, "Mean"])
    calc.rows("A4", *([length] for length in range(8, 20, 2)))
    calc.fill("B4:E9", "=PI()*B$3*$A4*0.5*$B$1+9*$B$1*PI()*B$3^2/4")
    calc.fill("F4:F9", "=AVERAGE(B4:E4)")
    calc.rows("A10", ["Most"])
    calc.fill("B10:F10", "=MAX(B4:B9)")
    calc.rows("A13", ["Case", "DA1-1", "DA1-2", "SLS"], ["G", 1.35, 1, 1], ["Q", 1.5, 1.3, 1])
    calc.rows("A16", ["Load"], ["Use"])
    calc.fill("B16:D16", "=B14*400+B15*150")
    calc.fill("B17:D17", "=B16/INDEX($B$4:$E$9,MATCH(14,$A$4:$A$9,0),MATCH(0.6,$B$3:$E$3))")
    calc.slip("short_range", "F6", "E6", "D6")
    calc.slip("short_range", "C10", "C9", "C8")
    calc.swap("B17", "C3", "D3")
    return calc


def pavement():
    """Like steps down one column, a curve on another sheet, and labels above their values."""
    calc = Calc("B14", {"A2": (2, 14)})
    calc.rows("A1", ["CBR", "Traffic", "Growth", "Years"], [5, 1200, 0.02, 20])
    calc.rows("A3", ["=17.6*A2^0.64", "=B2*365", "=(1+C2)^D2", "=(C3-1)/C2"])
    steps = ("=B3*D3", 0.9, "=B5*B6", 2.7, "=B7*B8", "=B9/1000000", "=MATCH(A2,Curve!A2:A8)")
    calc.rows("A5", *([f"Step {n}", value] for n, value in enumerate(steps)))
    between = "=FORECAST(A2,INDEX(Curve!B2:B8,B11):INDEX(Curve!B2:B8,B11+1),"
    between += "INDEX(Curve!A2:A8,B11):INDEX(Curve!A2:A8,B11+1))"
    calc.rows("A12", ["Capping", between], ["Bound", "=LOOKUP(B10,Curve!D2:D6,Curve!E2:E6)"])
    calc.rows("A14", ["Total", "=CEILING(SUM(B12:B13),10)"])
    calc.rows("Curve!A1", ["CBR", "mm"], *([c, 900 / c + 90] for c in (2, 3, 4, 5, 8, 10, 15)))
    calc.rows("Curve!D1", ["msa", "mm"], *([m, 200 + 2 * m] for m in (0, 5, 10, 30, 80)))
    calc.swap("B11", "Curve!A3", "Curve!A4")
    calc.swap("B13", "Curve!D5", "Curve!D6")
    calc.slip("short_range", "B13", "D6,Curve!E2:E6", "D5,Curve!E2:E5")
    calc.slip("short_range", "B11", "A8", "A6")
    return calc


def pad():
    """One unbroken list of inputs, of which a few are averaged or added."""
    calc = Calc("B12", {"B7": (1, 3)})
    values = {"su 1": 62, "su 2": 71, "su 3": 55, "Dead": 400, "Imposed": 250, "Width": 2}
    calc.rows("A2", *values.items(), ["Mean su", "=AVERAGE(B2:B4)"], ["Service", "=SUM(B5:B6)"])
    calc.rows("A10", ["Ultimate", "=1.35*B5+1.5*B6"], ["Resistance", "=6.17*B8*B7^2/1.4"])
    calc.rows("A12", ["Use", "=MAX(B10/B11,B9/B7^2/250)"])
    calc.slip("short_range", "B8", "B4", "B3")
    return calc


SHEETS = [pad, bearing, settlement, wall, pile, loads, slices, blow_counts, design_chart, pavement]
