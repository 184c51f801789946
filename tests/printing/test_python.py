import ast
import subprocess
import sys
from dataclasses import replace

import pytest

from plainfit.errors import ExportError
from plainfit.expression import Symbol, add, parse
from plainfit.model import Input, Model, Output, Step
from plainfit.printing.python import python_source
from source_models import AWKWARD_MODEL, RANDOM_ROWS, assert_same, awkward_rows, random_models

LINE = Model(
    name="LINE",
    inputs=(Input(symbol="x", range=(0, 10)),),
    steps=(Step("y", parse("1 - 2*max(0, x - 3)/x"), "settlement", "mm"),),
    output=Output(symbol="y"),
)


def run(models):
    namespace = {}
    exec(python_source(models), namespace)
    return namespace


def check(namespace, model, rows):
    assert_same(model, rows, lambda suffix: [namespace[model.name + suffix](*r) for r in rows])


def test_a_step_is_one_line_with_its_meaning():
    assert "    y = 1 - _div(2 * _max(0, x - 3), x)  # settlement (mm)\n" in python_source([LINE])


def test_the_module_runs_with_the_standard_library_alone(tmp_path):
    (tmp_path / "line.py").write_text(python_source([LINE]), encoding="utf-8")
    script = "import line; print(line.LINE(4), line.LINE(11), line.LINE_STATUS(11))"
    done = subprocess.run(
        [sys.executable, "-S", "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout == "0.5 nan Refused: x must be 0 to 10.\n"  # 1 - 2*1/4, by hand


def test_every_check_and_awkward_name_matches_the_model():
    check(run([AWKWARD_MODEL]), AWKWARD_MODEL, awkward_rows())


def test_random_trees_match_the_model():
    models = random_models(300)
    namespace = run(models)
    for model in models:
        check(namespace, model, RANDOM_ROWS)


def test_users_text_never_becomes_code():
    tree = ast.parse(python_source([AWKWARD_MODEL]))
    imported = [n.names[0].name for n in ast.walk(tree) if isinstance(n, ast.Import)]
    assert imported == ["decimal", "math", "numbers", "operator"]
    assert "import os # \\input{x}" in run([AWKWARD_MODEL])["AWKWARD"].__doc__


@pytest.mark.parametrize("terms", [50, 5000])
def test_long_sums_compile(terms):
    model = replace(LINE, steps=(Step("y", add(*[Symbol("x"), -2 * Symbol("x")] * terms)),))
    assert run([model])["LINE"](1) == -terms


def test_a_model_cannot_hide_a_builtin_or_another_model():
    assert run([replace(LINE, name="float")])["float_"](4) == 0.5
    with pytest.raises(ExportError, match="Two functions would be called LINE_RAW"):
        python_source([LINE, replace(LINE, name="LINE_RAW")])
