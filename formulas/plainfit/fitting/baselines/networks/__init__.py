"""Neural networks with one hidden layer, printed as a table with one row a neuron."""
