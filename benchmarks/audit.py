"""CPU time of the parser, the interval bounds, the audit and verify: python benchmarks/audit.py"""

from suite import cpu_seconds, suite_tables  # isort: skip

import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from mpmath import iv
from sympy.parsing.sympy_parser import convert_xor, parse_expr, standard_transformations

import plainfit
from plainfit.expression import parse
from plainfit.expression.bounds import Bounds, bounds_of
from plainfit.notation.equations import typed_model
from plainfit.sheets.engine.manifest import manifest_text
from plainfit.sheets.engine.saving import save
from plainfit.sheets.pages.model_book import model_book

ROWS = 10_000


def line(task, seconds, remark=""):
    print(f"| {task} | {seconds:.2g} | {remark} |", flush=True)


def parsing():
    text = " + ".join(f"{n}.37*exp(-x/{n + 1}.5)*(y - {n})^2" for n in range(200))
    rules = (*standard_transformations, convert_xor)
    ours = cpu_seconds(lambda: typed_model(text, ["x", "y"]), 3)
    peer = cpu_seconds(lambda: parse_expr(text, transformations=rules, evaluate=False), 3)
    line(
        "Read 200 terms into a model",
        ours,
        f"sympy's parse_expr takes {peer / ours:.1f} times as long",
    )

    def refuse(text):
        with suppress(plainfit.PlainfitError):
            typed_model(text, ["x"])
            raise SystemExit(f"{text[:20]}... was not refused.")

    hostile = ["x+" * 5_000_000, "(" * 30_000, "x/" * 15_000, "sinh(" * 30 + "x" + ")" * 30]
    hostile.append("(" + "x+" * 15_000 + "x)" + "/2" * 200)
    slowest = max(cpu_seconds(partial(refuse, s + text)) for text in hostile for s in ("", "="))
    line("Refuse huge or deep text, slowest of 10", slowest)


def bounding():
    lows = np.random.default_rng(0).uniform(1, 5, 4096)
    node = parse("exp(-x/3)*sqrt(x + 1)/(x^2 - 2*x + 3) + ln(x)*sin(x)")

    def with_mpmath():
        for low in lows.tolist():
            x = iv.mpf([low, low + 0.1])
            iv.exp(-x / 3) * iv.sqrt(x + 1) / (x**2 - 2 * x + 3) + iv.log(x) * iv.sin(x)

    ours = cpu_seconds(lambda: bounds_of(node, {"x": Bounds(lows, lows + 0.1)}), 5)
    ratio = cpu_seconds(with_mpmath) / ours
    line(
        "Bound 4,096 boxes",
        ours,
        f"mpmath.iv, which rounds outwards, takes {ratio:.0f} times as long",
    )


def auditing():
    for name in ("PILE_LATERAL_MARS", "CAPACITY_ENERGY_MARS", "PILE_LATERAL_HANSEN"):
        line(f"Audit `{name}`", cpu_seconds(partial(plainfit.audit, name), 2))
    ranges = {f"x{n}": (1, 2) for n in range(50)}
    text = " + ".join(f"{n + 1}.37/(x{n} + x{(n + 1) % 50}^2)" for n in range(50))
    line("Audit 50 inputs", cpu_seconds(lambda: plainfit.audit(equation=text, ranges=ranges)))
    X, y = suite_tables()["concrete_strength"]
    table = {f"c{n}": column for n, column in enumerate(X.T)} | {"strength": y}
    for kind in ("mars", "svr", "forest"):
        model = plainfit.fit(table, target="strength", model=kind)
        rows = sum(len(constants.values) for constants in model.tables.values())
        remark = f"{rows:,} rows of constants" if rows else ""
        line(
            f"Audit `{kind}` fitted to concrete strength",
            cpu_seconds(partial(plainfit.audit, model)),
            remark,
        )


def verifying(folder):
    for rows in (200, ROWS):
        book, path = model_book([plainfit.load("PILE_LATERAL_MARS")], rows=rows), folder / "a.xlsx"
        saving = cpu_seconds(partial(save, book, path))
        recording = cpu_seconds(partial(manifest_text, book, ""), 2)
        line(f"Record {rows:,} rows while saving", recording, f"{recording / saving:.0%} of saving")
        cells = plainfit.verify(path).cells
        line(
            f"Verify {rows:,} rows", cpu_seconds(partial(plainfit.verify, path)), f"{cells:,} cells"
        )


if __name__ == "__main__":
    print("| task | CPU seconds | |\n|---|---|---|")
    parsing()
    bounding()
    auditing()
    with tempfile.TemporaryDirectory() as scratch:
        verifying(Path(scratch))
