"""A model from wherever it is kept."""

from pathlib import Path

from plainfit import catalogue
from plainfit.errors import ModelError, suggestion
from plainfit.files import PathLike, is_untouched
from plainfit.model import Model
from plainfit.model.file import MAX_MODEL_BYTES, from_json

ModelSource = Model | PathLike
_WORKBOOKS = (".xlsx", ".xlsm")
_SUFFIXES = (".json", ".toml", *_WORKBOOKS)


def file_of(source: ModelSource) -> Path | None:
    """The file that `source` names, without any #NAME; None for a Model or a catalogue name."""
    if isinstance(source, Model):
        return None
    for path in (Path(source), Path(str(source).rpartition("#")[0])):
        if path.suffix.lower() in _SUFFIXES:
            return path
    return None


def is_users_workbook(source: str) -> bool:
    """Whether `source` is a workbook that plainfit did not write."""
    if Path(source).suffix.lower() not in _WORKBOOKS or not Path(source).is_file():
        return False
    from plainfit.archive import has_sheet
    from plainfit.sheets.engine.embedded import RECORDS_SHEET

    return not has_sheet(source, RECORDS_SHEET)


def load(source: ModelSource) -> Model:
    """The model that `source` names: a catalogue entry, a .json or .toml file, or our workbook.

    FILE#NAME picks one model from a file that holds several.
    """
    models = load_all(source)
    if len(models) > 1:
        names = ", ".join(model.name for model in models)
        raise ModelError(f"{source} holds {names}. Pick one, as in {source}#{models[0].name}.")
    return models[0]


def load_all(source: ModelSource) -> list[Model]:
    if isinstance(source, Model):
        return [source]
    path = file_of(source)
    if path is None:
        if Path(source).suffix:
            raise ModelError(f"{source} is not a model: that is a {' or '.join(_SUFFIXES)} file.")
        return [catalogue.load_entry(str(source))]
    models = _read(path)
    if path == Path(source):
        return models
    wanted, names = str(source).rpartition("#")[2], [model.name for model in models]
    if found := [model for model in models if model.name.lower() == wanted.lower()]:
        return found[:1]
    raise ModelError(f"{path} holds {', '.join(names)}, not {wanted}.{suggestion(wanted, names)}")


def _read(path: Path) -> list[Model]:
    if not path.is_file():
        raise ModelError(f"There is no file {path}.")
    if path.suffix.lower() == ".toml":
        return [catalogue.load_toml(path)]
    if path.suffix.lower() in _WORKBOOKS:
        return _workbook_models(path)
    with path.open("rb") as file:
        return from_json(file.read(MAX_MODEL_BYTES + 1))


def _workbook_models(path: Path) -> list[Model]:
    """The models that it embeds, unless its sheets or names now calculate something else."""
    from plainfit.sheets.engine.embedded import MODELS, read_record, stored_rows

    if (text := read_record(stored_rows(path), MODELS)) is None:
        raise ModelError(f"{path} holds no model.")
    if not is_untouched(path):
        from plainfit.sheets.verification.saved import SavedBook

        if edits := list(SavedBook(path).edits_of_models()):
            more = f" (and {len(edits) - 1:,} more)" if edits[1:] else ""
            raise ModelError(
                f"{path} has been edited, so it no longer calculates the model that it holds. "
                f"{edits[0]}{more}. `plainfit verify` lists every change. Undo them, or use the "
                "original workbook."
            )
    return from_json(text)
