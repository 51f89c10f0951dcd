"""Finds themes among texts that nobody has categorised, and names them."""
