"""encoder FILE: runs the sentence encoder on every document, and does nothing else."""

import os
import sys
from pathlib import Path

from app.service.encoders import Encoders

from ..jsonl import read_rows

if __name__ == "__main__":
    texts = [row["text"] for row in read_rows(Path(sys.argv[1]))]
    Encoders(os.environ.get("SORTWELL_ENCODER")).encode("minilm", texts)
