"""From a table to the rows that a fitter sees."""
