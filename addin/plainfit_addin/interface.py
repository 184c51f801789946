"""What the add-in offers in Excel: its worksheet functions and its ribbon's buttons."""

from dataclasses import dataclass

ADDIN_NAME = "plainfit-python.xlam"
NO_WORKBOOK = 3  # the exit status by which Python says so, having no window to say it in
ARGUMENT_HELP = {
    "data": "The table, with its row of headings.",
    "target": "The heading of the column to predict, or an equation like Cc = a*(e0 - b).",
    "kind": "auto (the default), mars, gp, forest, ...; or an equation or catalogue name.",
    "use": "The headings of the inputs, in cells or separated by commas. Default: every number.",
    "group": "A column whose rows are held out together, or none. Default: a site or borehole.",
    "model": "A cell with PF_FIT, a catalogue name, or the path of a model file.",
    "inputs": "One case a row: under a row of headings, or else in the order of the arguments.",
}


@dataclass(frozen=True)
class Function:
    name: str
    python: str  # in plainfit_addin.functions
    purpose: str
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    numeric: bool = False  # whatever is not a number becomes #N/A
    fits: bool = False  # slow, so not run for the Function Wizard's preview


@dataclass(frozen=True)
class Button:
    job: str  # in plainfit_addin.commands
    label: str
    image: str
    tip: str

    @property
    def callback(self) -> str:
        return f"Plainfit_{self.job}"


_ROWS = ("model", "inputs")
FUNCTIONS = (
    Function(
        "PF_FIT",
        "fit_table",
        "Fits a model to a table, and returns a handle for the other PF_ functions.",
        ("data", "target"),
        ("kind", "use", "group"),
        fits=True,
    ),
    Function(
        "PF_PREDICT", "predict_rows", "The result for each row, or #N/A.", _ROWS, numeric=True
    ),
    Function(
        "PF_INTERVAL",
        "interval_rows",
        "The two ends of each row's 90 % prediction interval.",
        _ROWS,
        numeric=True,
    ),
    Function("PF_STATUS", "status_rows", "OK, or each row's refusal or caution in words.", _ROWS),
    Function(
        "PF_EQUATION", "equation_rows", "The inputs and the equation, a step a row.", ("model",)
    ),
    Function("PF_SCORES", "score_rows", "Held-out scores beside training scores.", ("model",)),
    Function("PF_IMPORTANCE", "importance_rows", "How much each input matters.", ("model",)),
)
BUTTONS = (
    Button("fit", "Fit table", "ChartTrendline", "Fit the selected table, into a new workbook."),
    Button("compare", "Compare models", "ChartInsert", "Rank several kinds of model."),
    Button("audit", "Audit workbook", "TracePrecedents", "Open a model as step-by-step formulas."),
    Button(
        "add_functions",
        "Add functions",
        "FunctionWizard",
        "Add a model's named functions to this workbook, which then needs no add-in.",
    ),
)
