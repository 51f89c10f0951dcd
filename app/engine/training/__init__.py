"""From examples to a finished model: preparing them, selecting an algorithm, and setting thresholds."""
