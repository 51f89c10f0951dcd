"""What Sortwell costs on AWS, from durations measured here and calls counted against MinIO.

python -m benchmarks.lambda_costs DATA_FOLDER
"""

import json
import logging
import os
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from botocore import handlers
from threadpoolctl import threadpool_limits

from app.aws_lambda.function import Function
from app.jobs.runners import Ticket
from app.repository.cleanup import SWEPT
from app.stores.protocol import Store
from tests.aws.cloud import context
from tests.aws.events import PASSWORD, Caller
from tests.aws.template import Template

from .datasets import load_split
from .machine import describe_machine
from .stores import S3, fresh_store, isolate

# Dollars, in us-east-1, without the free tier.
GB_SECOND, INVOCATION = 0.0000166667, 0.20 / 1e6
S3_READ, S3_WRITE, S3_GB_MONTH = 0.0004 / 1000, 0.005 / 1000, 0.023
LOG_GB = 0.50
# What cannot be measured without AWS.
S3_CALL_SECONDS = 0.025
LOG_BYTES = 600  # Sortwell's line and Lambda's own three
ZIP_BYTES = 100 * 2**20

_CLASSIFICATIONS = 300
_BATCH = 100


class Usage(NamedTuple):
    invocations: float
    seconds: float  # of the processor, as if there were one core
    reads: float
    writes: float  # S3 prices a listing as a write

    def times(self, factor: float) -> "Usage":
        return Usage(*(value * factor for value in self))

    def dollars(self, megabytes: int) -> float:
        billed = self.seconds + S3_CALL_SECONDS * (self.reads + self.writes)
        each = INVOCATION + LOG_BYTES / 2**30 * LOG_GB
        requests = self.reads * S3_READ + self.writes * S3_WRITE
        return billed * megabytes / 1024 * GB_SECOND + self.invocations * each + requests


class Meter:
    """Sees the calls of every client that is made after it."""

    def __init__(self) -> None:
        self._calls: Counter[str] = Counter()
        handlers.BUILTIN_HANDLERS.append(
            ("before-call.s3", lambda model, **_: self._calls.update([model.name]))
        )

    def measure(self, work: Callable[[], object], repeats: int = 1) -> Usage:
        """The mean of one invocation."""
        self._calls.clear()
        started = time.process_time()
        for _ in range(repeats):
            work()
        seconds, reads = time.process_time() - started, self._calls["GetObject"]
        return Usage(repeats, seconds, reads, self._calls.total() - reads).times(1 / repeats)


def main(folder: Path) -> None:
    isolate()
    template, meter = Template(), Meter()
    memory = {
        "web": template["Web"]["MemorySize"],
        "worker": template.content["Parameters"]["WorkerMemory"]["Default"],
    }

    def show(name: str, function: str, usage: Usage, stored: float = 0) -> None:
        dollars = usage.dollars(memory[function]) + stored / 2**30 * S3_GB_MONTH
        counts = " | ".join(f"{value:,.0f}" for value in (usage.invocations, usage.reads, usage.writes))
        print(
            f"| {name} | {counts} | {usage.seconds:,.1f} | ${dollars:.{2 if dollars > 0.1 else 4}f} |",
            flush=True,
        )

    print(
        describe_machine(),
        "\n\n| What | Invocations | S3 reads | S3 writes and lists | Processor seconds | Cost |",
    )
    print("|---|--:|--:|--:|--:|--:|")
    split = load_split(folder, "banking77")
    examples = [{"text": row["text"], "category": row["labels"][0]} for row in split.train]
    with fresh_store(S3) as variables:
        os.environ.update(variables)
        function = Function({**os.environ, "SORTWELL_PASSWORD": PASSWORD})
        logging.getLogger("sortwell").handlers = [logging.FileHandler(os.devnull)]
        tickets: list[Ticket] = []
        function.installation.runners.dispatch = tickets.append
        caller = Caller(lambda event: function(event, context()))

        def call(method: str, url: str, body: object = None) -> Any:
            reply = caller(method, f"/classifiers{url}", json=body)
            assert reply.status_code < 300, reply.text
            return reply.json

        def train(id: str) -> Usage:
            call("GET", f"/{id}")
            task = json.loads(json.dumps({"task": "run", "ticket": tickets[-1]._replace(patient=False)}))
            usage = meter.measure(lambda: function(task, context()))
            assert call("GET", f"/{id}")["state"] == "ready"
            return usage

        # Drawn at random, and none twice for one model, which would remember its embedding.
        unseen = {id: iter(Random(0).sample(split.test, len(split.test))) for id in ("linear", "auto")}

        def classify(id: str, at_once: int) -> Usage:
            rows = unseen[id]

            def one_request() -> None:
                call("POST", f"/{id}/classify", [{"text": next(rows)["text"]} for _ in range(at_once)])

            one_request()
            return meter.measure(one_request, max(_CLASSIFICATIONS // at_once, 10)).times(1e6 / at_once)

        for id in unseen:
            call("POST", "", {"id": id, "algorithm": id})
            call("POST", f"/{id}/documents", examples)
            show(f"`{id}`: the first training on {len(examples):,} texts", "worker", train(id))
            call(
                "POST", f"/{id}/documents", {"text": "where is my card", "category": examples[0]["category"]}
            )
            show(f"`{id}`: a training after a change", "worker", train(id))
            show(f"`{id}`: a million texts, one a request", "web", classify(id, 1))
            show(f"`{id}`: a million texts, {_BATCH} a request", "web", classify(id, _BATCH))

        store = function.installation.catalog.store
        function({"task": "sweep"}, context())  # the first one compacts
        store.delete([SWEPT])
        sweeps = meter.measure(lambda: function({"task": "sweep"}, context())).times(30)
        stored = _stored_bytes(store)
        show(
            f"An idle month with both ({stored / 2**20:.0f} MB) and the zip",
            "worker",
            sweeps,
            stored + ZIP_BYTES,
        )

        def count_survey() -> None:
            call("GET", "/survey/results?wait=0")
            function({"task": "run", "ticket": list(tickets[-1])}, context())
            assert call("GET", "/survey/results?wait=0")["waiting"] == 0

        survey = load_split(folder, "opinions-mams").train
        names, scale = sorted({name for row in survey for name in row["labels"]}), 1e6 / len(survey)
        call("POST", "", {"id": "survey", "categories": names, "multi_label": True, "tone": True})
        train("survey")
        call("PUT", "/survey/pin", {"model": call("GET", "/survey")["model"]["number"]})
        stored = _stored_bytes(store)
        call("POST", "/survey/documents", [row["text"] for row in survey])
        usage, kept = meter.measure(count_survey).times(scale), scale * (_stored_bytes(store) - stored)
        show("A million rows with topics and tones, the first time", "worker", usage)
        call("POST", "/survey/rules", {"contains": "waiter", "category": names[0]})
        show("The same after a change", "worker", meter.measure(count_survey).times(scale))
        show(f"Keeping them for a month ({kept / 2**30:.0f} GB)", "worker", Usage(0, 0, 0, 0), kept)


def _stored_bytes(store: Store) -> int:
    return sum(entry.size for entry in store.list("data/"))


if __name__ == "__main__":
    with threadpool_limits(1):  # as the handler has it
        main(Path(sys.argv[1]))
