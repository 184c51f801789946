"""Holding rows out: folds, scores, intervals and the caution for unusual inputs."""
