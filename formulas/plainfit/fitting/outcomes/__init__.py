"""The kinds of model for a yes/no target. Each predicts the probability of yes."""
