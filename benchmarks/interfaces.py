"""Each command as a user runs it, in a new process: CPU time, wall time and peak memory.

    python benchmarks/interfaces.py [--cold] [WORD]

--cold gives every command an empty compilation cache. WORD keeps the lines that contain it.
Peak memory is read from wait4, so this runs on Linux and macOS.
"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

COMMANDS = """
eval CAPACITY_ENERGY 100 50 0 1.7 0.26
list
show CAPACITY_ENERGY
fit small.csv --target y -o small.xlsx
fit small.csv --target y -o small.json
fit small.csv --target y --model mars -o mars.xlsx
fit small.csv --target y --model gp -o gp.xlsx
fit small.csv --target y --model forest -o forest.xlsx
fit large.csv --target y -o large.xlsx
fit large.csv --target y --model mars -o large-mars.xlsx
fit small.csv --equation "y = k1*a^k2*ln(b)/(k3 + c) + k4*tanh(k5*d)" -o own.xlsx
fit large.csv --equation "y = k1*a^k2*ln(b)/(k3 + c) + k4*tanh(k5*d)" -o large-own.xlsx
fit small-failed.csv --target failed -o failed.xlsx
fit large-failed.csv --target failed -o large-failed.xlsx
eval small.json 100 20 1 0.5 30
eval small.xlsx 100 20 1 0.5 30
predict small.json small.csv
predict small.json large.csv
predict forest.xlsx large.csv
predict small.json small.csv -o predicted.xlsx
formula small.json
export small.json --into own.xlsx --name OTHER -o mine.xlsx --overwrite
export small.json -o again.xlsx
export small.json -o again.bas
export small.json -o again.py
export small.json -o again.tex
audit CAPACITY_ENERGY
audit small.json -o audit.xlsx
audit small.json --against own.xlsx
audit mine.xlsx
verify small.xlsx
verify forest.xlsx
verify large.xlsx
compare small.csv --target y -o compare.xlsx
borehole log.csv --magnitude 7 --pga 0.3 --water-table 2 -o log.xlsx
borehole site.csv --magnitude 7 --pga 0.3 --water-table 2 -o site.xlsx
borehole cone.csv --magnitude 7 --pga 0.3 --water-table 2 -o cone.xlsx
energy record.csv --stress tau_kPa --strain gamma_pct -o energy.xlsx
"""


def write_inputs(folder):
    """Synthetic tables, which nothing was tuned on."""
    random = np.random.default_rng(2027)
    for name, rows in (("small", 400), ("large", 100_000)):
        X = random.uniform([20, 5, 0.4, 0.1, 10], [400, 60, 2, 1, 80], (rows, 5))
        y = X[:, 0] ** 0.6 * np.log(X[:, 1]) / (1 + X[:, 2]) + 20 * np.tanh(3 * X[:, 3])
        table = np.column_stack([X, y * random.lognormal(0, 0.08, rows)])
        np.savetxt(folder / f"{name}.csv", table, "%.5g", ",", header="a,b,c,d,e,y", comments="")
        table[:, -1] = table[:, -1] > np.median(y)
        heading = "a,b,c,d,e,failed"
        np.savetxt(folder / f"{name}-failed.csv", table, "%.5g", ",", header=heading, comments="")
    for name, holes in (("log", 1), ("site", 50)):
        lines = ["Borehole,Depth (m),N,Fines (%),Unit weight (kN/m3)"]
        for hole, depth in np.ndindex(holes, 20):
            lines.append(f"BH{hole},{depth + 1},{random.integers(3, 35)},{random.integers(30)},19")
        (folder / f"{name}.csv").write_text("\n".join(lines))
    depth = np.arange(1, 2001) / 100
    qc = (2 + depth / 2) * np.exp(np.sin(depth) / 2 + random.normal(0, 0.05, depth.size))
    cone = np.column_stack([depth, qc, qc * (12 + 8 * np.sin(depth / 2))])
    heading = "Depth (m),qc (MPa),fs (kPa)"
    np.savetxt(folder / "cone.csv", cone, "%.4g", ",", header=heading, comments="")
    angle = np.linspace(0, 100 * np.pi, 20_000)
    record = np.column_stack([30 * np.sin(angle), angle / 90 * np.sin(angle - 0.3)])
    np.savetxt(folder / "record.csv", record, "%.6g", ",", header="tau_kPa,gamma_pct", comments="")


def measure(arguments, folder, cold=False):
    cache = {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=folder)} if cold else {}
    start = time.monotonic()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(
        [sys.executable, *arguments], cwd=folder, env=os.environ | cache, **quiet
    )
    _, status, usage = os.wait4(process.pid, 0)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    code = os.waitstatus_to_exitcode(status)
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime, megabytes, code


def main():
    words = [word for word in sys.argv[1:] if word != "--cold"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder)
        baseline = min(measure(["-c", "import numpy"], folder) for _ in range(9))[0]
        print(f"import numpy: {baseline:.3f} s\n")
        print(
            "| command | wall, s | CPU, s | times import numpy | peak MB |\n|---|---|---|---|---|"
        )
        for line in COMMANDS.strip().splitlines():
            if all(word in line for word in words):
                arguments = ["-m", "plainfit", *shlex.split(line)]
                runs = [measure(arguments, folder, "--cold" in sys.argv)]
                runs += [measure(arguments, folder) for _ in range(4 * (runs[0][0] < 1))]
                wall, cpu, megabytes, code = min(runs)
                note = f" (exit {code})" if code else ""
                figures = f"{wall:.2f} | {cpu:.2f} | {wall / baseline:.1f} | {megabytes:.0f}"
                print(f"| `{line}`{note} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
