"""Each kind of file that we write, in the Open XML SDK's validator."""

import zipfile

import numpy as np

import plainfit
from engines import open_xml_errors
from plainfit_addin.build import build
from plainfit_addin.install import install, places
from samples import HOSTILE, bearing
from shared import POHANG, ROOT


def written(folder):
    target = {"target": "settlement_mm"}
    model = plainfit.export(bearing(HOSTILE), folder / "model.xlsx", rows=2)
    plainfit.fit(POHANG, **target, model="mars", rows=2, output=folder / "fit.xlsx")
    plainfit.compare(POHANG, **target, models="ridge", output=folder / "compare.xlsx")
    plainfit.audit("PILE_LATERAL_MARS", output=folder / "audit.xlsx")
    plainfit.predict(bearing(), {"D50": [4, 99], "soil": ["sand"] * 2}, output=folder / "rows.xlsx")
    plainfit.export(bearing(), folder / "into.xlsx", name="OTHER", into=model)
    angle = np.linspace(0, 6 * np.pi, 120)
    loops = {"tau (kPa)": 30 * np.sin(angle), "gamma (%)": np.sin(angle - 0.3)}
    plainfit.energy(loops, stress="tau", strain="gamma", output=folder / "energy.xlsx")
    build([bearing()], folder / "macros.xlsm")
    install([], places(folder, "win32"))
    return sorted(folder.glob("*.xl*"))


def test_every_kind_of_file_is_valid(tmp_path):
    committed = [ROOT / "workbooks" / "spt-liquefaction.xlsx", ROOT / "addin" / "plainfit.xlam"]
    assert open_xml_errors(committed[-1]) == [[]]  # first, to skip before any work is done
    paths = [*written(tmp_path), *committed[:-1]]
    assert "docProps/plainfit.xml" in zipfile.ZipFile(tmp_path / "model.xlsx").namelist()
    errors = dict(zip((path.name for path in paths), open_xml_errors(*paths), strict=True))
    assert {name: found for name, found in errors.items() if found} == {}


def test_the_validator_finds_a_misplaced_element(tmp_path):
    good = plainfit.export("SPT_CRR", tmp_path / "good.xlsx", rows=1)
    with zipfile.ZipFile(good) as source, zipfile.ZipFile(tmp_path / "bad.xlsx", "w") as bad:
        for name in source.namelist():
            bad.writestr(name, source.read(name).replace(b"<sheets>", b"<calcPr/><sheets>"))
    assert "unexpected child" in open_xml_errors(tmp_path / "bad.xlsx")[0][0]
