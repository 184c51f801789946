"""Adding functions to a copy of somebody's workbook."""

import re
import zipfile
from dataclasses import replace

import openpyxl
import pytest
import xlsxwriter

import plainfit
from engines import IronCalc, libreoffice, open_xml_errors
from plainfit.cli import main
from plainfit.errors import PlainfitError
from plainfit.model import Input
from plainfit.workflows.load import load_all
from samples import bearing, model_of
from shared import ROOT, shared_path

EDITED = {"xl/workbook.xml", "xl/_rels/workbook.xml.rels", "[Content_Types].xml"}


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(path, to, change):
    with zipfile.ZipFile(to, "w") as archive:
        for name, part in parts(path).items():
            archive.writestr(name, change(part) if name == "xl/workbook.xml" else part)
    return to


def own_book(path, formula="=1+1", table="Tests", **names):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Site & <log>")
        sheet.write_formula("A1", formula, None, 2)
        sheet.add_table("C1:D3", {"name": table})
        for name, meaning in names.items():
            book.define_name(name, meaning)
    return path


def test_files_that_excel_saved_keep_every_other_part_and_stay_valid(tmp_path):
    originals = sorted(shared_path("data/saved_by_excel").iterdir())
    copies = [
        plainfit.export([bearing(), "SPT_CRR"], tmp_path / path.name, into=path)
        for path in originals
    ]
    assert len(copies) == 8
    for path, copy in zip(originals, copies, strict=True):
        before, after = parts(path), parts(copy)
        assert {name for name in before if before[name] != after[name]} == EDITED
        assert after.keys() - before.keys() == {"xl/worksheets/constants1.xml"}
        for name in EDITED:  # and these only gain
            tags = iter(re.findall(rb"<[^<]*", after[name]))
            assert all(tag in tags for tag in re.findall(rb"<[^<]*", before[name]))
        assert IronCalc(copy).call('=BEARING(4,"sand",7)') == [8]
    assert open_xml_errors(*copies) == [[]] * 8


def test_a_model_with_no_constants_changes_one_part(tmp_path, capsys):
    mine, new = own_book(tmp_path / "mine.xlsx"), tmp_path / "new.xlsx"
    command = ["export", "SPT_CRR", "--into", str(mine), "-o", str(new)]
    with pytest.raises(SystemExit, match="0"):
        main(command)
    assert "Type =SPT_CRR(" in capsys.readouterr().err
    assert [name for name, part in parts(new).items() if parts(mine).get(name) != part] == [
        "xl/workbook.xml"
    ]
    assert IronCalc(new).call("=SPT_CRR(15)") == [pytest.approx(0.156, abs=5e-4)]  # Idriss's curve
    assert libreoffice(new)[0].active["A1"].value == 2
    # The copy is the user's own workbook now.
    with pytest.raises(SystemExit, match="2"):
        main(command)
    assert "Will not replace" in capsys.readouterr().err


def test_a_copy_of_our_own_workbook_is_not_replaced_either(tmp_path):
    ours = plainfit.export("SPT_CRR", tmp_path / "ours.xlsx", rows=1)
    copy = plainfit.export("SPT_CSR", tmp_path / "copy.xlsx", into=ours)
    with pytest.raises(PlainfitError, match="Will not replace"):
        plainfit.export("SPT_CRR", copy)
    with pytest.raises(PlainfitError, match="would no longer agree"):
        plainfit.export("SPT_CRR", tmp_path / "again.xlsx", into=ours, replace=True)


def test_elements_with_a_prefix_and_an_empty_list_of_names(tmp_path):
    def prefixed(text):
        text = text.replace(b"</sheets>", b"</sheets><definedNames />")
        return re.sub(rb"<(/?)(?=\w)", rb"<\1x:", text).replace(b"xmlns=", b"xmlns:x=")

    mine = rewritten(own_book(tmp_path / "plain.xlsx"), tmp_path / "mine.xlsx", prefixed)
    copy = plainfit.export(bearing(), tmp_path / "new.xlsx", into=mine)
    assert IronCalc(copy).call('=BEARING(4,"sand",7)') == [8]


@pytest.mark.parametrize(
    "theirs",
    [{"bearing_lower": "=1"}, {"table": "Bearing"}, {"BEARING": "=_xlfn.LAMBDA(_xlpm.x,1)"}],
)
def test_a_name_of_theirs_is_never_taken(tmp_path, theirs):
    mine = own_book(tmp_path / "mine.xlsx", **theirs)
    with pytest.raises(PlainfitError, match=r"(?i)already uses the name bearing"):
        plainfit.export(bearing(), tmp_path / "new.xlsx", into=mine, replace=True)
    assert not (tmp_path / "new.xlsx").exists()


def test_an_older_version_is_replaced_whole_and_only_on_request(tmp_path):
    design = '=_xlfn.LAMBDA(_xlpm.d,BEARING(_xlpm.d,"sand",7)/2)'
    mine = own_book(tmp_path / "mine.xlsx", '=BEARING(4,"sand",7)', BEARING_DESIGN=design)
    relative = replace(bearing(), name="BEARING_DEEP")
    first = plainfit.export([bearing(), relative], tmp_path / "first.xlsx", into=mine)
    newer, notices = model_of({"q": "100*D50"}, bearing().inputs, "BEARING"), []
    with pytest.raises(PlainfitError, match="replace=True"):
        plainfit.export(newer, tmp_path / "second.xlsx", into=first)
    second = plainfit.export(
        newer, tmp_path / "second.xlsx", into=first, replace=True, on_notice=notices.append
    )
    lost = set(openpyxl.load_workbook(first).defined_names)
    lost -= set(openpyxl.load_workbook(second).defined_names)
    assert lost == {"BEARING_LOWER", "BEARING_bands_top", "BEARING_bands_gain"}
    assert "Removed BEARING_LOWER, which this version lacks." in notices[0]
    assert b'fullCalcOnLoad="1"' in parts(second)["xl/workbook.xml"]
    assert IronCalc(second).call("=BEARING_DESIGN(4)", '=BEARING_DEEP_LOWER(4,"sand",7)') == [
        200,
        7,
    ]
    other = model_of({"q": "2*x"}, [Input(symbol="x")], "BEARING")
    with pytest.raises(PlainfitError, match=r"call BEARING\(D_50, soil, e\)"):
        plainfit.export(other, tmp_path / "third.xlsx", into=second, replace=True)


@pytest.mark.parametrize(
    ("theirs", "message"),
    [
        ({"design": '=BEARING(4,"sand",7)/2'}, r"call BEARING\(D_50"),
        ({"formula": "=MAP(A2:A3,B2:B3,C2:C3,BEARING)"}, r"call BEARING\(D_50"),
        ({"formula": '=BEARING_LOWER(4,"sand",7)'}, "calls BEARING_LOWER, which this version"),
    ],
)
def test_replacing_never_breaks_a_formula_of_theirs(tmp_path, theirs, message):
    mine = own_book(tmp_path / "mine.xlsx", **theirs)
    first = plainfit.export(bearing(), tmp_path / "first.xlsx", into=mine)
    other = model_of({"q": "2*x"}, [Input(symbol="x")], "BEARING")
    with pytest.raises(PlainfitError, match=message):
        plainfit.export(other, tmp_path / "second.xlsx", into=first, replace=True)


def test_replacing_keeps_a_name_of_theirs_that_looks_like_our_constants(tmp_path):
    mine = rewritten(
        own_book(tmp_path / "plain.xlsx", BEARING_FoS="=Constants!$B$2"),
        tmp_path / "mine.xlsx",
        lambda text: text.replace(b'"BEARING_FoS"', b'"BEARING_FoS" comment="From the code"'),
    )
    first = plainfit.export(bearing(), tmp_path / "first.xlsx", into=mine)
    second = plainfit.export(bearing(), tmp_path / "second.xlsx", into=first, replace=True)
    assert "BEARING_FoS" in openpyxl.load_workbook(second).defined_names


def test_a_one_letter_model_is_told_the_option_that_renames_it(tmp_path, cli):
    path = plainfit.export(replace(bearing(), name="Y"), tmp_path / "y.json")
    assert "Try --name Y_FIT" in cli("export", path, "-o", tmp_path / "y.xlsx")[2]


def test_functions_of_the_first_release_are_replaced(tmp_path):
    released = ROOT / "tests" / "fixtures" / "format_1"
    mine = rewritten(  # as if its sheets had been copied into another workbook
        released / "models.xlsx",
        tmp_path / "mine.xlsx",
        lambda text: text.replace(b'name="plainfit"', b'name="other"'),
    )
    models = load_all(released / "models.json")
    copy = plainfit.export(models, tmp_path / "new.xlsx", into=mine, replace=True)
    stored = openpyxl.load_workbook(copy).defined_names.values()
    functions = [name for name in stored if "LAMBDA" in name.value and "_PART_" not in name.name]
    assert functions
    assert all("MAP(" in name.value for name in functions)


@pytest.mark.parametrize(
    ("book", "output", "message"),
    [
        ("mine.xlsx", "mine.xlsx", "which is an input"),
        ("mine.xlsx", "new.xlsm", "must end in .xlsx"),
        ("mine.xls", "new.xlsx", "Save mine.xls as one"),
        ("absent.xlsx", "new.xlsx", "There is no file"),
        ("cut.xlsx", "new.xlsx", "damaged"),
    ],
)
def test_what_cannot_be_copied_is_refused(tmp_path, book, output, message):
    (tmp_path / "cut.xlsx").write_bytes(own_book(tmp_path / "mine.xlsx").read_bytes()[:900])
    with pytest.raises(PlainfitError, match=message):
        plainfit.export("SPT_CRR", tmp_path / output, into=tmp_path / book, overwrite=True)
