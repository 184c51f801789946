"""The shared look, as XlsxWriter format properties. Combine them with |."""

from typing import Any

Style = dict[str, Any]

NAVY, GREY, RULE, PALE = "#1F3864", "#595959", "#BFBFBF", "#EAEFF7"
# Okabe and Ito's colours, which stay apart for colour-blind readers, then darker ones.
PALETTE = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"),
    *("#882255", "#999933", "#332288", "#888888", "#117733", "#AA4499", "#661100"),
)

PLAIN: Style = {"font_name": "Calibri", "font_size": 10, "valign": "top"}
TITLE = PLAIN | {"font_size": 16, "bold": True, "font_color": NAVY}
SECTION = PLAIN | {"font_size": 11, "bold": True, "font_color": NAVY, "valign": "bottom"}
PARAGRAPH = PLAIN | {"text_wrap": True}
NOTE = PARAGRAPH | {"font_color": GREY}
WARNING = PARAGRAPH | {"font_color": "#7F3F00", "bg_color": "#FDF0DD"}
HEADING = PARAGRAPH | {"bold": True, "font_color": "#FFFFFF", "bg_color": NAVY, "valign": "vcenter"}
NUMBER_HEADING = HEADING | {"align": "right"}
WORKING_HEADING = NUMBER_HEADING | {"bg_color": "#7F7F7F"}

_RULED = PLAIN | {"bottom": 1, "bottom_color": "#D9D9D9"}
TEXT = _RULED | {"text_wrap": True}
LABEL = TEXT | {"bold": True}
STATUS = TEXT | {"indent": 1, "align": "left"}
CODE = TEXT | {"font_name": "Consolas", "font_size": 9}
NAME = _RULED | {"indent": 1, "align": "left"}  # one line, after a column of numbers
NUMBER = _RULED | {"align": "right"}
RESULT = NUMBER | {"bold": True, "bg_color": PALE}
WORKING = NUMBER | {"font_color": GREY}
ENTRY = NUMBER | {"font_color": "#0000FF", "bg_color": "#FFFBE6"}
TEXT_ENTRY = ENTRY | {"align": "left"}

GOOD: Style = {"font_color": "#1E6B2E"}
BAD: Style = {"font_color": "#9C0006", "bg_color": "#FFC7CE"}
DOUBTFUL: Style = {"font_color": "#7F3F00", "bg_color": "#FDF0DD"}

# Fixed decimals alone would show a small result as a plausible 0.000.
ANY_SIZE: Style = {"num_format": "[>=100]0.0;[>=0.1]0.000;General"}


def decimals(places: int, style: Style = NUMBER) -> Style:
    return style | {"num_format": "0." + "0" * places if places > 0 else "0"}


def suited_to(magnitude: float, style: Style = NUMBER) -> Style:
    """`style` with the decimals that show about four digits of numbers of this size."""
    if not 1e-4 <= abs(magnitude) < 1e9:
        return style | {"num_format": "0.000E+00"} if magnitude else style
    return decimals(3 - int(f"{magnitude:e}".split("e")[1]), style)
