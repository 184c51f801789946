"""The model read from a sheet against the results of two spreadsheet programs."""

import math
import re
from contextlib import suppress
from random import Random

import numpy as np
import openpyxl
import pytest
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

import plainfit
from engines import IronCalc, libreoffice
from office_sheets import Calc
from plainfit.errors import PlainfitError
from plainfit.model.file import from_json, to_json
from plainfit.notation.excel.functions import FUNCTIONS
from plainfit.notation.grid import Formula, Grid, Place
from plainfit.notation.workbook import cell_model

SOILS = ("Sand", "clay", "Silt", "peat")
KEYS = [-2, 0, 0.3, 1.5, 2.675, 4, 10]
ROUNDINGS = [
    *(f"{f}(x,{d})" for f in ("ROUND", "ROUNDUP", "ROUNDDOWN", "TRUNC") for d in (-1, 0, 1, 2)),
    *("ROUND(x*100,0)", "ROUNDUP(x+0.2,1)", "ROUNDDOWN(x*3,y)", "INT(x)", "INT(x*10)", "EVEN(x)"),
    *("CEILING(x,0.25)", "FLOOR(x,0.5)", "CEILING(ABS(x),0.1)", "MROUND(x,0.5)", "MOD(x,0.5)"),
    *("_xlfn.CEILING.MATH(x,2)", "_xlfn.FLOOR.MATH(x)", "QUOTIENT(x,2)", "MOD(y,-2)"),
    "ODD(x)",
]
MATCH = "MATCH(x,T!A2:A8,1)"
CHOICES = [
    *(
        'SUMIF(T!A2:A8,">"&x,T!B2:B8)',
        "SUMIF(T!E2:E4,soil,T!F2:F4)",
        'COUNTIF(@words:@number,"<=1")',
    ),
    *('SUMIFS(T!B2:B8,T!A2:A8,">="&x,T!C2:C8,"<>"&y)', 'COUNTIF(@words:@number,"deep")'),
    *("_xlfn.IFNA(VLOOKUP(1/y,T!A4:C8,2),-1)", "IF(ISNA(@row),-1,x)", 'IF(LEFT(soil,1)="s",1,2)'),
    *("SUM(@spare:@spare)+COUNT(@spare)", "IF(ISNUMBER(@spare),1,2)"),
    *("IFERROR(LN(x),y)", "IFERROR(1/y,1/x)", 'IF(IFERROR(SQRT(x),"")="",7,8)'),
    *("IF(ISERROR(1/y),3,4)", "IF(ISNUMBER(@words),@words,5)", "SUM(@words:@number)"),
    *("MAX(@words:@number)", "MIN(@words:@words)", "AVERAGE(@words:@number)"),
    *("COUNT(@words:@number)", "@words+1", 'IF(@words="deep",1,2)', "IF(@truth=TRUE,1,2)"),
    *("CHOOSE(y,10,x,30)", "CHOOSE(x,1,2,3)", "VLOOKUP(x,T!A2:C8,2)", "VLOOKUP(x,T!A2:C8,y,TRUE)"),
    *("VLOOKUP(x,T!A2:C8,3,FALSE)", "VLOOKUP(x,T!A:C,2)", "IFERROR(VLOOKUP(x,T!A2:C8,2,0),-1)"),
    *("HLOOKUP(y,T!H1:K3,2)", "HLOOKUP(y,T!H1:K3,3,FALSE)", "LOOKUP(x,T!A2:A8,T!C2:C8)"),
    *("LOOKUP(x,{0,1.5,4},{7,8,9})", f"INDEX(T!B2:B8,{MATCH})", "MATCH(x,T!D2:D8,-1)"),
    *("INDEX(T!H2:K3,1+(x>1),MATCH(y,T!H1:K1,0))", "INDEX(T!B2:B8,@row+1)", "INDEX(T!B2:B8,y+3)"),
    *("VLOOKUP(x,T!M1:N60,2)", "VLOOKUP(x,T!M1:N60,2,FALSE)", "SUM(INDEX(T!A2:C8,@row,0))"),
    "INDEX(T!B2:B8,@row)+(x-INDEX(T!A2:A8,@row))*(INDEX(T!B2:B8,@row+1)-INDEX(T!B2:B8,@row))"
    "/(INDEX(T!A2:A8,@row+1)-INDEX(T!A2:A8,@row))",
    f"FORECAST(x,OFFSET(T!B2,{MATCH}-1,0,2),OFFSET(T!A2,{MATCH}-1,0,2))",
    "FORECAST(x,OFFSET(T!B1,@row,0,2,1),OFFSET(T!A1,@row,0,2,1))",
    "FORECAST(x,INDEX(T!B2:B8,@row):INDEX(T!B2:B8,@row+1),"
    "INDEX(T!A2:A8,@row):INDEX(T!A2:A8,@row+1))",
    *("SLOPE(T!B2:B8,T!A2:A8)*x+INTERCEPT(T!B2:B8,T!A2:A8)", "MEDIAN(y,x,2)"),
    *("IF(T!A4+T!A4+T!A4>=0.9,x,-x)", "SUBTOTAL(109,T!B2:B8,@number:@number)+SUBTOTAL(5,T!C2:C8)"),
    f"INDEX(T!B2:B8,MAX(2,MIN({MATCH},6))+1)",
    *("FORECAST(x,T!B2:B8,T!A2:A8)", "SUMPRODUCT(--(T!A2:A8<=x),T!B2:B8)"),
    *('IF(soil="CLAY",x,y)', 'IF(OR(soil="sand",soil="silt"),1,2)', "VLOOKUP(soil,T!E2:F4,2,0)"),
    *('_xlfn.SWITCH(soil,"Sand",1,"peat",x,3)', "INDEX(T!F2:F4,MATCH(soil,T!E2:E4,0))"),
    *('VLOOKUP(IF(x>1,"Clay","Sand"),T!E2:F4,2,FALSE)', 'IF(UPPER(soil)&"s"="SANDS",1,0)'),
    *("SUMPRODUCT((T!E2:E4=soil)*T!F2:F4)", 'IF(T!Z1="",x,T!Z1)+T!Z2'),
    *("VLOOKUP(x,Factors[],2)", "INDEX(Factors[Nq],MATCH(x,Factors[Angle],1))"),
    "VLOOKUP(x,Factors[[Angle]:[Nc]],3)+SUM(Factors[Nq])",
]
# LibreOffice 7 has neither XLOOKUP nor LAMBDA.
MODERN = [
    *(f"_xlfn.XLOOKUP(x,T!{c}2:{c}8,T!B2:B8,,{mode})" for c in "ACD" for mode in (-1, 0, 1)),
    *("_xlfn.XLOOKUP(soil,T!E2:E4,T!F2:F4,y)", "_xlfn.XLOOKUP(y,T!H1:K1,T!H3:K3,0,-1,-1)"),
    *("_xlfn.XMATCH(x,T!A2:A8,-1)", "_xlfn.XMATCH(soil,T!E2:E4)"),
    *("Hinge(x,1.5)+Hinge(y,x)", "Twice(Hinge(x,y))"),
]
# Each formula is checked in at least one program. LibreOffice lets MROUND mix signs, which Excel
# does not, and rounds 100.49999999999999 down. IronCalc lacks these three kinds of reference.
NOT_AS_LIBREOFFICE = ("MROUND(x,0.5)", "ROUND(x*100,0)")
NOT_AS_IRONCALC = r"A:C|\):INDEX|\[\]"
HELPERS = {
    "@words": '=IF(x>2,"deep",x)',
    "@number": "=y",
    "@row": f"={MATCH}",
    "@truth": "=x>1",
    "@spare": '=IFERROR(LN(x),"")',
}


def cases(count):
    """Keys and their neighbours, halves at each decimal place, and ordinary numbers."""
    random = Random(0)
    edges = [key + side for key in KEYS for side in (0, -1e-9, 1e-9)]
    halves = [0.5, -0.5, 2.5, -2.5, 1.005, 0.285, -1.45, 0.1, 15, -25, 0.125, 1.75, 8.345, 0.7]
    others = [round(random.uniform(-3, 12), random.randint(1, 6)) for _ in range(count)]
    return [(x, random.randint(-1, 4), random.choice(SOILS)) for x in (*edges, *halves, *others)]


def workbook(path, formulas, rows):
    """A column for each formula, and a row for each case. Returns the cells of the first row."""
    book = openpyxl.Workbook()
    sheet, table = book.active, book.create_sheet("T")
    sheet.title = "S"
    table.append(["Angle", "Nq", "Nc", "Falling", "Soil", "k", None, 0, 1, 3, 4])
    for row, key in enumerate(KEYS):
        table.append([key, 1.7 * row * row + 1, (5 * row) % 7 + 0.5, KEYS[-1 - row]])
    for row, (soil, factor) in enumerate((("Clay", 0.6), ("SAND", 1.1), ("Silt", 0.8)), 2):
        table[f"E{row}"], table[f"F{row}"] = soil, factor
    for column, letter in enumerate("HIJK"):
        table[f"{letter}2"], table[f"{letter}3"] = 20 + column, f"={letter}2*{letter}1"
    for row in range(1, 61):
        table[f"M{row}"], table[f"N{row}"] = row / 4 - 3, row * row
    table.add_table(Table(displayName="Factors", ref="A1:C8"))
    for name, text in {
        "Hinge": "_xlfn.LAMBDA(_xlpm.v,_xlpm.knot,MAX(0,_xlpm.v-_xlpm.knot))",
        "Twice": "_xlfn.LAMBDA(_xlpm.v,_xlpm.v*T!$F$3+Hinge(_xlpm.v,1))",
    }.items():
        book.defined_names.add(DefinedName(name, attr_text=text))
    for row, case in enumerate(rows, 1):
        cells = dict(
            zip(["x", "y", "soil", *HELPERS], (f"{c}{row}" for c in "ABCDEFGH"), strict=True)
        )
        texts = [*HELPERS.values(), *(f"={formula}" for formula in formulas)]
        pattern = r"@\w+|\b(x|y|soil)\b"
        sheet.append([*case, *(re.sub(pattern, lambda m, c=cells: c[m[0]], t) for t in texts)])
    book.save(path)
    return [cell.column_letter for cell in sheet[1][3 + len(HELPERS) :]]


def disagreements(path, formulas, columns, rows, value):
    grid, found = Grid(path), []
    for formula, column in zip(formulas, columns, strict=True):
        named = {"A1": r"\bx\b|@(w|r|t|s)", "B1": r"\by\b|@number", "C1": "soil"}
        used = [n for n, pattern in enumerate(named.values()) if re.search(pattern, formula)]
        inputs = {list(named)[n]: SOILS if n == 2 else () for n in used}
        (model,) = from_json(to_json([cell_model(grid, f"S!{column}1", inputs).model]))
        ours = model.raw(np.array([[case[n] for n in used] for case in rows], dtype=object))
        for row, (case, result) in enumerate(zip(rows, ours, strict=True), 1):
            theirs = value(f"{column}{row}")
            theirs = math.nan if isinstance(theirs, str) else theirs
            if not np.isclose(result, theirs, rtol=1e-11, atol=1e-11, equal_nan=True):
                found.append((formula, case, float(result), theirs))
    return found


def test_the_model_equals_libreoffice(tmp_path):
    formulas = [f for f in (*ROUNDINGS, *CHOICES) if f not in NOT_AS_LIBREOFFICE]
    rows, path = cases(60), tmp_path / "a.xlsx"
    columns = workbook(path, formulas, rows)
    (book,) = libreoffice(path)
    assert disagreements(path, formulas, columns, rows, lambda cell: book["S"][cell].value) == []


def test_the_model_equals_ironcalc(tmp_path):
    formulas = [f for f in (*ROUNDINGS, *CHOICES, *MODERN) if not re.search(NOT_AS_IRONCALC, f)]
    rows, path = cases(60), tmp_path / "a.xlsx"
    columns, engine = workbook(path, formulas, rows), IronCalc(path)
    assert disagreements(path, formulas, columns, rows, lambda cell: engine.get("S", cell)) == []


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ('x+INDIRECT("A1")', "In S!I1: INDIRECT is not"),
        ("x+[1]Other!A1", "In S!I1: .*another workbook"),
        ("SUM(OFFSET(T!A1,x,0))", "In S!I1: OFFSET"),
        ("x+SUM(Factors[Absent])", "In S!I1: .*no column absent"),
        ('IF(x="sand",1,2)', "list the words"),
        ("Hinge(x)", "cannot take 1"),
    ],
)
def test_what_cannot_be_read_is_named_with_its_cell(tmp_path, formula, words):
    workbook(tmp_path / "a.xlsx", [formula], cases(0)[:1])
    with pytest.raises(PlainfitError, match=words):
        cell_model(Grid(tmp_path / "a.xlsx"), "S!I1", {"A1": ()})


def test_random_formulas_are_read_or_refused_plainly(tmp_path):
    workbook(tmp_path / "a.xlsx", ["x"], cases(0)[:1])
    random, grid, read = Random(0), Grid(tmp_path / "a.xlsx"), 0
    atoms = ["A1", "B1", "C1", "D1", "F1", "G1", "H1", "Z9", "", "0", "2", "-1", "1E300", '"a"']
    atoms += ["T!A2:A8", "T!A2:C8", "T!E2:F4", "T!Y1:Y3", "TRUE", "#N/A", "{1,2}", '">"&A1']
    names = [*FUNCTIONS, "offset", "round", "Hinge", "let", "exp", ""]

    def formula(depth):
        if not depth or random.random() < 0.3:
            return random.choice(atoms)
        args = (formula(depth - 1) for _ in range(random.randint(1, 3)))
        return f"{random.choice(names)}({random.choice(',,,,,+=&:').join(args)})"

    for _ in range(1200):
        grid.cells[Place("S", 1, 9)] = Formula(text := f"=A1+B1+(C1=1)+{formula(2)}")
        with suppress(PlainfitError):
            model = cell_model(grid, "S!I1", {"A1": (), "B1": (), "C1": SOILS}).model
            assert model.raw([[1.0, 2.0, 0.0]]).shape == (1,), text
            read += 1
    assert read > 240


@pytest.mark.parametrize("entry", ["PILE_LATERAL_MARS", "PILE_LATERAL_BROMS", "SPT_CRR"])
def test_plainfits_own_functions_are_read_in_a_users_sheet(tmp_path, entry):
    model, path = plainfit.load(entry), tmp_path / "a.xlsx"
    plainfit.export(model, path, rows=1)
    book, case = openpyxl.load_workbook(path), model.examples[0].inputs
    cells = [f"{column}1" for column in "BCDEFGHI"[: len(case)]]
    book.create_sheet("Mine").append([f"=2*{entry}({','.join(cells)})", *case])
    book.save(path)
    read = cell_model(Grid(path), "Mine!A1", dict.fromkeys(cells, ())).model
    assert read.raw([case])[0] == pytest.approx(2 * model.predict([case])[0])


@pytest.mark.parametrize(
    ("name", "address"),
    [("D", "C1"), ("d", "C2"), ("SU", "C3"), ("undrained strength", "C3"), ("Load", "E2")],
)
def test_an_input_is_found_by_its_label(tmp_path, name, address):
    calc = Calc("C4", {})
    calc.rows(
        "A1", ["Diameter D", "m", 1], ["Depth, d (m)", None, 2], ["Undrained strength", "Su", 3]
    )
    calc.rows("E1", ["Load"], [4], ["=E2*2"])
    calc.cells["C4"] = "=C1+C2+C3+E3"
    found = cell_model(Grid(calc.save(tmp_path / "a.xlsx")), "C4", {name: ()})
    assert found.places[found.model.inputs[0].symbol].address == address
