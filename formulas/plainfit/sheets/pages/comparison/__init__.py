"""The sheets of a comparison."""
