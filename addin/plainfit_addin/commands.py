"""The ribbon's jobs. Each writes only new files, new sheets and new names."""

from collections.abc import Callable
from contextlib import ExitStack
from itertools import chain, count
from pathlib import Path
from typing import Any

from plainfit import catalogue
from plainfit.errors import ExportError
from plainfit.expression.names import symbol_for
from plainfit.fitting.data.columns import default_group
from plainfit.fitting.data.selection import NO_GROUP
from plainfit.fitting.kinds import DEFAULT_KIND, KINDS
from plainfit.model import Model
from plainfit.printing.excel import named_functions
from plainfit.printing.excel.constants import constants_sheets
from plainfit.sheets.engine.live import check_size
from plainfit.tables import read_table
from plainfit.workflows.export import export
from plainfit_addin.host import Host
from plainfit_addin.store import find_model, kind_or_equation

_LONGEST_LIST = 700  # VBA's InputBox shows about 1,000 characters


def fit(host: Host) -> None:
    from plainfit.workflows.fit import fit as fit_table

    table, choices = _table_and_columns(host)
    question = (
        f"Which kind of model? One of: {', '.join(KINDS)}.\n\nOr type your own equation, like "
        "Cc = a*(e0 - b), or a catalogue name to recalibrate."
    )
    choices |= kind_or_equation(host.ask(question, DEFAULT_KIND))
    _open_result(host, "fit", fit_table, table, choices)


def compare(host: Host) -> None:
    from plainfit.workflows.candidates import DEFAULT_MODELS
    from plainfit.workflows.compare import compare as compare_models

    table, choices = _table_and_columns(host)
    models = host.ask("Which kinds or catalogue equations?", ", ".join(DEFAULT_MODELS))
    _open_result(host, "comparison", compare_models, table, choices | {"models": models})


def audit(host: Host) -> None:
    model = _chosen_model(host)
    host.open(export(model, _new_file(host, f"{model.name} audit")))


def add_functions(host: Host) -> None:
    model = _chosen_model(host)
    check_size(model)
    sheets, columns = constants_sheets(model, host.sheet_names())
    # Each comes after the names that it calls, or Excel might take those for the add-in's VBA.
    names = [*columns, *named_functions(model, stored=False, neighbours=host.names())]
    taken = {name.lower() for name in host.names()}
    if clashes := [name.name for name in names if name.name.lower() in taken]:
        raise ExportError(
            f"This workbook already has the name {clashes[0]}, so nothing was added. "
            "Delete it in the Name Manager, or use a model with another name."
        )
    with ExitStack() as undo:
        for sheet, table in sheets.items():
            host.add_sheet(sheet, [list(table.columns), *table.values.tolist()])
            undo.callback(host.delete_sheet, sheet)
        for name in names:
            host.add_name(name)
            undo.callback(host.delete_name, name.name)
        undo.pop_all()
    host.tell(f"Type ={model.signature} in any cell. It needs Excel 365 or 2024, and no add-in.")


def _open_result(
    host: Host, noun: str, job: Callable[..., object], table: Any, choices: dict[str, Any]
) -> None:
    path, notices = _new_file(host, f"{symbol_for(choices['target'])} {noun}"), list[str]()
    job(table, output=path, on_notice=notices.append, **choices)
    host.open(path)
    if notices:
        host.tell("\n".join(notices))


def _table_and_columns(host: Host) -> tuple[Any, dict[str, Any]]:
    table = read_table(host.selected_rows())
    listed = f"\n\nThe columns are: {', '.join(table.headings)[:_LONGEST_LIST]}"
    numeric = [column.heading for column in table.columns if column.is_numeric] or [""]
    target = table.column(host.ask(f"Which column is to be predicted?{listed}", numeric[-1]))
    question = "Which column groups related rows, such as the site? They are held out together."
    found = default_group(table, [target])
    group = host.ask(question + listed, found.heading if found else NO_GROUP)
    inputs = host.ask(f"Which columns are the inputs, separated by commas?{listed}", "all numbers")
    return table, {
        "target": target.heading,
        # With no group to turn off, the fit is left to notice rows that drift with their order.
        "group": group if found or group.lower() != NO_GROUP else None,
        "inputs": None if inputs.lower() == "all numbers" else [inputs],
    }


def _chosen_model(host: Host) -> Model:
    question = "Which model? Give a PF_FIT handle, the path of a model file, or one of:\n\n"
    name = host.ask(question + ", ".join(catalogue.names())[:_LONGEST_LIST], host.selected_text())
    return find_model(name, str(host.folder or ""))


def _new_file(host: Host, stem: str) -> Path:
    """Beside the workbook, or in the user's own folder, under a name that no file has."""
    folder = host.folder or Path.home()
    paths = (folder / f"{stem}{ending}.xlsx" for ending in chain([""], (f" {n}" for n in count(2))))
    return next(path for path in paths if not path.exists())
