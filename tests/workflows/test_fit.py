import numpy as np
import pytest

import plainfit


def test_a_log_target_is_not_floored_at_one():
    x = np.linspace(1, 2, 30)
    model = plainfit.fit({"x": x, "y": x**3}, target="y", log_target=True)
    assert model.predict([0.95])[0] == pytest.approx(0.95**3, rel=0.02)


def test_a_fitters_note_names_the_users_input():
    random = np.random.default_rng(0)
    depth = random.uniform(1, 5, 60)
    table = {"depth": depth, "y": 3 * depth + random.normal(0, 0.1, 60)}
    notes = plainfit.fit(table, target="y", decreasing=["depth"]).provenance.notes
    assert any("against the trend" in note and "depth" in note for note in notes)
