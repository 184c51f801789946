"""Dissipated energy from a record of one or many cyclic tests."""

from dataclasses import asdict, dataclass
from typing import Any, TextIO

from plainfit.errors import OptionError
from plainfit.files import PathLike, check_output
from plainfit.geotechnics.cyclic.energy import UNRESOLVED, Reduction, Trigger
from plainfit.geotechnics.cyclic.records import CyclicTests, Property, constants, joined, read_tests
from plainfit.model import CAUTION
from plainfit.options import option
from plainfit.progress import report
from plainfit.sheets.engine.saving import save
from plainfit.sheets.pages.energy import ENERGY, energy_book
from plainfit.tables import ReadOptions, read_table
from plainfit.tables.grid import cell_text
from plainfit.tables.table import describe_left_out
from plainfit.tables.writing import safe_texts, save_csv, write_csv

DEFAULT_RU, DEFAULT_STRAIN_PCT = 0.95, 5.0
_DEFAULTS = ReadOptions()


@dataclass(frozen=True, eq=False)
class EnergyResult:
    data: CyclicTests
    trigger: Trigger
    tests: tuple[Reduction, ...]
    properties: tuple[Property, ...]

    @property
    def notices(self) -> list[str]:
        lines = [*self.data.notices, *describe_left_out(self.data.left_out, len(self.data.table))]
        if not self.trigger.is_stated:
            summed = "With no ru column and no failure by strain, the whole record is summed."
            return [*lines, summed]
        reached = sum(test.liquefied is True for test in self.tests)
        lines.append(f"Trigger: {self.trigger}. Reached in {reached} of {len(self.tests)}.")
        if unresolved := sum(test.status.startswith(UNRESOLVED) for test in self.tests):
            lines.append(f"Sampled too coarsely to give more than bounds: {unresolved}.")
        cautioned = sum(test.status.startswith(CAUTION) for test in self.tests)
        if cautioned and len(self.tests) > 1:
            lines.append(f"Energies with a caution: {cautioned}. Read the statuses before fitting.")
        return lines

    @property
    def columns(self) -> dict[str, list[Any]]:
        """One row a test, for `plainfit.fit`. A test that gives only bounds has no energy."""
        key = self.data.test.heading if self.data.test else "Test"
        return {
            key: [test.record.name for test in self.tests],
            **{item.heading: item.values for item in self.properties},
            ENERGY: [test.capacity for test in self.tests],
            "Status": [test.status for test in self.tests],
        }

    def write_csv(self, stream: TextIO) -> None:
        columns = self.columns
        texts = (safe_texts(list(map(cell_text, cells))) for cells in columns.values())
        write_csv(stream, list(columns), texts)

    def document(self) -> dict[str, Any]:
        return {"trigger": asdict(self.trigger), "tests": list(map(_test_document, self.tests))}


def _test_document(test: Reduction) -> dict[str, Any]:
    return {
        "name": test.record.name,
        "liquefied": test.liquefied,
        "energy_J_m3": test.energy,
        "lower_J_m3": test.bounds[0],
        "upper_J_m3": test.bounds[1],
        "last_row": int(test.record.row_numbers[test.end]),
        "largest_step_share": test.largest_step_share,
        "status": test.status,
        "cycles": [
            {
                "cycle": cycle.number,
                "energy_J_m3": cycle.energy,
                "cumulative_J_m3": cycle.cumulative,
                "double_amplitude_pct": cycle.double_amplitude_pct,
            }
            for cycle in test.counted_cycles
        ],
    }


def _trigger(
    data: CyclicTests, ru: float | None, strain: float | None, *, ru_is_named: bool
) -> Trigger:
    if ru is not None and data.ru is None:
        raise OptionError(
            f"{option('ru_trigger')} needs the column of pore-pressure ratios: give {option('ru')}."
        )
    if ru is None and data.ru and (ru_is_named or strain is None):
        ru = DEFAULT_RU
    trigger = Trigger(ru=ru, double_amplitude_pct=DEFAULT_STRAIN_PCT if strain is None else strain)
    is_asked_for = ru is not None or strain is not None
    if is_asked_for or any(Reduction(record, trigger).liquefied for record in data.records):
        return trigger
    return Trigger()  # not a liquefaction test, as far as anything shows


def energy(
    record: Any,
    *,
    stress: str,
    strain: str,
    output: PathLike | None = None,
    overwrite: bool = False,
    test: str | None = None,
    ru: str | None = None,
    cycle: str | None = None,
    ru_trigger: float | None = None,
    strain_trigger: float | None = None,
    stress_unit: str | None = None,
    strain_unit: str | None = None,
    properties: Any = None,
    options: ReadOptions = _DEFAULTS,
) -> EnergyResult:
    """Sum the energy of each test in `record`, a table read with `options`, in J/m³.

    `stress`, `strain`, `test`, `ru` and `cycle` name its columns; `stress_unit` and `strain_unit`
    are for headings that state none. The sum stops at `ru_trigger` or at `strain_trigger`, a double
    amplitude in per cent. `properties` is a table with one row a test. `output` is an .xlsx or a
    .csv, and replaces somebody's workbook only with `overwrite`.
    """
    path = None
    if output is not None:
        path = check_output(output, [".xlsx", ".csv"], [record, properties], overwrite=overwrite)
    data = read_tests(
        read_table(record, options),
        stress=stress,
        strain=strain,
        test=test,
        ru=ru,
        cycle=cycle,
        stress_unit=stress_unit,
        strain_unit=strain_unit,
    )
    trigger = _trigger(data, ru_trigger, strain_trigger, ru_is_named=ru is not None)
    known = constants(data)
    if properties is not None:
        shared = ReadOptions(decimal=options.decimal, encoding=options.encoding)
        known += joined(data, read_table(properties, shared))
    distinct = {item.heading: item for item in known if item.heading not in (ENERGY, "Status")}
    reductions = tuple(Reduction(item, trigger) for item in data.records)
    result = EnergyResult(data, trigger, reductions, tuple(distinct.values()))
    if path and path.suffix.lower() == ".csv":
        save_csv(path, result.write_csv)
    elif path:
        book = energy_book(data, reductions, result.properties)
        report(f"Calculating and writing {path.name}")
        save(book, path)
    return result
