"""Calibrating a given equation, with no starting values: python benchmarks/given.py [PART...]."""
# ruff: noqa: E501

import json
import sys
import time
import warnings

import suite  # isort: skip

import numpy as np
from scipy.optimize import least_squares

import plainfit
from genetic import operon
from plainfit.expression import evaluate, parse
from plainfit.fitting.constants.fit import LeastSquares, Unknown
from plainfit.fitting.data.rows import Rows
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
    "Richards": ("a + (k - a)/(1 + q*exp(-b*(x - 1990)))^(1/v)", "a=5 k=900 q=40 b=.3 v=.6", [(1990, 2025)], 36, 0.01),
    "Carreau": ("m + (n - m)*(1 + (l*x)^a)^((p - 1)/a)", "m=.002 n=40 l=12 a=1.6 p=.35", [(1e-3, 1e4)], 40, 0.002),
    "diode": ("a*(exp(x/b) - 1) + x/r", "a=2e-12 b=.035 r=900", [(0.1, 0.75)], 30, 0.005),
    "four time scales": ("a*exp(-x/b) + c*exp(-x/d) + f*exp(-x/g) + h*exp(-x/k)", "a=1 b=.1 c=2 d=3 f=1.5 g=90 h=.8 k=4000", [(0.01, 2e4)], 80, 0.003),
    "chirp": ("a*sin(w*x + v*x^2 + p)", "a=1 w=3 v=.4 p=.5", [(0, 10)], 150, 0.1),
    "Antoine": ("10^(a - b/(c + x))", "a=8.07 b=1730 c=233", [(1, 100)], 15, 0.001),
    "Darendeli": ("1/(1 + (x/(a*z^n))^b)", "a=3e-4 n=.35 b=.92", [(1e-7, 1e-2), (0.2, 10)], 60, 0.04),
    "triggering curve": ("exp(x/a + (x/b)^2 - (x/c)^3 + (x/d)^4 - f)", "a=14.1 b=126 c=23.6 d=25.4 f=2.8", [(2, 36)], 50, 0.01),
    "sinc": ("a*sin(b*(x - c))/(b*(x - c))", "a=3 b=2.2 c=17.13", [(10, 25)], 90, 0.1),
    "three limits": ("min(a*x^b, c + d*x, f)", "a=2 b=1.5 c=10 d=1.2 f=30", [(0.5, 25)], 60, 0.02),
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


def digits(ours, theirs):
    """Of the worst, once sorted, since like terms may swap."""
    return -np.log10(np.abs(np.sort(ours) / np.sort(theirs) - 1).max() + 1e-16)


def on_nist():
    """The whole of `plainfit.fit`, with its cross-validation, beside one fit by Operon."""
    print("| problem | digits: RSS, constants, errors | from start 2 | seconds | Operon's |")
    print("|---" * 5 + "|")
    times = []
    for name, wanted in json.loads((suite.SHARED / "reference/nist.json").read_text()).items():
        path, constants = suite.SHARED / f"data/nist/{name}.csv", wanted["constants"]
        found = []
        for start in ({key: own["start_2"] for key, own in constants.items()}, {}):
            before = time.process_time()
            source = plainfit.fit(path, equation=wanted["equation"], start=start).provenance
            seconds = time.process_time() - before
            right = [digits([source.rss], [wanted["rss"]])]
            right += [
                digits(
                    [getattr(c, key) for c in source.constants],
                    [c[key] for c in constants.values()],
                )
                for key in ("value", "standard_error")
            ]
            found.append(", ".join(f"{count:.1f}" for count in right))
        x, y = np.loadtxt(path, delimiter=",", skiprows=1).T.copy()
        before = time.process_time()
        operon().fit(x[:, None], y)
        times.append((seconds, time.process_time() - before))
        print(f"| {name} | {found[1]} | {found[0]} | {seconds:.3f} | {times[-1][1]:.2f} |")
    print(f"\nMedian CPU time over Operon's: {np.median(np.divide(*np.transpose(times))):.3f}.")


def on_design_values(tables=200):
    laws = {
        "y = a + b*x": lambda x, errors: 20 + 3 * x + 2 * errors,
        "ln(y) = a + b*ln(x)": lambda x, errors: 2 * x**1.3 * np.exp(0.3 * errors),
        "y = a*x/(b + x)": lambda x, errors: 50 * x / (2 + x) + 1.5 * errors,
    }
    print("| equation | rows | new values under the 5 % fractile |\n" + "|---" * 3 + "|")
    for (text, law), count in ((pair, n) for pair in laws.items() for n in (10, 20, 40, 100)):
        under = []
        for rng in map(np.random.default_rng, range(tables)):
            x = rng.uniform(1, 10, count + 1000)
            y = law(x, rng.normal(size=len(x)))
            model = plainfit.fit({"x": x[:count], "y": y[:count]}, equation=text)
            under.append(np.mean(y[count:] < model.values(x[count:, None])["y_lower"]))
        print(f"| {text} | {count} | {100 * np.mean(under):.1f} % |")


PARTS = {"nist": on_nist, "simulated": on_simulated, "design": on_design_values}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
