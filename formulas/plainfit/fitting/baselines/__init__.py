"""Other libraries' models, and the black boxes, each printed as a Model."""
