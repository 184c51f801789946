"""Models as VBA, whose functions need no Python."""

from collections.abc import Sequence

from plainfit.errors import ExportError
from plainfit.model import Model
from plainfit.options import option
from plainfit.printing import wording
from plainfit.printing.excel import check_function_name
from plainfit.printing.vba import language
from plainfit.printing.vba.procedures import ModelCode, model_code
from plainfit.version import __version__

DESCRIBE = "DescribeFunctions"
MAX_MODULE_LINES = 60_000  # the editor cannot hold 65,535
_MODULE_STRINGS = 50_000  # LibreOffice cannot compile a module with over 65,535 characters of them
_OPENING = f"""\
' Written by plainfit {__version__}. Each function takes single values, or ranges of one shape.
' NAME returns #N/A where a check refuses, NAME_STATUS says why, and NAME_RAW is the bare equation.
' Run {DESCRIBE} to see help on the arguments in the Function Wizard.
Option Explicit"""


def vba_source(models: Sequence[Model]) -> str:
    """One module, as a .bas file: ASCII, with the Windows line ends that importing needs."""
    project = _project_scope(models)
    name = _module_name(models[0], project)
    codes = [model_code(model, project) for model in models]
    return _module(name, _body(codes, [text for code in codes for text in code.constants]))


def vba_modules(models: Sequence[Model]) -> dict[str, str]:
    """By name, a module for each model, and further ones for tables of constants."""
    project, modules = _project_scope(models), {}
    for model in models:
        name = _module_name(model, project)
        code = model_code(model, project)
        inside, *beside = [*language.batches(code.constants, _MODULE_STRINGS)] or [[]]
        if sum(map(len, (*code.procedures, *inside))) > _MODULE_STRINGS:
            inside, beside = [], [batch for batch in (inside, *beside) if batch]
        modules[name] = _module(name, _body([code], inside))
        for batch in beside:
            name = _module_name(model, project)
            shared = (text.replace("Private", "Public", 1) for text in batch)
            modules[name] = _module(name, ["Option Explicit", *shared])
    return modules


def _project_scope(models: Sequence[Model]) -> language.Scope:
    wording.check_function_names(models)
    functions = [wording.function_name(m, part) for m in models for part in wording.purposes(m)]
    taken = {*language.reserved_names(), DESCRIBE.lower()}
    for name in functions:
        check_function_name(name)
        if name.lower() in taken:
            raise ExportError(
                f"A VBA function cannot be called {name}. Export it with another {option('name')}."
            )
    return language.Scope([*taken, *functions])


def _module_name(model: Model, project: language.Scope) -> str:
    return project.claim(f"Model_{model.name}"[:27])  # at most 31, once it is numbered


def _body(codes: Sequence[ModelCode], constants: Sequence[str]) -> list[str]:
    case = [f"Private {name} As {kind}" for name, kind in language.CASE_VARIABLES.items()]
    declarations = [_OPENING, *case, *(line for code in codes for line in code.declarations)]
    procedures = [text for code in codes for text in code.procedures]
    procedures.append(language.procedure(f"Public Sub {DESCRIBE}()", [c.describe for c in codes]))
    return ["\n".join(declarations), *procedures, *language.helpers_for(procedures), *constants]


def _module(name: str, blocks: Sequence[str]) -> str:
    source = f'Attribute VB_Name = "{name}"\n' + "\n\n".join(blocks) + "\n"
    if source.count("\n") > MAX_MODULE_LINES:
        raise ExportError(
            f"This needs over {MAX_MODULE_LINES:,} lines of VBA. Export fewer models."
        )
    return source.replace("\n", "\r\n")
