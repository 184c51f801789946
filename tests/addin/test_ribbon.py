"""The ribbon's commands, against a stand-in for the parts of xlwings' App that they use."""

import re
from types import SimpleNamespace
from unittest.mock import MagicMock, PropertyMock, create_autospec

import ironcalc
import numpy as np
import pytest
import xlwings as xw

import plainfit
from plainfit.model import Input
from plainfit_addin import commands, ribbon
from plainfit_addin.bridge import bridge_source
from plainfit_addin.interface import ADDIN_NAME, BUTTONS
from samples import model_of
from source_models import AWKWARD_MODEL
from xlwings_server import SPILL

ROWS = [["site", "x", "y (mm)"], *([f"S{n % 5}", n**1.5, 3 * n**1.5 + 1] for n in range(25))]


class Excel:
    """The specs make a misspelt xlwings attribute or a wrong argument fail."""

    def __init__(self, folder, answers, names=()):
        self.answers, self.added, self.refused = list(answers), {}, None
        self.app = MagicMock(spec=xw.App)
        self.app.alert = create_autospec(lambda prompt, title: None)
        self.app.books.__len__.return_value = 1
        self.book = self.app.books.active = MagicMock(spec=xw.Book)
        self.book.fullname, self.book.sheet_names = str(folder / "mine.xlsx"), ["Sheet1"]
        self.book.names.__iter__.return_value = [SimpleNamespace(name=name) for name in names]
        self.book.names.__getitem__.side_effect = lambda name: SimpleNamespace(
            delete=lambda: self.added.pop(name)
        )
        macros = {"AskUser": self.ask, "AddName": self.add_name}
        self.app.macro = {f"'{ADDIN_NAME}'!{name}": f for name, f in macros.items()}.get
        self.select(ROWS)

    def select(self, rows, shape=None):
        area = self.app.selection = MagicMock(spec=xw.Range, address="$A:$C", row=1, column=1)
        area.shape = shape or (1_048_576, len(rows[0]))
        area.sheet.used_range.last_cell = SimpleNamespace(row=len(rows), column=len(rows[0]))
        area.resize.return_value.options.return_value.value = rows

    def ask(self, question, suggested):
        answer = self.answers.pop(0)
        return suggested if answer is None else answer

    def add_name(self, book, name, refers_to, note):
        if name == self.refused:
            return f"Excel refused the name {name}"
        self.added[name] = refers_to
        return ""

    def press(self, job):
        """What Excel then tells the user."""
        ribbon.run(job, self.app)
        assert self.app.status_bar is False
        return " ".join(call.args[0] for call in self.app.alert.call_args_list)

    @property
    def opened(self):
        return self.app.books.open.call_args.args[0]


def test_every_button_has_a_command():
    assert all(callable(getattr(commands, button.job)) for button in BUTTONS)


def test_fit_opens_a_new_workbook_and_never_replaces_one(tmp_path):
    (tmp_path / "y_mm fit.xlsx").write_text("mine")
    excel = Excel(tmp_path, [None, "site", None, "ridge"])
    excel.select([*ROWS, ["S1", SPILL, 5.0]])
    assert "Left out 1 of 26 rows" in excel.press("fit")
    excel.app.selection.resize.assert_called_once_with(27, 3)
    assert excel.opened == str(tmp_path / "y_mm fit 2.xlsx")
    assert (tmp_path / "y_mm fit.xlsx").read_text() == "mine"
    model = plainfit.load(excel.opened)
    assert model.provenance.rows == 25
    assert model.predict([10]) == pytest.approx(31, abs=0.1)


def test_compare_opens_a_new_workbook(tmp_path):
    excel = Excel(tmp_path, [None, None, "x", "ridge, reptree"])
    assert excel.press("compare") == ""
    assert plainfit.load(excel.opened).predict([10]) == pytest.approx(31, abs=0.1)


def test_an_unsaved_workbooks_audit_goes_to_the_home_folder(tmp_path, home):
    excel = Excel(tmp_path, ["spt_csr"])
    excel.book.fullname = "Book1"
    assert excel.press("audit") == ""
    assert excel.opened == str(home / "SPT_CSR audit.xlsx")
    assert plainfit.load(excel.opened).name == "SPT_CSR"


def test_a_cloud_workbook_with_no_local_copy_is_like_an_unsaved_one(tmp_path, home):
    excel = Excel(tmp_path, ["spt_csr"])
    type(excel.book).fullname = PropertyMock(side_effect=xw.XlwingsError("no local path"))
    assert excel.press("audit") == ""
    assert excel.opened == str(home / "SPT_CSR audit.xlsx")


def test_with_no_workbook_open_the_add_in_is_told_so(monkeypatch):
    monkeypatch.setattr(xw, "apps", {})
    with pytest.raises(SystemExit) as stopped:
        ribbon.main("fit", 1234)
    assert f"If outcome = {stopped.value.code} Then GoTo NoWorkbook" in bridge_source("python")


def test_a_name_is_added_after_those_that_it_calls(tmp_path):
    steps = {f"s_{n}": f"x + {n}" for n in range(300)} | {
        "y": "+".join(f"s_{n}" for n in range(300))
    }
    long = plainfit.export(model_of(steps, [Input(symbol="x")]), tmp_path / "long.json")
    for model in (str(long), "SETTLEMENT_POHANG_FOREST"):
        excel = Excel(tmp_path, [model])
        excel.press("add_functions")
        order = list(excel.added)
        uses = [(n, w) for n in order for w in re.findall(r"\w+", excel.added[n]) if w in order]
        assert uses
        assert all(order.index(used) < order.index(name) for name, used in uses)


def test_cancelling_or_a_mistake_writes_nothing(tmp_path):
    assert Excel(tmp_path, [""]).press("fit") == ""
    assert "no column 'z'" in Excel(tmp_path, ["z"]).press("fit")
    excel = Excel(tmp_path, [])
    excel.select([["x", "y"]], shape=(1, 2))
    assert "Select the table first" in excel.press("compare")
    assert not list(tmp_path.glob("*.xlsx"))


@pytest.fixture
def model_file(tmp_path):
    return plainfit.export(AWKWARD_MODEL, tmp_path / "m.json").name


def test_added_functions_calculate_with_no_add_in(tmp_path, model_file):
    excel = Excel(tmp_path, [model_file])
    excel.book.sheet_names = ["Sheet1", "constants_awkward"]
    assert "Type =AWKWARD(" in excel.press("add_functions")
    [title] = excel.book.sheets.add.call_args.args
    assert title == "Constants_AWKWARD_2"
    book = ironcalc.create("mine", "en", "UTC")
    book.add_sheet(title)
    constants = excel.book.sheets.add.return_value["A1"].value
    for (row, column), value in np.ndenumerate(np.array(constants, dtype=object)):
        book.set_user_input(1, row + 1, column + 1, str(value))
    for name, formula in excel.added.items():
        book.new_defined_name(name, None, formula.removeprefix("="))
    book.set_user_input(0, 1, 1, '=AWKWARD(2,0.25,1,"sand")')
    book.evaluate()
    expected = AWKWARD_MODEL.predict([2, 0.25, 1, "sand"])[0]
    assert book.get_cell_value(0, 1, 1) == pytest.approx(expected, rel=1e-9)


def test_a_users_name_is_never_replaced(tmp_path, model_file):
    excel = Excel(tmp_path, [model_file], names=["Sheet1!awkward_raw"])
    assert "already has the name AWKWARD_RAW" in excel.press("add_functions")
    assert not excel.added
    excel.book.sheets.add.assert_not_called()


def test_a_name_that_excel_refuses_undoes_the_rest(tmp_path, model_file):
    excel = Excel(tmp_path, [model_file])
    excel.refused = "AWKWARD_RAW"
    assert excel.press("add_functions") == "Excel refused the name AWKWARD_RAW"
    assert not excel.added
    excel.book.sheets["Constants_AWKWARD"].delete.assert_called_once()


def test_fit_takes_an_equation(tmp_path):
    excel = Excel(tmp_path, [None, "site", None, "y = A*x + B"])
    excel.press("fit")
    constants = plainfit.load(excel.opened).provenance.constants
    assert {c.name: c.value for c in constants} == pytest.approx({"A": 3, "B": 1}, abs=0.1)
