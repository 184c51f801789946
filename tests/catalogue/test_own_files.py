"""A user's own TOML file, and the shorthands `use` and `passes`."""

import math

import pytest

from plainfit.catalogue import load_toml
from plainfit.errors import ModelError

DESIGN_LOAD = """
name = "DESIGN_LOAD"
inputs = [{ symbol = "D_mm" }, { use = "PILE_LATERAL_BROMS", symbol = "Su" }]
steps = [
{use="PILE_LATERAL_BROMS", prefix = "pile_", with = { D = "D_mm/1000", L = 6, e = 0.5, My = 1e3 } },
    { name = "design", expression = "pile_H/2" },
]
output = { symbol = "design" }
"""


@pytest.fixture
def load(tmp_path):
    def load_text(text):
        (tmp_path / "mine.toml").write_text(text, encoding="utf-8-sig")  # as Notepad saves it
        return load_toml(tmp_path / "mine.toml")

    return load_text


def test_a_used_entry_brings_its_steps_and_its_checks(load):
    result = load(DESIGN_LOAD).assess([[600, 50], [200, 50], [600, 5000]])
    assert result.value[0] == pytest.approx(405.8616 / 2)  # Broms's first example
    assert "The soil governs" in result.status[0]
    assert "Type kNm, not Nm" in result.status[1]
    assert "1 to 1000 kPa" in result.status[2]


def test_without_its_checks_only_the_steps_that_are_needed_come(load):
    model = load(DESIGN_LOAD.replace('prefix = "pile_"', 'prefix = "pile_", checks = "none"'))
    assert model.assess([[400, 50]]).status == ["OK"]
    assert "pile_M_max" not in [step.name for step in model.steps]


def test_passes_unroll_an_iteration(load):
    model = load("""
        name = "ROOT"
        inputs = [{ symbol = "a" }]
        steps = [
            { name = "x0", expression = "a" },
            { passes = 6, steps = [{ name = "x{n}", expression = "(x{n-1} + a/x{n-1})/2" }] },
        ]
        output = { symbol = "x6" }
    """)
    assert model.raw([[2]]) == pytest.approx([math.sqrt(2)], rel=1e-15)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('BROMS", prefix', 'BRAMS", prefix', "Did you mean PILE_LATERAL_BROMS"),
        (", L = 6", "", "needs L"),
        ("L = 6", "L = 6, Z = 1", "no input called Z"),
        ('symbol = "Su"', 'symbol = "cu"', "no input called cu"),
        ("prefix =", "prefx =", "Did you mean prefix"),
        ('"pile_",', "3,", "prefix cannot be 3"),
        ('"pile_",', '"pile_", checks = "some",', "all, domain or none"),
        ('name = "design"', 'name = "pile_M_max"', "used twice"),
        ("pile_H/2", "pile_Q/2", "pile_Q, which is not defined"),
        ("steps = [", "steps = [{ passes = 1000000, steps = [] },", "1 to 100"),
        ("steps = [", "steps = [3,", "list of tables"),
        ("output =", "output", "not valid TOML"),
    ],
)
def test_a_mistake_is_named_with_its_file(load, old, new, words):
    with pytest.raises(ModelError, match=rf"mine\.toml.*{words}"):
        load(DESIGN_LOAD.replace(old, new))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ModelError, match="Cannot read"):
        load_toml(tmp_path / "absent.toml")
