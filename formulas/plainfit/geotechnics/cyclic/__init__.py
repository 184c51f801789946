"""Cyclic laboratory tests, reduced to dissipated energy."""
