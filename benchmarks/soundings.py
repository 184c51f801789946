"""A 2,765-reading sounding against liquepy, and the memory that twenty take as a workbook.

python benchmarks/soundings.py [--workbook]
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import liquepy

import plainfit

SOUNDING = Path(__file__).resolve().parents[2] / "shared/data/cpt/liquepy_standard_1.csv"
EARTHQUAKE = {"magnitude": 7.5, "pga": 0.25, "water_table": 0.94}


def ours():
    (profile,) = plainfit.borehole(SOUNDING, **EARTHQUAKE).boreholes
    return profile.settlement_mm, profile.lpi, profile.lsn


def theirs():
    cpt = liquepy.field.load_mpa_cpt_file(str(SOUNDING), delimiter=",")
    return liquepy.trigger.run_bi2014(cpt, pga=0.25, m_w=7.5, gwl=0.94)


def seconds(job):
    start = time.process_time()
    job()
    return time.process_time() - start


def write_twenty():
    lines = SOUNDING.read_text().splitlines()[23:]
    rows = [f"CPT{number},{line}" for number in range(1, 21) for line in lines[1:]]
    with tempfile.TemporaryDirectory() as folder:
        log, book = Path(folder, "site.csv"), Path(folder, "site.xlsx")
        log.write_text("\n".join([f"Sounding,{lines[0]}", *rows]))
        spent = seconds(lambda: plainfit.borehole(log, output=book, **EARTHQUAKE))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # in kB on Linux
        size = book.stat().st_size
    print(
        f"Twenty soundings: {spent:.0f} s, {peak / 1e6:.2f} GB at most, a {size / 1e6:.0f} MB file"
    )


if __name__ == "__main__":
    times = [(seconds(ours), seconds(theirs)) for _ in range(8)]
    best = tuple(map(min, zip(*times, strict=True)))
    for label, (own, peer) in (("First call", times[0]), ("Best of 8", best)):
        print(f"{label}: {1000 * own:.0f} ms, liquepy {1000 * peer:.0f} ms, ratio {own / peer:.2f}")
    if "--workbook" in sys.argv:
        write_twenty()
