"""log_encoding LOG ARGUMENT...: the `sortwell` command, adding each text that it encodes to LOG."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

from app.cli import main
from app.engine.encoders.minilm import MiniLM as Encoder

encode = Encoder.encode


def logged(encoder: Encoder, texts: Sequence[str]) -> Any:
    with Path(sys.argv[1]).open("a") as log:
        log.writelines(json.dumps({"text": text}) + "\n" for text in texts)
    return encode(encoder, texts)


if __name__ == "__main__":
    with patch.object(Encoder, "encode", logged):
        main(sys.argv[2:])
