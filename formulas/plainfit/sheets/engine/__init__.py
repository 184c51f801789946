"""A workbook in memory, and how it is calculated, recorded and written."""
