"""Learning and classifying: texts and arrays in, results out, and no input or output."""
