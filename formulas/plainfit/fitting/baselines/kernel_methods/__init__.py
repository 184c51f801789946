"""Kernel methods, printed as a table with one row a support point."""
