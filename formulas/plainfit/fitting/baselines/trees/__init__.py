"""Regression trees, alone and in ensembles, printed as a table with one row a leaf."""
