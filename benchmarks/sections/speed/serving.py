"""One document over HTTP: on a warm server, and from a Lambda handler's cold start."""

import statistics
from pathlib import Path

from tests.support import servers

from ...bench import Bench
from ...clients import Client, Server, cold_start, function, server
from ...interfaces import Api
from ...learners import CHAR_SVM, WORD_SVM
from ...processes import Cost, Variables, memory, module
from ...tables import megabytes
from ...traffic import keep_busy
from .ratios import print_faster, print_ratio

_SETS = ("banking77", "20news")
_CLIENTS = 4
_ROUNDS, _ROUND_SECONDS = 2, 1.0  # for each repeat; the two servers take turns


def report(bench: Bench) -> None:
    for name in bench.among(_SETS):
        if bench.peers(name, [CHAR_SVM]):
            _compare_warm(bench, name)
    for name in bench.among(_SETS):
        if bench.peers(name, [WORD_SVM]):
            _compare_cold(bench, name)


def _compare_warm(bench: Bench, name: str) -> None:
    model = bench.model(name, "linear")
    id, texts = model.name, [row["text"] for row in bench.dataset(name).rows.test]
    texts = texts[:: len(texts) // 200 + 1]  # few enough for both sides to get through the same ones
    seconds = _ROUND_SECONDS / (10 if bench.quick else 1)

    def rate(client: Server) -> float:
        exchanges = keep_busy(client, f"/classifiers/{id}/classify", texts, _CLIENTS, seconds)
        if not all(exchange.succeeded for exchange in exchanges):
            raise client.failure("A request failed.")
        return len(exchanges) / (max(each.start + each.seconds for each in exchanges) - exchanges[0].start)

    view = module("peers.view", bench.model(name, CHAR_SVM).name)
    with server(model.store) as ours, server({}, view) as theirs:
        sides = ours, theirs
        for client in sides:
            Api(client).classify(id, texts[0])
        rounds = [list(map(rate, sides)) for _ in range(_ROUNDS * bench.repeats)]
        rates = [statistics.median(each) for each in zip(*rounds, strict=True)]
        peaks = [megabytes(memory(client.process.pid, "VmHWM")) for client in sides]
    cells = [f"{each:,.0f} a second, {peak}" for each, peak in zip(rates, peaks, strict=True)]
    job = f"One `{name}` document over HTTP, {_CLIENTS} clients"
    print_ratio(job, cells[0], f"{CHAR_SVM} in Flask", cells[1], rates[0] / rates[1], 2)


def _compare_cold(bench: Bench, name: str) -> None:
    dataset, bucket, s3 = bench.dataset(name), servers.fresh_name(), servers.s3_client(bench.s3)
    id = bench.train(dataset.train, "linear", bench.s3).name
    s3.create_bucket(Bucket=bucket)
    s3.put_object(Bucket=bucket, Key="model", Body=Path(bench.model(name, WORD_SVM).name).read_bytes())

    def ask(client: Client) -> None:
        Api(client).classify(id, dataset.rows.test[0]["text"])

    def cost(variables: Variables, handler: str) -> Cost:
        return bench.median(lambda: cold_start(function(variables, handler), ask))

    ours = cost(bench.s3, "app.aws_lambda")
    theirs = cost(bench.s3 | {"PEER_BUCKET": bucket}, "benchmarks.peers.aws_lambda")
    print_faster(f"Cold start, `{name}` on S3", ours, f"{WORD_SVM} in Flask and Mangum", theirs, 2)
