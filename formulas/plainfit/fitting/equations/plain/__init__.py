"""The search for plain equations: short sums of products of powers, logarithms and hinges."""
