import json

import numpy as np
import pytest

import plainfit
from plainfit.expression import parse
from plainfit.measures import LOG


@pytest.fixture
def fit(cli, tmp_path):
    rng = np.random.default_rng(0)
    a, b = rng.uniform(1, 10, (2, 80))
    table = np.column_stack([a, b, a**2 * b * rng.lognormal(0, 0.1, 80)])
    np.savetxt(path := tmp_path / "t.csv", table, delimiter=",", header="a,b,y", comments="")
    return lambda *more: cli("fit", path, "--target", "y", "--folds", 2, "--model", "gp", *more)


def test_each_row_of_the_front_has_a_held_out_error_and_size_takes_another(fit, tmp_path):
    found = json.loads(fit("--json", "--size", 12, "-o", tmp_path / "m.json").out)
    front = found["front"]
    (chosen,) = (row for row in front if row["chosen"])
    assert found["scale"] == "log" and found["size"] == chosen["size"] <= 12
    assert chosen["held_out"]["rmse"] == found["held_out"]["rmse"]
    # A constant explains nothing, and the law leaves the noise: 0.1 in ln is 0.043 in log10.
    assert front[0]["held_out"]["r2"] < 0.05
    assert min(row["held_out"]["rmse"] for row in front) == pytest.approx(0.043, rel=0.35)
    assert plainfit.load(tmp_path / "m.json").provenance.settings["pick_size"] == 12


@pytest.mark.parametrize("more", [["--size", "0"], ["--size", "big"], ["--level", "90"]])
def test_a_size_or_level_that_means_nothing_is_refused(fit, more):
    run = fit(*more)
    assert run.code == 2 and more[0][2:] in run.err


def test_a_sum_of_logarithms_is_written_as_a_power_law():
    # 10^0.3 is 1.995, and 0.4343 ln(10) is 1.000.
    product = LOG.as_product(parse("0.3 + 0.4343*ln(a) - 1.5*log10(b) + 0.1*c"), 3)
    assert product == parse("2*a*b^-1.5*10^(0.1*c)")
    assert LOG.as_product(parse("1.5*log10(b)")) == parse("b^1.5")
    assert LOG.as_product(parse("0.3 + 0.1*c")) is None
