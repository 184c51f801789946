"""MultiGeneGP as its users meet it. Expected equations are the ones that made the data."""

import itertools
import os
import subprocess
import sys

import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.utils.estimator_checks import parametrize_with_checks

from plainfit import MultiGeneGP
from plainfit.errors import OptionError
from plainfit.expression import Call, evaluate, parse, size, to_text, walk
from plainfit.fitting.equations.genetic import fitter
from plainfit.progress import listening

X, Y = make_friedman1(150, 5, noise=0.5, random_state=0)


def quick(**settings):
    return MultiGeneGP(**{"population_size": 200, "generations": 25, "random_state": 0} | settings)


def chosen(regressor):
    (row,) = (row for row in regressor.equation_.front if row.chosen)
    return row


@parametrize_with_checks([quick(population_size=60, generations=6)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("law", ["9.87*x0*x1/x2^2", "3*x0*exp(-0.4*x1)", "2 + 0.5*x0^1.7"])
def test_an_exact_law_is_recovered_as_written(law):
    inputs = np.random.default_rng(0).uniform(1, 5, (60, 3))
    y = evaluate(parse(law), {f"x{i}": column for i, column in enumerate(inputs.T)})
    named = law.replace("x0", "x_1").replace("x1", "x_2").replace("x2", "x_3")
    assert chosen(MultiGeneGP(random_state=0).fit(inputs, y)).equation == named


@pytest.mark.parametrize("proportional", [False, True])
def test_the_default_pick_holds_up_on_thirty_noisy_rows(proportional):
    errors = []
    for seed in range(5):
        random = np.random.default_rng(seed)
        inputs = random.uniform(1, 5, (1030, 4))
        truth = inputs[:, 0] * inputs[:, 1] ** 2 / inputs[:, 2]
        noise = 0.05 * (truth if proportional else truth.std()) * random.normal(size=1030)
        fitted = quick(random_state=seed).fit(inputs[:30], (truth + noise)[:30])
        errors.append(np.std(fitted.predict(inputs[30:]) - (truth + noise)[30:]) / noise.std())
    assert np.median(errors) < 1.15
    assert max(errors) < 2


def test_pure_noise_gives_next_to_nothing():
    sizes = [
        chosen(quick().fit(X[:30], np.random.default_rng(seed).normal(size=30))).size
        for seed in range(5)
    ]
    assert np.median(sizes) == 1


@pytest.mark.parametrize("seed", range(4))
def test_every_row_of_the_front_is_defined_wherever_the_checks_accept(seed):
    random = np.random.default_rng(seed)
    inputs = random.uniform([-1, 0, 0.01], [1, 2, 9], (40, 3))
    with_poles = 1 / (inputs[:, 0] - 0.1) + np.log(inputs[:, 1]) / inputs[:, 2]
    model = quick(random_state=seed).fit(inputs, with_poles).model_
    grid = np.array(list(itertools.product(*(np.linspace(*i.accepted, 21) for i in model.inputs))))
    values = {item.symbol: column for item, column in zip(model.inputs, grid.T, strict=True)}
    assert np.isfinite(model.predict(grid)).all()
    for row in model.provenance.front:
        assert np.isfinite(evaluate(parse(row.equation), values)).all()


def test_the_front_is_true_and_any_row_can_be_picked():
    front = quick().fit(X, Y).equation_.front
    assert len(front) > 8
    assert all(a.size < b.size and a.rmse > b.rmse for a, b in itertools.pairwise(front))
    for row in front:
        node = parse(row.equation)
        values = evaluate(node, {f"x_{i}": column for i, column in enumerate(X.T, 1)})
        assert (size(node), np.sqrt(np.mean((values - Y) ** 2))) == pytest.approx(
            (row.size, row.rmse)
        )
    for row in front[::4]:
        picked = quick(pick_size=row.size).fit(X, Y)
        assert chosen(picked).equation == row.equation
        assert np.sqrt(np.mean((picked.model_.raw(X) - Y) ** 2)) == pytest.approx(row.rmse)


def test_the_papers_settings_are_honoured():
    paper = quick(
        crossover_rate=0.85,
        mutation_rate=0.1,
        reproduction_rate=0.05,
        max_genes=2,
        max_depth=4,
        functions="add,sub,mul,div,sin,cos,tanh,exp",
    ).fit(X, Y)
    assert len(paper.equation_.steps) == 3
    assert paper.score(X, Y) > 0.7
    assert not any(name in row.equation for row in paper.equation_.front for name in ("ln", "sqrt"))


def test_the_function_set_and_the_size_are_limits():
    front = quick(functions=["add", "mul"], max_size=25).fit(X, Y).equation_.front
    parts = [part for row in front for part in walk(parse(row.equation))]
    assert {part.op for part in parts if isinstance(part, Call)} <= {"add", "mul", "neg", "pow"}
    assert 15 < front[-1].size <= 25


def test_a_seed_gives_one_equation_whatever_the_threads_or_the_order_of_rows():
    script = (
        "import plainfit; from sklearn.datasets import make_friedman1 as make;"
        "m = plainfit.MultiGeneGP(population_size=200, generations=25, random_state=0);"
        "print(m.fit(*make(150, 5, noise=0.5, random_state=0)).equation_.front)"
    )
    threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "4")
    front = quick().fit(X[::-1], Y[::-1]).equation_.front
    printed = subprocess.check_output([sys.executable, "-c", script], env=os.environ | threads)
    assert printed.decode().strip() == str(front)
    assert quick(random_state=1).fit(X, Y).equation_.front != front


@pytest.mark.parametrize(("x_scale", "y_scale"), [(1e8, 1e-8), (1e-8, 1e8), (-1e8, 1), (1e60, 1)])
def test_the_units_do_not_matter(x_scale, y_scale):
    assert quick().fit(X * x_scale, Y * y_scale).score(X * x_scale, Y * y_scale) > 0.9


def test_constant_repeated_and_tied_columns_do_no_harm():
    awkward = np.column_stack([np.zeros(150), np.full(150, 7.0), X[:, 0], X[:, 0], X[:, 1] > 0.5])
    y = 3 * X[:, 0] + 2 * awkward[:, 4]
    fitted = quick().fit(awkward, y)
    assert fitted.predict(awkward) == pytest.approx(y)
    assert chosen(fitted).size == 7


def test_with_nothing_to_fit_the_answer_is_the_mean():
    assert to_text(quick().fit(X, np.full(150, 0.1)).equation_.steps[0].expression) == "0.1"
    assert quick().fit(np.ones((4, 2)), [1, 2, 3, 6]).predict([[1, 1]]) == [3]


def test_a_constant_is_rounded_and_explained():
    fitted = quick().fit(np.ones((3, 1)), [1, 2, 4])  # 7/3
    assert chosen(fitted).equation == "2.33"
    assert "constant" in fitted.equation_.notes[0]
    assert (
        chosen(quick().fit(np.ones((3, 1)), [4e6 + 1, 4e6 + 2, 4e6 + 4])).equation == "4000002.33"
    )


def test_weights_pull_the_fit():
    x = np.tile(np.linspace(1, 2, 40), 2)[:, None]
    slopes, weights = np.repeat([1.0, 2.0], 40), np.repeat([3.0, 1.0], 40)
    fitted = quick(pick_size=5).fit(x, slopes * x[:, 0], weights)
    assert fitted.predict([[1.5]]) == pytest.approx(1.25 * 1.5, rel=1e-3)


def test_a_long_table_is_searched_in_part_and_fitted_whole():
    inputs, y = make_friedman1(6_000, 5, noise=1.0, random_state=0)
    fitted = quick().fit(inputs, y)
    assert chosen(fitted).rmse == pytest.approx(np.sqrt(np.mean((fitted.predict(inputs) - y) ** 2)))
    assert "2,000 rows" in fitted.equation_.notes[0]


def test_the_time_budget_ends_the_search():
    fitted = quick(generations=1_000_000, time_budget=0).fit(X, Y)
    assert (fitted.generations_, fitted.interrupted_) == (1, False)
    assert fitted.equation_.notes[0].startswith("Time ran out after 1 of 1,000,000")


def test_ctrl_c_keeps_the_best_so_far():
    def press(task, done, total):
        if done == 10:
            raise KeyboardInterrupt

    with listening(press):
        stopped = quick().fit(X, Y)
    assert stopped.interrupted_
    assert "interrupted after 10 of 25" in stopped.equation_.notes[0]
    assert stopped.equation_.front == quick(generations=10).fit(X, Y).equation_.front


def test_ctrl_c_after_the_last_generation_loses_nothing(monkeypatch):
    def press_once(*arguments):
        monkeypatch.undo()
        raise KeyboardInterrupt

    monkeypatch.setattr(fitter, "candidates", press_once)
    stopped = quick().fit(X, Y)
    assert stopped.interrupted_
    assert stopped.equation_.front == quick().fit(X, Y).equation_.front


@pytest.mark.parametrize(
    "settings",
    [
        {"population_size": 2, "tournament_size": 50},
        {"max_genes": 1, "max_depth": 1, "max_size": 5},
        {"max_genes": 20, "max_depth": 24, "max_size": 500},
        {"functions": "div"},
        {"crossover_rate": 0, "mutation_rate": 0, "reproduction_rate": 1},
    ],
)
def test_the_ends_of_the_settings_work(settings):
    assert quick(**settings).fit(X, Y).score(X, Y) > -1e-12


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"population_size": 10**9}, "population_size must be"),
        ({"generations": 2.5}, "whole number"),
        ({"crossover_rate": 0.85}, "add up to 1"),
        ({"functions": "add,tanhh"}, "Did you mean tanh"),
        ({"functions": "exp"}, "at least one of"),
        ({"pick_size": 0}, "pick_size"),
        ({"time_budget": "soon"}, "time_budget"),
    ],
)
def test_a_bad_setting_is_refused(settings, words):
    with pytest.raises(OptionError, match=words):
        quick(**settings).fit(X, Y)
