import plainfit
from outcome_cases import cases, fit
from plainfit_addin.build import build


def test_a_probability_and_its_boundary_match_python(libreoffice, tmp_path):
    model = fit(cases(), equation="failed = a + b*q + c*ln(csr)")
    curve = plainfit.boundary(model, "csr")
    rows = [[100, 0.2], [31, 0.59], [199, 0.06], [900, 0.2]]
    path = build([model, curve], tmp_path / "outcome.xlsm")
    libreoffice.check(path, [(model, rows), (curve, rows)])
