"""One reader for CSV files, workbooks and data in memory."""

from plainfit.tables.options import ReadOptions
from plainfit.tables.reading import read_table
from plainfit.tables.table import CellProblem, Table, TableColumn
