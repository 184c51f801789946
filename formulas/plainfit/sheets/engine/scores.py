"""The measures as live formulas, in functions that Excel 2010 and LibreOffice have.

Each formula gives what `plainfit.measures.score` gives, or UNDEFINED for NaN.
"""

from plainfit.measures.outcomes import CONFUSION, SUREST, THRESHOLD
from plainfit.measures.scores import DECIMALS, NO_SPREAD, WITHIN_20
from plainfit.sheets.engine.book import Formula

UNDEFINED = "n/a"
OUTCOME_WORKING = ("rounded", "log loss", "rank")
MOST_RANKED = 3000  # rows: each one's rank reads all the others


def ratio_formula(measured_cell: str, predicted_cell: str, *, log: bool = False) -> Formula:
    """One row's ratio. It is empty text, which the measures pass over, where there is none."""
    if log:
        return Formula(f"POWER(10,{predicted_cell}-{measured_cell})")
    return Formula(f'IF({measured_cell}>0,{predicted_cell}/{measured_cell},"")')


def log_ratio_formula(ratio_cell: str) -> Formula:
    return Formula(f'IF(N({ratio_cell})>0,LN({ratio_cell}),"")')


def score_formulas(
    measured_range: str, predicted_range: str, ratio_range: str = "", log_ratio_range: str = ""
) -> dict[str, Formula]:
    """The formulas, by the keys of MEASURES. In the first two ranges a row is two numbers or blank.

    The measures of the ratio need a range of `ratio_formula` cells, and the lognormal share one of
    `log_ratio_formula` cells as well. Without those ranges they are left out.
    """
    y, p = measured_range, predicted_range
    squares = f"SUMPRODUCT(POWER({p}-{y},2))"
    formulas = {
        "rows": f"COUNT({p})",
        "r": f"IF(AND(MAX({p})>MIN({p}),MAX({y})>MIN({y})),CORREL({y},{p}),NA())",
        "r2": f"IF(MAX({y})>MIN({y}),1-{squares}/DEVSQ({y}),NA())",
        "rmse": f"SQRT({squares}/COUNT({y}))",
        "mae": f"SUMPRODUCT(ABS({p}-{y}))/COUNT({y})",
        # SUMPRODUCT makes old Excel take the ranges whole, with no array formula.
        "max_error": f"SUMPRODUCT(MAX(ABS({p}-{y})))",
    }
    if ratio_range:
        formulas |= _ratio_formulas(ratio_range)
    if ratio_range and log_ratio_range:
        formulas["within_20_lognormal"] = _lognormal_share(ratio_range, log_ratio_range)
    return _or_undefined(formulas)


def outcome_working(measured: str, predicted: str, rounded: str, column: str) -> list[Formula]:
    """One row's OUTCOME_WORKING, the first of which is the cell `rounded` of the range `column`."""
    return [
        Formula(f"ROUND({predicted},{DECIMALS})"),
        Formula(f"-LN({_kept(f'IF({measured}=1,{predicted},1-{predicted})')})"),
        # Rows that tie share the mean of their ranks.
        Formula(f"(RANK({rounded},{column},1)+COUNT({column})+1-RANK({rounded},{column},0))/2"),
    ]


def outcome_formulas(
    y: str, p: str, rounded: str, losses: str, ranks: str = ""
) -> dict[str, Formula]:
    """By the keys of OUTCOME_MEASURES, over the ranges of outcomes, probabilities and working."""
    counts = {
        key: f'COUNTIFS({y},{was},{rounded},"{">=" if said else "<"}"&{THRESHOLD})'
        for key, (was, said) in CONFUSION.items()
    }
    yeses, mean = f"SUM({y})", f"AVERAGE({y})"
    guessing = f"{mean}*LN({_kept(mean)})+(1-{mean})*LN({_kept(f'1-{mean}')})"
    formulas = {
        "rows": f"COUNT({p})",
        "log_loss": f"AVERAGE({losses})",
        "brier": f"SUMPRODUCT(POWER({p}-{y},2))/COUNT({y})",
        "accuracy": f"({counts['true_yes']}+{counts['true_no']})/COUNT({y})",
        "skill": f"IF(MAX({y})>MIN({y}),1+AVERAGE({losses})/({guessing}),NA())",
    }
    if ranks:  # Mann and Whitney's U, over the number of pairs
        above = f"SUMIF({y},1,{ranks})-{yeses}*({yeses}+1)/2"
        formulas["auc"] = f"({above})/({yeses}*(COUNT({y})-{yeses}))"
    return _or_undefined(formulas | counts)


def _kept(probability: str) -> str:
    return f"MIN(MAX({probability},{SUREST}),{1 - SUREST})"


def _or_undefined(formulas: dict[str, str]) -> dict[str, Formula]:
    return {key: Formula(f'IFERROR({formula},"{UNDEFINED}")') for key, formula in formulas.items()}


def _ratio_formulas(ratio: str) -> dict[str, str]:
    count, (low, high) = f"COUNT({ratio})", WITHIN_20
    # PERCENTILE puts the i-th value at (i - 1)/(n - 1); the pile paper puts it at i/(n + 1).
    p50, p90 = (f"PERCENTILE({ratio},({p}*({count}+1)-1)/({count}-1))" for p in (0.5, 0.9))
    return {
        "ratio_rows": count,
        "ratio_mean": f"AVERAGE({ratio})",
        "ratio_sd": f"STDEV({ratio})",
        "p50": p50,
        "p90": p90,
        # Joined with &, a number takes the reader's own decimal separator.
        "within_20": f'COUNTIFS({ratio},">="&{low},{ratio},"<="&{high})/{count}',
    }


def _lognormal_share(ratio: str, logs: str) -> str:
    spread = f"MAX(STDEV({logs}),{NO_SPREAD:G})"
    low, high = (f"NORMDIST(LN({end}),AVERAGE({logs}),{spread},TRUE)" for end in WITHIN_20)
    return f"({high}-{low})*COUNT({logs})/COUNT({ratio})"
