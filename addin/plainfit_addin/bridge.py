"""The VBA module and the ribbon that connect Excel to one Python interpreter.

Only the code that loads xlwings' DLL is taken from its template. The rest of the template lets
the active workbook choose the interpreter, the import path and embedded code.
"""

import re
import shlex
from importlib.metadata import distribution, version
from pathlib import Path
from xml.sax.saxutils import quoteattr

from pyopenvba import ExcelFile  # type: ignore[import-untyped]

from plainfit.errors import ExportError
from plainfit.printing.vba.language import help_string, indented, procedure, string
from plainfit_addin.interface import ARGUMENT_HELP, BUTTONS, FUNCTIONS, NO_WORKBOOK, Function
from plainfit_addin.package import template

BRIDGE_MODULE = "PlainfitPython"
APPLESCRIPT = "plainfit.applescript"
# Excel's current folder may be a received workbook's. -P keeps it off the import path, and
# leaving it does the same for worker processes.
_SAFE_PATH = "-P"
_OPENING = "import os, sys; os.chdir(sys.exec_prefix); "
_LOG = "plainfit.log"
# On macOS, xlwings' script keeps the log and reads the user's profile.
_WINDOWS_OPENING = (
    f"{_OPENING}sys.stderr = open(os.path.join(os.environ['TEMP'], '{_LOG}'), 'a', 1, 'utf-8'); "
    "import plainfit_addin.conda as c; c.activate(); "
)
_IN_WIZARD = 'If (Not Application.CommandBars("Standard").Controls(1).Enabled) Then Exit Function'


def bridge_source(interpreter: str) -> str:
    # xlwings splits its parameters at |, and Windows and the DLL expand %NAME% and $(NAME).
    if found := re.search(r'[|"%]|\$\(', interpreter):
        raise ExportError(f"Excel cannot start {interpreter}, as its path holds {found.group()}.")
    declarations, procedures = _from_xlwings()
    callbacks = (
        procedure(f"Public Sub {b.callback}(ByVal control As Object)", [f'RunCommand "{b.job}"'])
        for b in BUTTONS
    )
    return template(
        "PlainfitPython.bas",
        xlwings_declarations=declarations,
        xlwings_procedures=procedures,
        functions="\n\n".join(map(_wrapper, FUNCTIONS)),
        descriptions=indented(map(_description, FUNCTIONS)),
        callbacks="\n\n".join(callbacks),
        interpreter=string(interpreter),
        windows_python=string(f'"{interpreter}" {_SAFE_PATH}'),
        mac_python=string(f"{shlex.quote(interpreter)} {_SAFE_PATH}"),
        mac_opening=_OPENING,
        windows_opening=_WINDOWS_OPENING,
        log=_LOG,
        no_workbook=str(NO_WORKBOOK),
        script=APPLESCRIPT,
    )


def ribbon_xml() -> str:
    buttons = "".join(
        f'<button id="plainfit_{b.job}" label={quoteattr(b.label)} supertip={quoteattr(b.tip)} '
        f'imageMso="{b.image}" size="large" onAction="{b.callback}"/>'
        for b in BUTTONS
    )
    return (
        '<customUI xmlns="http://schemas.microsoft.com/office/2009/07/customui"><ribbon><tabs>'
        f'<tab id="plainfit" label="plainfit"><group id="plainfit_models" label="Models">{buttons}'
        "</group></tab></tabs></ribbon></customUI>"
    )


def applescript() -> bytes:
    """xlwings' script that starts Python on macOS, under its licence."""
    notice = _xlwings_module().partition("'Attribute")[0]
    licence = "".join(f"#{line[1:]}\n" for line in notice.splitlines() if line.startswith("'"))
    script = _xlwings_file(f"xlwings-{version('xlwings')}.applescript").read_bytes()
    return script + f"\n{licence}".encode()


def _xlwings_file(name: str) -> Path:
    return Path(str(distribution("xlwings").locate_file(f"xlwings/{name}")))


def _xlwings_module() -> str:
    with ExcelFile(_xlwings_file("quickstart_addin.xlam")) as book:
        return "\n".join(book.get_module("xlwings").splitlines())


def _from_xlwings() -> tuple[str, str]:
    """Its licence with its declarations, and three procedures. A cell can call any public one."""
    source = _xlwings_module()
    patterns = [
        r"^'Version.*?^#End If\s*(?=Public Const)",
        *(
            rf"^(?:Private )?(Sub|Function) {name}\(.*?^End \1"
            for name in ("XLPy", "XLPyLoadDLL", "ParentFolder")
        ),
    ]
    parts = []
    for pattern in patterns:
        if not (found := re.search(pattern, source, re.DOTALL | re.MULTILINE)):
            raise ExportError(f"plainfit does not know xlwings {version('xlwings')}. Install 0.37.")
        parts.append(re.sub(r"(?m)^( *)(Declare|Function) ", r"\1Private \2 ", found.group()))
    return parts[0].rstrip(), "\n\n".join(parts[1:])


def _wrapper(function: Function) -> str:
    """The call that xlwings would generate, but for ThisWorkbook and never the active one."""
    parameters = [*function.required, *(f"Optional {name}" for name in function.optional)]
    values = [*function.required, *function.optional, *["CallerFolder()"] * (not function.fits)]
    call = (
        f'XLPy.CallUDF("plainfit_addin.functions", "{function.python}", '
        f"Array({', '.join(values)}), ThisWorkbook, Application.Caller)"
    )
    failure = "CVErr(2042)" if function.numeric else '"Refused: " & Err.Description'
    body = [
        *[_IN_WIZARD] * function.fits,
        "On Error GoTo Failed",
        f"{function.name} = {f'NumbersOnly({call})' if function.numeric else call}",
        "Exit Function",
        "Failed:",
        f"{function.name} = {failure}",
    ]
    heading = f"Public Function {function.name}({', '.join(parameters)}) As Variant"
    return procedure(heading, body, function.purpose)


def _description(function: Function) -> str:
    arguments = (ARGUMENT_HELP[name] for name in (*function.required, *function.optional))
    return (
        f'host.MacroOptions Macro:="\'" & ThisWorkbook.Name & "\'!{function.name}", '
        f'Description:={help_string(function.purpose)}, Category:="plainfit", _\n'
        f"    ArgumentDescriptions:=Array({', '.join(map(help_string, arguments))})"
    )
