"""always_encode ARGUMENT...: the `sortwell` command, with no document settled by its words alone."""

from unittest.mock import patch

import numpy as np

from app.cli import main
from app.engine.algorithms.semantic.predictor import Semantic

if __name__ == "__main__":
    with patch.object(Semantic, "_settles", lambda *given: np.zeros(len(given[-1]), bool)):
        main()
