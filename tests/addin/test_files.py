"""The files that `plainfit-addin` builds, installs and removes."""

import os
import re
import shutil
import subprocess
import sys
import warnings
import zipfile
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
from pyopenvba.apps.excel import ExcelApplication

import plainfit
from plainfit.errors import ExportError, OptionError
from plainfit_addin import conda, store
from plainfit_addin.bridge import bridge_source
from plainfit_addin.build import build, catalogue_models
from plainfit_addin.cli import main
from plainfit_addin.install import check_windows_python, install, places, remove
from plainfit_addin.interface import ADDIN_NAME, BUTTONS
from plainfit_addin.package import macro_file
from shared import POHANG, ROOT

COMMITTED = ROOT / "addin" / "plainfit.xlam"
PYTHON = r"C:\Users\Zoë O'Neil\env\Scripts\python.exe"


def modules(path):
    """Each module's source, as oletools reads it."""
    with warnings.catch_warnings(action="ignore"):  # it uses pyparsing's old names
        from oletools.olevba import VBA_Parser
    parser = VBA_Parser(str(path))
    try:
        return {name: source for *_, name, source in parser.extract_macros()}
    finally:
        parser.close()


def cases(model, count=4):
    """Its worked examples, cases spread over its ranges, one beyond them and a blank."""
    random = np.random.default_rng(0)
    rows = [list(example.inputs) for example in model.examples]
    for share in [*random.random((count, len(model.inputs))), np.full(len(model.inputs), 1.05)]:
        rows.append([])
        for item, part in zip(model.inputs, share.tolist(), strict=True):
            low, high = item.range
            low = low or 0.0
            value = round(low + part * ((low + 50 if high is None else high) - low), 6)
            rows[-1].append(random.choice(item.categories).item() if item.categories else value)
    if sum(table.values.size for table in model.tables.values()) > 2000:
        rows = rows[:1]  # LibreOffice's Basic is slow over many rows of constants
    return [*rows, [None, *rows[-1][1:]]]


def test_the_committed_add_in_is_current(tmp_path):
    fresh = build(catalogue_models()[0], tmp_path / "plainfit.xlam")
    assert modules(COMMITTED) == modules(fresh), "run python workbooks/build.py"


def test_the_committed_add_in_equals_python(libreoffice, tmp_path):
    models, _ = catalogue_models()
    assert {"CAPACITY_ENERGY", "PILE_LATERAL_GP", "SPT_FS"} <= {model.name for model in models}
    libreoffice.check(
        shutil.copy(COMMITTED, tmp_path), [(model, cases(model, 2)) for model in models]
    )


def test_the_committed_add_in_passes_the_static_check(static_problems):
    assert static_problems(COMMITTED) == []


def test_the_static_check_finds_an_undeclared_name(static_problems, tmp_path):
    source = "Option Explicit\nPublic Sub Broken()\nnowhere = 1\nEnd Sub"
    (tmp_path / "broken.xlam").write_bytes(macro_file(".xlam", {"Sample": source}))
    assert "nowhere" in static_problems(tmp_path / "broken.xlam")[0]


def test_fitted_models_in_a_macro_workbook_equal_python(libreoffice, tmp_path):
    kinds = {"mars": {}, "gp": {"population_size": 60, "generations": 4}, "brnn": {}, "reptree": {}}
    models = [
        plainfit.fit(POHANG, target="settlement_mm", model=kind, name=f"BY_{kind}", settings=chosen)
        for kind, chosen in kinds.items()
    ]
    path = build(models, tmp_path / "fitted.xlsm")
    libreoffice.check(path, [(model, cases(model)) for model in models])


def test_build_lists_the_functions_and_names_no_stranger(tmp_path, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["build", "SPT_CSR", "-o", str(tmp_path / "csr.xlsm")])
    book = openpyxl.load_workbook(tmp_path / "csr.xlsm")
    assert book.active["A3"].value == plainfit.load("SPT_CSR").signature
    assert book.properties.creator == book.properties.lastModifiedBy == "plainfit"
    with pytest.raises(SystemExit, match="2"):
        main(["build", "SPT_CSR", "-o", str(tmp_path / "csr.xlsx")])
    assert "must end in .xlam or .xlsm" in capsys.readouterr().err


def test_install_and_remove_leave_the_folder_as_it_was(tmp_path, capsys):
    folder = tmp_path / "XLSTART"
    folder.mkdir()
    (folder / "PERSONAL.XLSB").write_text("mine")
    with pytest.raises(SystemExit, match="0"):
        main(["install", "--folder", str(folder)])
    sources = modules(folder / ADDIN_NAME)
    assert "Public Function SPT_FS(" in sources["Model_SPT_FS.bas"]
    assert "PlainfitPython.DescribeFunctions" in sources["ThisWorkbook.cls"]
    store.models_folder().mkdir(parents=True)
    (store.models_folder() / "0123456789abcdef.json").write_text("{}")
    for message in ("Removed.", "not installed"):
        with pytest.raises(SystemExit, match="0"):
            main(["remove", "--folder", str(folder)])
        assert message in capsys.readouterr().err
    assert [path.name for path in folder.iterdir()] == ["PERSONAL.XLSB"]
    assert not store.stored_files()


def test_each_system_has_its_own_places(home):
    assert places(platform="win32").addin == home / "Microsoft/Excel/XLSTART" / ADDIN_NAME
    with pytest.raises(OptionError, match="--folder"):
        places(platform="linux")
    mac = places(platform="darwin")
    written = install([], mac)
    assert written == [mac.addin, mac.script]
    assert all(path.is_relative_to(home) for path in written)
    assert b"on VbaHandler" in mac.script.read_bytes()
    assert b"#Copyright (C) 2014-present, Zoomer" in mac.script.read_bytes()
    assert remove(mac) == written


@pytest.fixture
def installed(tmp_path):
    return install([plainfit.load("SPT_CSR")], places(tmp_path, "win32"), PYTHON)[0]


def test_the_installed_add_in_passes_the_static_check_and_has_its_callbacks(
    installed, static_problems
):
    assert static_problems(installed) == []
    with zipfile.ZipFile(installed) as archive:
        links = ElementTree.fromstring(archive.read("_rels/.rels"))
        [part] = (
            link.get("Target") for link in links if link.get("Type").endswith("extensibility")
        )
        actions = [e.get("onAction") for e in ElementTree.fromstring(archive.read(part)).iter()]
    source = modules(installed)["PlainfitPython.bas"]
    callbacks = re.findall(r"Public Sub (\w+)\(ByVal control As Object\)", source)
    assert list(filter(None, actions)) == callbacks
    assert len(callbacks) == len(BUTTONS) == 4
    assert "Copyright (C) 2014-present, Zoomer Analytics" in source


def test_no_workbook_has_a_say_in_what_runs(installed):
    code = re.sub(r"(?m)^ *'.*", "", modules(installed)["PlainfitPython.bas"])
    assert not re.search(r"Active(?!Window Is Nothing)|Sheets|\.conf|FullName|RunPython", code)
    # A cell can call any function that is not private, a declared one included.
    reachable = re.findall(r"(?m)^ *(?:Public )?(?:Declare (?:PtrSafe )?)?Function (\w+)", code)
    assert all(name.startswith("PF_") for name in reachable)
    assert len(reachable) == 7


def bridge_in_an_interpreter(python, more=""):
    excel = ExcelApplication()
    excel.add_workbook()
    source = re.sub(r"(?m)^Attribute .*\n", "", bridge_source(python))
    excel.add_module(source + more, name="PlainfitPython")
    return excel


def test_the_server_is_started_with_the_installing_interpreter():
    excel = bridge_in_an_interpreter(PYTHON)
    assert excel.run("GetConfig", "INTERPRETER_WIN") == PYTHON
    assert excel.run("GetConfig", "CONDA PATH") == ""
    command = excel.run("XLPyCommand")
    assert command.startswith(f'"{PYTHON}" -P -c "import os, sys; os.chdir(sys.exec_prefix); ')
    assert command.endswith("c.activate(); import xlwings; xlwings.serve('$(CLSID)')\"")
    with pytest.raises(ExportError, match="holds %"):
        bridge_source(r"C:\100%\python.exe")


def start_as_on_windows(folder, then=""):
    """The add-in's own command, as far as starting the server."""
    command = bridge_in_an_interpreter("python").run("XLPyCommand")
    flag, code = re.fullmatch(r'"python" (\S+) -c "(.*); xlwings.serve.*', command).groups()
    environment = os.environ | {"TEMP": str(folder)}
    return subprocess.run([sys.executable, flag, "-c", code + then], cwd=folder, env=environment)


def test_python_files_beside_a_workbook_are_not_imported(tmp_path):
    (tmp_path / "xlwings.py").write_text("raise SystemExit('the neighbour ran')")
    assert start_as_on_windows(tmp_path).returncode == 0


def test_a_failed_start_leaves_its_reason_in_the_log(tmp_path):
    assert start_as_on_windows(tmp_path, "; import a_missing_package").returncode == 1
    assert "No module named 'a_missing_package'" in (tmp_path / "plainfit.log").read_text()


def test_a_conda_environments_libraries_come_first(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"PATH": "mine"})
    conda.activate(str(tmp_path))
    assert os.environ == {"PATH": "mine"}
    (tmp_path / "conda-meta").mkdir()
    conda.activate(str(tmp_path))
    *added, last = os.get_exec_path()
    assert (str(tmp_path / "Library" / "bin") in added, last) == (True, "mine")


def test_a_python_that_excel_could_not_start_is_refused(tmp_path):
    python = str(tmp_path / "Scripts" / "python.exe")
    with pytest.raises(ExportError, match=r"xlwings64-.*\.dll, which is not in"):
        check_windows_python(python, r"C:\Python311")
    for library in re.findall(r'"(xlwings\d\d-[\d.]+dll)"', bridge_source(python)):
        (tmp_path / library).touch()
    check_windows_python(python, r"C:\Python311")
    with pytest.raises(ExportError, match="Microsoft Store"):
        check_windows_python(python, r"C:\Program Files\WindowsApps\PythonSoftwareFoundation.3.11")


def test_whatever_is_not_a_number_becomes_an_error():
    more = """
Function Kinds()
    Dim block(0 To 1, 0 To 0), down, across
    block(0, 0) = 1.5
    block(1, 0) = ""
    down = NumbersOnly(block)
    across = NumbersOnly(Array("", 2#))
    Kinds = down(0, 0) & IsError(down(1, 0)) & IsError(across(0)) & across(1) & _
        IsError(NumbersOnly("Refused: no")) & NumbersOnly(3#)
End Function
"""
    assert bridge_in_an_interpreter(PYTHON, more).run("Kinds") == "1.5TrueTrue2True3"
