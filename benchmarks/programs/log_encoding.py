"""log_encoding LOG ARGUMENT...: the `sortwell` command, adding each text that it encodes to LOG."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

from app.cli import main
from app.service.encoders import Encoders

encode = Encoders.encode


def logged(encoders: Encoders, name: str, texts: Sequence[str]) -> Any:
    with Path(sys.argv[1]).open("a") as log:
        log.writelines(json.dumps({"encoder": name, "text": text}) + "\n" for text in texts)
    return encode(encoders, name, texts)


if __name__ == "__main__":
    with patch.object(Encoders, "encode", logged):
        main(sys.argv[2:])
