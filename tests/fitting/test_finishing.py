"""Every formula is printed in its simplest form and its fewest digits."""

import numpy as np
import pytest

import plainfit
from plainfit.expression import Number, format_number, parse, to_text, walk
from plainfit.expression.simplify import simplify
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.kinds import make_regressor

RNG = np.random.default_rng(0)
X = RNG.uniform(1, 9, (200, 3))
Y = 3 * np.maximum(X[:, 0] - 4, 0) + X[:, 1] * np.sqrt(X[:, 2]) + RNG.normal(0, 0.3, 200)


@pytest.mark.parametrize(
    ("written", "simplest"),
    [  # by hand
        ("x^0.3*z*x^0.5", "z*x^0.8"),
        ("3*sqrt(4*x)*x", "6*x^1.5"),
        ("2*exp(0.7*ln(x) - 2*ln(z))", "2*x^0.7/z^2"),
        ("5*ln(x^2)", "10*ln(x)"),
        ("(x^2)^0.25", "sqrt(x)"),
    ],
)
def test_powers_of_positive_inputs_are_collected(written, simplest):
    assert to_text(simplify(parse(written), {"x": (1, 9), "z": (2, 5)})) == simplest


def test_a_root_of_a_square_stays_where_the_input_may_be_negative():
    assert simplify(parse("(x^2)^0.5"), {"x": (-1, 9)}) == parse("(x^2)^0.5")


@pytest.mark.parametrize("kind", ["mars", "ridge", "gp", "auto"])
def test_constants_are_short_and_move_no_prediction_by_a_hundredth_of_the_error(kind):
    fitted = make_regressor(kind, {}, 0).fit(X, Y)
    parts = [part for step in fitted.model_.steps for part in walk(step.expression)]
    numbers = [part.value for part in parts if isinstance(part, Number)]
    assert all(float(format_number(number, 6)) == number for number in numbers)
    exact = fitted.estimate(X)
    assert abs(fitted.model_.raw(X) - exact).max() <= 0.0101 * np.sqrt(np.mean((exact - Y) ** 2))


def test_tuning_holds_out_whole_groups():
    groups = np.arange(200) // 25
    splits = Rows(X, Y, np.ones(200), groups).splits(3, 0)
    assert sorted(np.concatenate([held for _, held in splits])) == list(range(200))
    assert all(set(groups[kept]).isdisjoint(groups[held]) for kept, held in splits)


@pytest.mark.parametrize("kind", ["ridge", "lasso"])
def test_a_penalty_tuned_by_group_does_not_learn_the_groups_offsets(kind):
    rng, groups = np.random.default_rng(1), np.arange(200) // 20
    inputs = rng.normal(size=(10, 9))[groups] + rng.normal(0, 0.01, (200, 9))
    noise = rng.normal(size=10)[groups] + rng.normal(0, 0.01, 200)
    by_row, by_group = (
        make_regressor(kind, {}, 0).fit(inputs, noise, None, g) for g in (None, groups)
    )
    assert by_group.alpha_ > 3 * by_row.alpha_


def test_each_interface_spells_an_option_its_own_way(cli, tmp_path):
    (path := tmp_path / "t.csv").write_text("y\n1\n2\n3\n")
    assert "Use --inputs." in cli("fit", path, "--target", "y").err
    with pytest.raises(plainfit.PlainfitError, match="Use inputs="):
        plainfit.fit(path, target="y", options=plainfit.tables.ReadOptions())
