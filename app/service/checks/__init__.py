"""Spot checks: a random sample of real texts, answered by a person, and what it says of the model."""
