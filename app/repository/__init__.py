"""A classifier as it is stored."""
