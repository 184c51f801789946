"""The searches for an explicit equation."""
