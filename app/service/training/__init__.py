"""Keeping a model in step with the documents."""
