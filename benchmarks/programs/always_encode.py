"""always_encode ARGUMENT...: the `sortwell` command, with no document settled by its words alone."""

from unittest.mock import patch

import numpy as np

from app.cli import main
from app.engine.algorithms.semantic.predictor import Semantic

if __name__ == "__main__":
    with patch.object(Semantic, "open_rows", lambda _, opinions, familiar: np.arange(len(familiar))):
        main()
