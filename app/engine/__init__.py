"""Learning and classifying: texts and arrays in, results out, and no input or output."""

import os

# The engine spreads its work over the cores itself. The threads of numpy's linear algebra would spin beside
# it, and on a busy machine make its many small products several times slower.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
