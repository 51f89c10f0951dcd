"""invoke MODULE: stands in for Lambda. Passes each line of input to the module's handler as an event."""

import importlib
import json
import sys
from types import SimpleNamespace

CONTEXT = SimpleNamespace(aws_request_id="benchmark", get_remaining_time_in_millis=lambda: 900_000)

if __name__ == "__main__":
    replies, sys.stdout = sys.stdout, sys.stderr  # a handler's log is no reply
    handler = importlib.import_module(sys.argv[1]).handler
    print("{}", file=replies, flush=True)  # ready
    for line in sys.stdin:
        print(json.dumps(handler(json.loads(line), CONTEXT)), file=replies, flush=True)
