"""Field tests, from whatever file holds them."""
