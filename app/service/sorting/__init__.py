"""Giving each row of a file its result."""
