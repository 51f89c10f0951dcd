"""Tells the texts that a classifier is about from those that fit none of its categories."""
