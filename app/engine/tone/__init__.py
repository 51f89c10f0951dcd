"""Tells how a text speaks of its topics: positive, negative, neutral or mixed."""
