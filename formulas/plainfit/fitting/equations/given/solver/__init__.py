"""Least squares for the constants of any expression, with their standard errors."""
