import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from openpyxl.utils import get_column_letter

from source_models import assert_same

SYSTEM_PYTHON = "/usr/bin/python3"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test may touch the user's own Excel folders or kept models."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(folder))
    return folder


class LibreOffice:
    def __init__(self, driver):
        self.driver = driver

    def calculate(self, path, rows, formulas, arrays=()):
        """The formulas' results, with `rows` typed from A1 of a new sheet in the file.

        Each of `arrays` is an array formula, and the numbers of rows and columns that it fills.
        """
        job = {"file": str(path), "rows": rows, "formulas": formulas, "arrays": arrays}
        print(json.dumps(job), file=self.driver.stdin, flush=True)
        return json.loads(self.driver.stdout.readline())

    def check(self, path, cases):
        """Every function of each (model, rows), called from cells, must equal Python."""
        cells, formulas = [], {}
        for model, rows in cases:
            suffixes = ["", "_RAW", "_STATUS", *(f"_{o.name.upper()}" for o in model.other_outputs)]
            for index, row in enumerate(rows):
                cells.append(row)
                places = [f"{get_column_letter(n + 1)}{len(cells)}" for n in range(len(row))]
                for name in (model.name + suffix for suffix in suffixes):
                    formulas[name, index] = f"={name}({';'.join(places)})"
        results = self.calculate(path, cells, list(formulas.values()))
        # LibreOffice shows VBA's #N/A as this text.
        found = dict(
            zip(formulas, (np.nan if r == "Error 2042" else r for r in results), strict=True)
        )
        for model, rows in cases:
            count = range(len(rows))
            assert_same(model, rows, lambda s, m=model, c=count: [found[m.name + s, n] for n in c])


@pytest.fixture(scope="session")
def libreoffice(tmp_path_factory):
    soffice = shutil.which("soffice")
    if not soffice or not Path(SYSTEM_PYTHON).exists():
        pytest.skip("LibreOffice and a system Python to drive it are not installed")
    if subprocess.run([SYSTEM_PYTHON, "-c", "import uno"], capture_output=True).returncode:
        pytest.skip("the system Python has no uno module (Debian's python3-uno)")
    script = Path(__file__).with_name("libreoffice_driver.py")
    command = [SYSTEM_PYTHON, script, soffice, tmp_path_factory.mktemp("libreoffice")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        yield LibreOffice(run)


@pytest.fixture
def static_problems():
    """pyvbaanalysis' errors and warnings for a file."""
    from pyvbaanalysis import analyze_office_file

    def problems(path):
        found = (p for module in analyze_office_file(path).values() for p in module)
        return [f"{p.code}: {p.message}" for p in found if p.severity.value != "information"]

    return problems
