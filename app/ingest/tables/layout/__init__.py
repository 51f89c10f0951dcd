"""Finds the header, the text and the categories of a table."""
