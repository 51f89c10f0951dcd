"""encoder NAME FILE: runs that sentence encoder on every document, and does nothing else."""

import os
import sys
from pathlib import Path

from app.service.encoders import Encoders

from ..jsonl import read_rows

if __name__ == "__main__":
    texts = [row["text"] for row in read_rows(Path(sys.argv[2]))]
    Encoders(os.environ.get("SORTWELL_ENCODER")).encode(sys.argv[1], texts)
