"""The part of a LAMBDA that takes ranges, and calculates one case for each of their cells."""

from collections.abc import Mapping, Sequence

from plainfit.model import REFUSED, Input

UNLIKE = f"{REFUSED} the ranges must all have the same number of rows and of columns."
LOCALS = ("shapes", "shape", "grid", "results")
_MAX_COLUMNS = 16_384


def spilled(
    inputs: Sequence[Input],
    arguments: Sequence[str],
    local: Mapping[str, str],
    one_case: str,
    unlike: str,
) -> str:
    """A formula that maps the LAMBDA `one_case` over `arguments`, or is `unlike` for two shapes.

    `local` spells each of LOCALS. A shape is one number, which is 0 for a single value.
    """
    shapes, shape, grid, results = (local[name] for name in LOCALS)
    each = (f"IFERROR((ROWS({x})-1)*{_MAX_COLUMNS}+COLUMNS({x})-1,0)" for x in arguments)
    filled = (f"IF({grid},{_cells(*pair)})" for pair in zip(inputs, arguments, strict=True))
    return (
        f"_xlfn.LET({shapes},_xlfn.HSTACK({','.join(each)}),{shape},MAX({shapes}),"
        f"{grid},_xlfn.SEQUENCE(INT({shape}/{_MAX_COLUMNS})+1,MOD({shape},{_MAX_COLUMNS})+1),"
        f"IF(SUM({shapes}*({shape}-{shapes}))>0,{unlike},"
        f"_xlfn.LET({results},_xlfn.MAP({','.join(filled)},{one_case}),"
        f"IF({shape}=0,INDEX({results},1,1),{results}))))"
    )


def _cells(item: Input, argument: str) -> str:
    """With empty text for a blank, which would otherwise pass through IF as 0."""
    cells = f'IF(ISBLANK({argument}),"",{argument})'
    return f'IF(_xlfn.ISOMITTED({argument}),"",{cells})' if item.optional else cells
