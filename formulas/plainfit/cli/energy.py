"""plainfit energy"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from plainfit.cli.console import notice, print_json, print_table, progress
from plainfit.cli.reading import Overwrite, option, reads_table
from plainfit.geotechnics.cyclic.energy import Reduction
from plainfit.tables import ReadOptions
from plainfit.workflows.energy import DEFAULT_RU, energy

_RU_TRIGGER = f"The ru at liquefaction: {DEFAULT_RU} unless only --strain-trigger is given."


@reads_table
def command(
    record: Annotated[Path, typer.Argument(help="A CSV or .xlsx table of samples in time order.")],
    stress: Annotated[str, option("--stress", "COL", "Shear or deviator stress.")],
    strain: Annotated[str, option("--strain", "COL", "Shear or axial strain.")],
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="An .xlsx workbook or a .csv of results.")
    ] = None,
    test: Annotated[str | None, option("--test", "COL", "Each row's test, or none.")] = None,
    ru: Annotated[str | None, option("--ru", "COL", "The pore-pressure ratio, or none.")] = None,
    cycle: Annotated[str | None, option("--cycle", "COL", "The cycle count, or none.")] = None,
    ru_trigger: Annotated[float | None, option("--ru-trigger", "RATIO", _RU_TRIGGER)] = None,
    strain_trigger: Annotated[
        float | None,
        option("--strain-trigger", "PERCENT", "The double-amplitude strain at liquefaction: 5."),
    ] = None,
    stress_unit: Annotated[
        str | None, option("--stress-unit", "UNIT", "If the heading has none: kPa by default.")
    ] = None,
    strain_unit: Annotated[
        str | None, option("--strain-unit", "UNIT", "If the heading has none: percent or fraction.")
    ] = None,
    properties: Annotated[
        Path | None, option("--properties", "FILE", "A table with one row a test, to join on.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every result as JSON.")] = False,
    overwrite: Overwrite = False,
    *,
    options: ReadOptions,
) -> None:
    """Sum the energy that a cyclic test dissipates. Many tests give a CSV table to fit."""
    with progress():
        result = energy(
            record,
            stress=stress,
            strain=strain,
            output=output,
            overwrite=overwrite,
            test=test,
            ru=ru,
            cycle=cycle,
            ru_trigger=ru_trigger,
            strain_trigger=strain_trigger,
            stress_unit=stress_unit,
            strain_unit=strain_unit,
            properties=properties,
            options=options,
        )
    notice(*result.notices)
    if as_json:
        print_json(result.document())
    elif len(result.tests) > 1 and output:
        _print_tests(result.tests)
    elif len(result.tests) > 1:
        result.write_csv(sys.stdout)
    else:
        _print_test(result.tests[0])
    if output:
        notice(f"Wrote {output}")


def _print_tests(tests: Sequence[Reduction]) -> None:
    rows = (
        (test.record.name, "" if test.capacity is None else f"{test.capacity:.6g}", test.status)
        for test in tests
    )
    print_table([("Test", "Energy (J/m³)", "Status"), *rows])


def _print_test(test: Reduction) -> None:
    extent = "up to the trigger" if test.liquefied else "in the whole record"
    value = f"{test.total:.6g}" if test.is_resolved else f"{test.bounds[0]:.6g} to {test.total:.6g}"
    print(f"Dissipated energy: {value} J/m³ {extent}")
    print(f"{test.status}\n")
    rows = [
        (str(c.number), f"{c.energy:.6g}", f"{c.cumulative:.6g}", f"{c.double_amplitude_pct:.4g}")
        for c in test.counted_cycles
    ]
    print_table([("Cycle", "Energy (J/m³)", "So far (J/m³)", "Double amplitude (%)"), *rows])
