"""Small models, written out in full, for tests of whatever consumes a Model."""

from plainfit.expression import ConstantTable, parse
from plainfit.model import Check, Input, Model, Output, Step

HOSTILE = "=HYPERLINK(\"x\") {a} 'q' & <b>\nSORT(1)"


def model_of(steps, inputs, name="SAMPLE", tables=(), **parts):
    """`steps` maps names to text; the last is the result."""
    context = {
        "tables": {table.name: table for table in tables},
        "categories": {item.symbol: item.categories for item in inputs},
    }
    parsed = tuple(Step(key, parse(text, **context)) for key, text in steps.items())
    parts.setdefault("output", Output(symbol=parsed[-1].name))
    return Model(name=name, inputs=tuple(inputs), steps=parsed, **parts)


def bearing(label="Depth"):
    """Every feature of a model: limits, text and optional inputs, constants, checks, outputs."""
    inputs = [
        Input(symbol="D50", label=label, unit="m", range=(1, 10), limits=(0.5, 11), typical=4),
        Input(symbol="soil", categories=("sand", 'stiff "blue" clay')),
        Input(symbol="e", range=(0, 100), optional=True),
    ]
    steps = {
        "BF1": "max(0, D50 - 3)",
        "E": 'soil == "sand"',
        "layers": "sum_rows(bands, [gain]*max(0, D50 - [top]))",
        "q": "10 + 2*BF1 - 12*E + layers + if(given(e), e, 0)",
        "low": "q - 1",
    }
    return model_of(
        steps,
        inputs,
        "BEARING",
        [ConstantTable("bands", ("top", "gain"), [[2, 0.5], [8, 0.25]])],
        output=Output(symbol="q", unit="kPa", range=(0, None)),
        other_outputs=(Output(symbol="low", name="lower"),),
        checks=(Check(when=parse("q > 25"), message="q is {q:1} {{high}}.", action="caution"),),
    )


CLAY = 'stiff "blue" clay'
# Arguments, then the result by hand and the status.
BEARING_CASES = [
    ([4, CLAY], 13, "OK"),
    ([4, " SAND "], 1, "OK"),
    ([4, "sand", 7], 8, "OK"),
    ([10, CLAY], 28.5, "Caution: q is 28.5 {high}."),
    (
        [11, CLAY],
        31.25,
        "Caution: Depth is outside the data, which cover 1 to 10 m. q is 31.3 {high}.",
    ),
    ([12, CLAY], None, "Refused: Depth must be 0.5 to 11 m (the data cover 1 to 10 m)."),
    (["4", CLAY], None, "Refused: Depth must be one number (1 to 10 m)."),
    ([4, "peat"], None, f"Refused: soil must be one of: sand, {CLAY}."),
    ([4, "sand", "x"], None, "Refused: e must be left out or one number (0 to 100)."),
    ([4, "sand", 101], None, "Refused: e must be 0 to 100."),
    ([1, "sand"], None, "Refused: the result is not plausible: q should be at least 0 kPa."),
]
