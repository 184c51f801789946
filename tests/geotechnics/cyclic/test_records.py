import numpy as np
import pytest

import plainfit
from plainfit.errors import TableError


@pytest.mark.parametrize("negative", ["({:.3f})", "{:.3f}-"])
def test_a_record_that_would_lose_half_of_each_loop_is_refused(negative):
    angle = np.linspace(0, 6 * np.pi, 61)
    stress = [negative.format(-v) if v < 0 else f"{v:.3f}" for v in 40 * np.sin(angle)]
    columns = {"tau (kPa)": stress, "gamma (%)": 0.5 * np.sin(angle - 0.4)}
    with pytest.raises(TableError, match=r"Row 13, tau .* too many to leave out"):
        plainfit.energy(columns, stress="tau", strain="gamma")
