"""Excel's limits and naming rules. IronCalc and LibreOffice are more lenient, so we check."""

import re

from plainfit.errors import ExportError
from plainfit.expression.names import IDENTIFIER, looks_like_reference, symbol_for
from plainfit.options import option

MAX_CHARACTERS = 8_192
MAX_LEVELS = 64
MAX_ARGUMENTS = 255
MAX_PARAMETERS = 253
MAX_LITERAL = 255
MAX_COMMENT = 255

LITERAL = re.compile(r'"(?:[^"]|"")*"')
# What openpyxl's list of Excel 2007 functions lacks: later ones, and the macro-sheet functions.
_OTHER_FUNCTIONS = """
    ACOT ACOTH AGGREGATE ARABIC ARRAYTOTEXT BASE BITAND BITLSHIFT BITOR BITRSHIFT BITXOR BYCOL
    BYROW CHOOSECOLS CHOOSEROWS COMBINA CONCAT COT COTH CSC CSCH DATEDIF DAYS DECIMAL DROP
    ENCODEURL EXPAND FILTER FILTERXML FORMULATEXT GAMMA GAUSS GROUPBY HSTACK IFNA IFS IMAGE
    ISFORMULA ISOMITTED ISOWEEKNUM LAMBDA LET MAKEARRAY MAP MAXIFS MINIFS MUNIT NUMBERVALUE
    PDURATION PERCENTOF PERMUTATIONA PHI PIVOTBY PY RANDARRAY REDUCE REGEXEXTRACT REGEXREPLACE
    REGEXTEST RRI SCAN SEC SECH SEQUENCE SHEET SHEETS SINGLE SORT SORTBY STOCKHISTORY SWITCH TAKE
    TEXTAFTER TEXTBEFORE TEXTJOIN TEXTSPLIT TOCOL TOROW TRANSLATE TRIMRANGE UNICHAR UNICODE UNIQUE
    VALUETOTEXT VSTACK WEBSERVICE WRAPCOLS WRAPROWS XLOOKUP XMATCH XOR ABSREF ACTIVATE ALERT
    ALIGNMENT ARGUMENT AXES BEEP BORDER BREAK CALCULATION CALL CALLER CLEAR CLOSE COMBINATION
    CONSOLIDATE COPY CUT DEMOTE DEREF DIRECTORY DISPLAY DOCUMENTS DUPLICATE ECHO ELSE ERROR
    EVALUATE EXEC EXECUTE EXTRACT FCLOSE FILES FONT FOPEN FOR FORMULA FPOS FREAD FSIZE FULL FWRITE
    GOTO GRIDLINES GROUP HALT HELP HIDE INITIATE INPUT INSERT JUSTIFY LEGEND LINKS MESSAGE MOVE
    NAMES NEW NEXT NOTE OPEN OUTLINE OVERLAY PARSE PASTE PATTERNS PAUSE PLACEMENT POKE PRECISION
    PREFERRED PRINT PROMOTE QUIT REFTEXT REGISTER RELREF REQUEST RESTART RESULT RESUME RETURN RUN
    SAVE SCALE SELECT SELECTION SERIES SIZE SPELLING SPLIT STEP SUBTOTAL TABLE TERMINATE TEXTREF
    UNDO UNGROUP UNHIDE UNREGISTER VOLATILE WAIT WHILE WINDOWS WORKGROUP WORKSPACE ZOOM
"""


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2


def check_formula(formula: str, place: str) -> None:
    """Refuse a formula that Excel would call corrupt. `formula` is as stored, with prefixes."""
    if len(formula) < 2 * MAX_LEVELS:
        return
    problem = ""
    literals = LITERAL.findall(formula)
    bare = LITERAL.sub("", formula)
    if utf16_length(formula) > MAX_CHARACTERS:
        problem = f"{MAX_CHARACTERS:,} characters"
    elif any(utf16_length(text[1:-1].replace('""', '"')) > MAX_LITERAL for text in literals):
        problem = f"{MAX_LITERAL} characters of text"
    elif bare.count("(") > MAX_LEVELS or bare.count(",") >= MAX_ARGUMENTS:
        problem = _nesting_problem(bare)
    if problem:
        raise ExportError(f"{place} needs more than Excel's limit of {problem} in one formula.")


def _nesting_problem(formula: str) -> str:
    arguments = [1]
    for sign in re.findall(r"[(),]", formula):
        if sign == "(":
            arguments.append(1)
        elif sign == ",":
            arguments[-1] += 1
        else:
            arguments.pop()
        if len(arguments) - 1 > MAX_LEVELS:
            return f"{MAX_LEVELS} levels"
        if arguments[-1] > MAX_ARGUMENTS:
            return f"{MAX_ARGUMENTS} arguments"
    return ""


def _is_built_in(name: str) -> bool:
    from openpyxl.utils import FORMULAE

    return name.upper() in FORMULAE or name.upper() in _OTHER_FUNCTIONS.split()


def function_name_for(text: str) -> str:
    """A valid function name from any text, such as the target's heading."""
    name = symbol_for(text).upper().rstrip("_")
    is_taken = _is_built_in(name) or looks_like_reference(name) or len(name) == 1
    return f"{name}_FIT" if is_taken else name


def check_function_name(name: str) -> None:
    if not IDENTIFIER.fullmatch(name):
        reason = "use a letter, then up to 79 letters, digits or _"
    elif looks_like_reference(name):
        reason = "it looks like a cell"
    elif len(name) == 1:
        reason = "in other languages, Excel takes one letter for a row or a column"
    elif _is_built_in(name):
        reason = "Excel has a function of that name"
    else:
        return
    better = option("name", function_name_for(name))
    raise ExportError(f"{name!r} cannot name a function: {reason}. Try {better}.")
