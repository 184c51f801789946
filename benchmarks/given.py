"""Calibrating a given equation, with no starting values: python benchmarks/given.py [PART...]."""
# ruff: noqa: E501

import time

import numpy as np
from scipy.optimize import least_squares

from plainfit.expression import evaluate, parse
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equations.given.solver.fit import LeastSquares, Unknown
from plainfit.model import Step

# Equation, true constants, the inputs' ranges, rows, and noise over the target's spread.
# The first nine have the forms of NIST's other problems, on simulated rows.
PROBLEMS = {
    "Chwirut2": ("exp(-a*x)/(b + c*x)", "a=.17 b=.0052 c=.012", [(0.5, 6)], 54, 0.1),
    "Lanczos3": ("a*exp(-b*x) + c*exp(-d*x) + f*exp(-g*x)", "a=.087 b=.95 c=.84 d=2.95 f=1.58 g=4.99", [(0, 1.15)], 24, 4e-5),
    "Gauss2": ("a*exp(-b*x) + c*exp(-(x-d)^2/f^2) + g*exp(-(x-h)^2/k^2)", "a=99 b=.011 c=102 d=107 f=23.6 g=72 h=153 k=19.5", [(1, 250)], 250, 0.07),
    "Kirby2": ("(a + b*x + c*x^2)/(1 + d*x + f*x^2)", "a=1.67 b=-.139 c=.0026 d=-.00172 f=2.17e-5", [(9, 372)], 151, 0.005),
    "Nelson": ("a - b*x*exp(-c*z)", "a=2.59 b=5.6e-9 c=-.0577", [(1, 64), (180, 275)], 128, 0.3),
    "MGH17": ("a + b*exp(-x*d) + c*exp(-x*f)", "a=.375 b=1.94 c=-1.46 d=.0129 f=.0221", [(0, 320)], 33, 0.007),
    "Misra1d": ("a*b*x*(1 + b*x)^(-1)", "a=437 b=3e-4", [(77, 760)], 14, 0.003),
    "Roszman1": ("a - b*x - atan(c/(x - d))/pi()", "a=.2 b=-6.2e-6 c=1204 d=-181", [(-4870, -464)], 25, 0.04),
    "Rat43": ("a/(1 + exp(b - c*x))^(1/d)", "a=700 b=5.3 c=.76 d=1.28", [(1, 15)], 15, 0.1),
    "van Genuchten": ("r + (s - r)/(1 + (a*x)^n)^(1 - 1/n)", "r=.06 s=.43 a=.0008 n=1.9", [(1, 1e6)], 25, 0.03),
    "Fredlund-Xing": ("s/ln(2.718 + (x/a)^n)^m", "s=.45 a=3200 n=2.4 m=.8", [(1, 1e6)], 30, 0.02),
    "two retention modes": ("w/(1 + (a*x)^n)^(1 - 1/n) + v/(1 + (b*x)^m)^(1 - 1/m)", "w=.2 a=.1 n=2.5 v=.25 b=2e-4 m=1.8", [(0.1, 1e6)], 60, 0.01),
    "Hoek-Brown": ("x + s*(m*x/s + 1)^a", "s=1.2e8 m=17 a=.52", [(0, 6e7)], 20, 0.02),
    "Hardin": ("a*(b - x)^2/(1 + x)*z^n", "a=6900 b=2.17 n=.48", [(0.5, 0.95), (20, 800)], 40, 0.05),
    "Burgers creep": ("a + x/b + (1 - exp(-c*x/d))/c", "a=1e-3 b=4e9 c=800 d=5e7", [(0, 1e6)], 50, 0.01),
    "Bolton's cap": ("a + b*max(0, x*(q - ln(z)) - r)", "a=33 b=3 q=10 r=1.5", [(0.1, 1), (20, 9000)], 80, 0.05),
    "two straight lines": ("if(x < p, a + b*x, c + d*x)", "p=140 a=1 b=-.0004 c=1.2 d=-.002", [(10, 400)], 60, 0.03),
    "three straight lines": ("a + b*x + c*max(0, x - p) + d*max(0, x - q)", "a=2 b=.1 c=-.3 p=2012 d=.5 q=2031", [(2000, 2040)], 60, 0.03),
    "ringing": ("a*exp(-b*x)*sin(w*x + p) + c", "a=3e-4 b=9 w=410 p=1 c=1e-5", [(0, 0.3)], 200, 0.1),
    "two tides": ("a*sin(w*x + p) + b*sin(v*x + q)", "a=2 w=.506 p=1 b=.7 v=.26 q=-2", [(0, 200)], 240, 0.1),
    "resonance": ("a/sqrt((1 - (x/f)^2)^2 + (2*d*x/f)^2)", "a=2e-6 f=74 d=.02", [(10, 200)], 120, 0.02),
    "three peaks": ("a/(1 + ((x-b)/c)^2) + d/(1 + ((x-f)/g)^2) + h/(1 + ((x-k)/m)^2) + n", "a=5 b=1020 c=4 d=3 f=1045 g=9 h=1.5 k=1082 m=3 n=1", [(1000, 1100)], 200, 0.05),
    "settlement trough": ("s*exp(-(x - c)^2/(2*i^2)) + t", "s=-.021 c=431250 i=11 t=.001", [(431200, 431330)], 30, 0.05),
    "Vogel": ("exp(a + b/(x - c))", "a=-3.7 b=580 c=137", [(273, 373)], 20, 0.002),
    "sum of powers": ("a*x^b*z^c + d*x^f", "a=3e-4 b=1.7 c=-.6 d=2 f=.3", [(50, 5000), (0.2, 8)], 70, 0.03),
    "Weibull": ("a*(1 - exp(-((x - c)/b)^k))", "a=100 b=3e4 c=9000 k=2.2", [(1e4, 9e4)], 30, 0.02),
    "two steps": ("a*tanh((x - b)/c) + d*tanh((x - f)/g) + h", "a=1 b=-30 c=4 d=-.4 f=55 g=12 h=7", [(-100, 100)], 90, 0.04),
    "spreading": ("a + b*z + c*log10(x + 10^(d*z - f)) + g*x", "a=-16 b=1.5 c=-1.4 d=.89 f=5.64 g=-.012", [(0.2, 100), (6, 9)], 2000, 0.05),
}  # fmt: skip


def simulated(name, seed):
    """A problem's fit and rows, and the loss that scipy reaches from the true constants."""
    text, truth, ranges, count, noise = PROBLEMS[name]
    truth = {pair.split("=")[0]: float(pair.split("=")[1]) for pair in truth.split()}
    rng, node, scales = np.random.default_rng(seed), parse(text), np.array([*truth.values()])
    shares = rng.random((len(ranges), count))
    shares[0] = np.linspace(0, 1, count) if seed % 2 else shares[0]
    columns = {
        symbol: low * (high / low) ** share if high > 1e4 * low > 0 else low + (high - low) * share
        for symbol, (low, high), share in zip("xz", ranges, shares, strict=False)
    }

    def law(ratios):
        return evaluate(node, columns | dict(zip(truth, ratios * scales, strict=True)))

    y = law(np.ones(len(truth)))
    y = y + rng.normal(0, noise * y.std(), count)
    best = least_squares(lambda c: np.nan_to_num(law(c) - y, nan=1e9), np.ones(len(truth)))
    rows = Rows(np.column_stack([*columns.values()]), y, np.ones(count))
    return LeastSquares([Step("y", node)], [*columns], [*map(Unknown, truth)]), rows, 2 * best.cost


def on_simulated(seeds=10):
    print("| problem | as good as from the true constants | seconds |\n" + "|---" * 3 + "|")
    total = 0
    for name in PROBLEMS:
        solved, seconds = 0, 0
        for seed in range(seeds):
            fit, rows, wanted = simulated(name, seed)
            start = time.process_time()
            found = fit.fit(rows)
            seconds += time.process_time() - start
            solved += bool(found and found.loss <= wanted * (1 + 1e-6))
        total += solved
        print(f"| {name} | {solved} of {seeds} | {seconds / seeds:.3f} |")
    print(f"\nSolved: {total} of {seeds * len(PROBLEMS)}.")
