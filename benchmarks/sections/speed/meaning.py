"""Speed on the default path, where `auto` runs an encoder."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from ...bench import Bench
from ...clients import Client, cold_start, function, json_body
from ...interfaces import Api
from ...learners import RELEASED, SETFIT, print_missing, serve
from ...processes import SORTWELL, Cost, run, side_by_side, timed
from ...scores import accuracy
from ...tables import print_heading
from ..few import SETFIT_SETS
from .growth import compare_tenfold
from .ratios import print_faster, print_speed_head, print_unjudged, print_within

PILE = "banking77@0+pile"
_IN_THE_PACKAGE, _IN_THE_BUCKET = ("minilm", "e5"), ("multilingual",)


def report(bench: Bench) -> None:
    print_heading(
        "Speed with `auto`",
        f"Each figure is the median of up to {bench.repeats} runs, with the peak memory. SetFit and the "
        "piles train once. Training and classifying are whole processes, on the same cores. A "
        "correction moves a stored document to another category, over HTTP. "
        "Lambda handlers run outside AWS, and their bucket is MinIO on the same machine.",
    )
    print_missing(SETFIT)
    print_missing(RELEASED)
    print_speed_head()
    for name in bench.among(["banking77"]):
        if bench.peers(name, [RELEASED]):
            _compare_release(bench, name)
            _correct_and_train(bench, name)
    for name in bench.among([PILE]):
        compare_tenfold(bench, name, "auto")
    for name in bench.among(["sib-eng_Latn@10"]):
        _cold_starts(bench, name)
    for name in bench.among(SETFIT_SETS):
        if bench.peers(name, [SETFIT]):
            _compare_setfit(bench, name)


def _compare_setfit(bench: Bench, name: str) -> None:
    ours, theirs = (bench.training_cost(name, learner) for learner in ("auto", SETFIT))
    job, peer = (f"{accuracy(bench, name, learner):.1f}% right" for learner in ("auto", SETFIT))
    print_faster(f"Train on `{name}`, to {job}", ours, f"{SETFIT}, to {peer}", theirs, 30)
    if name == "stackoverflow@10":
        file = bench.write(
            {"id": row["id"], "text": row["text"]} for row in bench.dataset("stackoverflow").rows.train
        )
        sides = [bench.classifier_of(name, file, learner) for learner in ("auto", SETFIT)]
        ours, theirs = side_by_side(sides, bench.repeats)
        print_faster("Classify `stackoverflow`'s training file with that model", ours, SETFIT, theirs, 5)


def _compare_release(bench: Bench, name: str) -> None:
    dataset = bench.dataset(name)
    # The release fetches its encoder here, so that no download is timed.
    few = bench.write(dataset.rows.train[:100])
    bench.train(few, RELEASED, {"SORTWELL_STORE": str(bench.fresh_path(""))}, "--algorithm", "semantic")
    ours, theirs = side_by_side(
        [bench.trainer_of(name, learner) for learner in ("auto", RELEASED)], bench.repeats
    )
    print_within(f"Train on `{name}`", ours, RELEASED, theirs, 1)
    sides = [bench.classifier_of(name, dataset.test, learner) for learner in ("auto", RELEASED)]
    ours, theirs = side_by_side(sides, bench.repeats)
    print_within(f"Classify `{name}`'s test file", ours, RELEASED, theirs, 1)


def _correct_and_train(bench: Bench, name: str) -> None:
    def corrector(learner: str) -> Callable[[], Cost]:
        model = bench.copy(bench.model(name, learner))
        api = Api(servers.enter_context(serve(learner, model.store)))
        names = [category["id"] for category in api.read(model.name, "categories")]
        documents = iter(api.read(model.name, f"documents?limit={bench.repeats}"))

        def correct() -> Cost:
            document = next(documents)
            other = names[names.index(document["category"]["id"]) - 1]
            api.client.request("PUT", document["href"], json_body({"category": other}))
            return timed(partial(api.train, model.name))

        return correct

    with ExitStack() as servers:
        ours, theirs = side_by_side([corrector(learner) for learner in ("auto", RELEASED)], bench.repeats)
    print_faster(f"Train `{name}` again after one correction", ours, RELEASED, theirs, 2)


def _cold_starts(bench: Bench, name: str) -> None:
    dataset, package = bench.dataset(name), bench.fresh_path("")
    run([SORTWELL, "encoders", "fetch", *_IN_THE_PACKAGE, "--to", package], bench.s3)
    run([SORTWELL, "encoders", "fetch", *_IN_THE_BUCKET, "--to-store"], bench.s3)

    def cost(algorithm: str, *options: str) -> Cost:
        id = bench.train(dataset.train, algorithm, bench.s3, *options).name

        def ask(client: Client) -> None:
            Api(client).classify(id, dataset.rows.test[0]["text"])

        return bench.median(lambda: cold_start(function(bench.s3 | {"SORTWELL_ENCODER": str(package)}), ask))

    words = cost("linear")
    for encoder in (*_IN_THE_PACKAGE, *_IN_THE_BUCKET):
        place = "package" if encoder in _IN_THE_PACKAGE else "bucket"
        job = f"Cold start on Lambda, with `{encoder}` from the {place}"
        print_unjudged(job, cost("semantic", "--set", f"encoder={encoder}"), "`linear`", words)
