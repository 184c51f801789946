"""What drives a model: importances, effects, curves and example cases."""
