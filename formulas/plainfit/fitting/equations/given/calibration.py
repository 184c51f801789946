"""A Form fitted to some rows: its steps in numbers, its constants, and what to beware of."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from plainfit.errors import TableError, listed
from plainfit.expression import Floats, Mask, Number
from plainfit.expression.nodes import SIGNIFICANT_DIGITS
from plainfit.fitting.constants import to_digits
from plainfit.fitting.constants.errors import CONFIDENCE, Uncertainty, uncertainty
from plainfit.fitting.constants.fit import LeastSquares, Solution
from plainfit.fitting.constants.robust import robust_fit
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equations.given.form import Form
from plainfit.model import FittedConstant, Step, steps_for
from plainfit.options import option

_FEWEST_DIGITS = 6
_ENTANGLED = 0.99  # a correlation
_FEW_GROUPS = 8
_STRAY = 6.0  # median errors: about four standard deviations
_RIVAL = 30  # in twice the log-likelihood: a minimum further behind is best in no fold


def least_squares(form: Form) -> LeastSquares:
    symbols = [item.symbol for item in form.inputs]
    return LeastSquares(steps_for(form.steps, [form.fitted]), symbols, form.unknowns)


def calibrate(
    form: Form, rows: Rows, *, robust: bool = False, seed: int = 0, near: Floats | None = None
) -> "Calibration":
    """`rows` hold the target in its own unit. `near` are the `minima` of some like rows."""
    scaled = rows._replace(y=form.measured(rows.X, rows.y))
    return Calibration(form, scaled, solution(form, scaled, seed, near, robust=robust), robust)


def solution(
    form: Form, scaled: Rows, seed: int, near: Floats | None, *, robust: bool = False
) -> Solution:
    problem = least_squares(form)
    if robust:
        found = robust_fit(problem, scaled, near, seed)
    else:
        found = problem.fit(scaled, seed) if near is None else problem.refit(scaled, near, seed)
    if found is None:
        example = option("start", {form.names[0]: 1})
        raise TableError(
            "No constants were found that give the equation a value in every row. Check its "
            f"logarithms, roots and powers, and any bounds, or give values like {example}."
        )
    return found


@dataclass(frozen=True, eq=False)
class Calibration:
    form: Form
    rows: Rows  # with the target on the scale of the left side
    solution: Solution
    robust: bool
    variance: float | None = None  # of a row of unit weight, if it need not be estimated
    softened: bool = False  # the outcomes were moved, since the likelihood had no maximum

    @property
    def minima(self) -> Floats:
        """The fit's constants, and any others that could be the best for most of its rows."""
        minima = self.solution.minima
        return minima.take(
            minima.losses <= minima.losses[0] * np.exp(_RIVAL / len(self.rows.y))
        ).values

    @property
    def rss(self) -> float:
        return float(self.rows.weights @ self.solution.residuals**2)

    @cached_property
    def values(self) -> list[float]:
        """In the fewest digits that fit as well, which is more where the constants cancel."""
        problem, exact = self.solution.problem, self.solution.values.tolist()
        with np.errstate(all="ignore"):
            slopes = problem.program.run(np.array([exact]), problem.linear)[1][0]
        for at, own in zip(problem.linear, slopes, strict=True):  # 1e-16 is the arithmetic's 0
            exact[at] *= bool(np.abs(exact[at] * own).max() > 1e-13 * np.abs(self.rows.y).max())
        allowed = self.solution.loss * (1 + 1e-9) + 10 * problem.loss.negligible
        for digits in range(_FEWEST_DIGITS, SIGNIFICANT_DIGITS + 1):
            short = [to_digits(value, digits) for value in exact]
            with np.errstate(all="ignore"):
                if problem.loss.total(problem.program.run(np.array([short]))[0]) <= allowed:
                    break
        return short

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """Each constant is a step of its own, and so keeps its name wherever it is printed."""
        named = zip(self.form.unknowns, self.values, strict=True)
        return *(Step(c.name, Number(v), "Fitted constant") for c, v in named), *self.form.steps

    def estimate(self, X: Floats) -> Floats:
        """In the target's own unit; NaN where the equation is undefined."""
        return self.form.values(steps_for(self.steps, [self.form.output]), X)[self.form.output]

    @np.errstate(all="ignore")
    def settles(self, X: Floats) -> Mask:
        """The rows whose result does not hang on what its own left open, such as a new soil's."""
        if not (unsettled := self.uncertainty.unsettled).any():
            return np.ones(len(X), dtype=bool)
        program = least_squares(self.form).problem(Rows(X, X[:, 0], X[:, 0])).program
        slopes = program.run(self.solution.values[None], range(len(unsettled)))[1][0].T
        effects, most = np.abs(slopes @ unsettled), np.abs(slopes) @ np.abs(unsettled)
        return np.asarray(effects.sum(axis=1) <= 1e-6 * most.sum(axis=1) + 1e-9 * self.rows.y.std())

    @property
    def has_stray_row(self) -> bool:
        """Whether some row, judged to first order by a fit without it, is far off."""
        errors = np.abs(self.rows.y - self.solution.predicted) * np.sqrt(self.rows.weights)
        errors /= np.maximum(1 - self.uncertainty.leverages, 1e-9)
        return bool(errors.max() > max(_STRAY * np.median(errors), 1e-9 * self.rows.y.std()))

    @cached_property
    def uncertainty(self) -> Uncertainty:
        return uncertainty(self.solution, self.rows.weights, self.rows.groups, self.variance)

    @property
    def constants(self) -> tuple[FittedConstant, ...]:
        found, constants = self.uncertainty, []
        for at, (unknown, value) in enumerate(zip(self.form.unknowns, self.values, strict=True)):
            ends = np.clip(value + found.margins[at] * np.array([-1, 1]), unknown.low, unknown.high)
            constants.append(
                FittedConstant(
                    name=self.form.names[at],
                    symbol=unknown.name,
                    value=value,
                    standard_error=_known(found.standard_errors[at]),
                    interval=(_known(ends[0]), _known(ends[1])),
                    correlations=tuple(map(_known, found.correlations[at].round(6))),
                    remark=self._remark(at),
                )
            )
        return tuple(constants)

    def _remark(self, at: int) -> str:
        found, unknown = self.uncertainty, self.form.unknowns[at]
        if found.held[at]:
            return "Fixed." if unknown.low == unknown.high else "Held at its bound."
        if found.idle[at]:
            return "A small change in it changes no row's result."
        if found.tangled[at]:
            return "Cannot be told apart from another."
        return "Could be zero." if found.margins[at] > abs(self.values[at]) else ""

    @property
    def basis(self) -> str:
        """How the standard errors were found."""
        groups = 0 if self.rows.groups is None else len(np.unique(self.rows.groups))
        opening = (
            f"Standard errors allow for the {groups:,} groups, by leaving out each in turn"
            if groups > 1
            else "Standard errors take the rows to be independent"
        )
        freedom = f"{self.uncertainty.freedom:,} degree{'s' * (self.uncertainty.freedom > 1)}"
        intervals = f"Intervals are of {CONFIDENCE} % confidence, on {freedom} of freedom."
        rough = " With so few groups they are rough." * (1 < groups < _FEW_GROUPS)
        return f"{opening}. {intervals}{rough}"

    @property
    def weaknesses(self) -> list[str]:
        found, words = self.uncertainty, []
        if self.softened:
            words.append(
                "The likelihood has no maximum, as when an input separates yes from no. Half a "
                "case of each was added for every constant, so that the constants stay finite."
            )
        if not self.solution.converged:
            words.append(
                "The search did not converge: the constants were still moving when it stopped. "
                f"Simplify the equation, or limit its constants with {option('bound')}."
            )
        elif not self.solution.exhausted:
            words.append(
                "The search was still finding better fits when it stopped, so this may not be the "
                f"best. Guide it with {option('start')} or {option('bound')}."
            )
        if found.tangled.any():
            words.append(
                f"{self._named(found.tangled)} cannot be told apart: other values fit these tests "
                "just as well. Take one out of the equation, or write a number in its place."
            )
        if found.idle.any():
            words.append(
                f"The tests do not settle {self._named(found.idle)} exactly: a small change alters "
                "no row's result, so there is no standard error."
            )
        vague = found.margins > np.abs(self.values)
        pairs = combinations(np.flatnonzero(vague).tolist(), 2)
        close = {at for pair in pairs if abs(found.correlations[pair]) > _ENTANGLED for at in pair}
        if close:
            words.append(
                f"{self._named(np.isin(np.arange(len(vague)), list(close)))} can hardly be told "
                f"apart (correlation beyond {_ENTANGLED}): use them together, and read nothing "
                "into any one."
            )
        return words

    def _named(self, which: Mask) -> str:
        *others, last = (name for name, is_in in zip(self.form.names, which, strict=True) if is_in)
        return f"{listed(others, 12)} and {last}" if others else last


def _known(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
