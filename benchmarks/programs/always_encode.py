"""always_encode ARGUMENT...: the `sortwell` command, with no document settled by its words alone."""

from unittest.mock import patch

import numpy as np

from app.cli import main
from app.engine.algorithms.semantic.scorer import Meaning

if __name__ == "__main__":
    with patch.object(Meaning, "is_open", lambda _, opinions: np.ones(len(opinions.likelihoods), bool)):
        main()
