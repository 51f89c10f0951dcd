"""Sentence encoders, which turn a text into an embedding of its meaning."""
