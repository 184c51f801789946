"""A saved workbook against the record of what was written."""
