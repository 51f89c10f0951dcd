"""The Python interface: `sortwell.Classifier` and `sortwell.load`."""
