"""Columns of good and bad cases, and what Python gives for them, as a spreadsheet would show it."""

import numpy as np
from openpyxl.utils import get_column_letter

from plainfit.assessment.explanation.cases import as_case, checking_cases


def mixed_rows(model, count):
    """Cases near the model's own, and among them blanks, text and numbers out of range."""
    rng, known = np.random.default_rng(0), checking_cases(model)
    rows = []
    for case in known[rng.integers(len(known), size=count)]:
        row = [
            cell
            if cell is None or isinstance(cell, str)
            else round(cell * rng.uniform(0.9, 1.1), 5)
            for cell in as_case(model, case)
        ]
        if rng.random() < 0.3:
            row[rng.integers(len(row))] = [None, "n/a", -5.0, 2500.0][rng.integers(4)]
        rows.append(row)
    return rows


def expected_columns(model, rows):
    """By the name of each function."""
    answers = model.assess(rows)
    numbers = {"": answers.value, "_RAW": answers.raw}
    numbers |= {f"_{name.upper()}": values for name, values in answers.others.items()}
    shown = {
        model.name + suffix: [x if np.isfinite(x) else "#N/A" for x in values.tolist()]
        for suffix, values in numbers.items()
    }
    return shown | {f"{model.name}_STATUS": answers.status}


def assert_spills(spill, model, rows, tolerance=1e-9):
    """Each of the model's functions, given whole columns, equals Python in every row."""
    letters = map(get_column_letter, range(1, len(model.inputs) + 1))
    columns = ",".join(f"{letter}1:{letter}{len(rows)}" for letter in letters)
    expected = expected_columns(model, rows)
    found = spill(rows, [f"={name}({columns})" for name in expected], len(rows))
    for (name, wanted), column in zip(expected.items(), found, strict=True):
        if name.endswith("_RAW"):  # it keeps the spreadsheet's own error, such as #NUM!
            column = ["#N/A" if str(cell).startswith("#") else cell for cell in column]
        wrong = [
            (name, row, want, cell)
            for row, want, cell in zip(rows, wanted, column, strict=True)
            if not _agree(want, cell, tolerance)
        ]
        assert not wrong, (len(wrong), wrong[:3])


def _agree(want, cell, tolerance):
    if isinstance(want, str) or not isinstance(cell, int | float):
        return want == cell
    return abs(want - cell) <= tolerance * max(1.0, abs(want))
