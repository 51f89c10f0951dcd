"""Measures Sortwell from outside, beside its peers. Start with `python -m benchmarks --help`."""
