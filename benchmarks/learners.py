"""The commands by which Sortwell, its last release and each peer train and classify."""

import json
import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple

from .clients import Server, server
from .processes import PEERS_PYTHON, RELEASED_PROGRAMS, SORTWELL, Command, Cost, Variables, module, run

FASTTEXT, WORD_SVM, CHAR_SVM = WORD_PEERS = ("fastText", "Word SVM", "Word+char SVM")
ASREVIEW = "ASReview"
SETFIT, BERTOPIC, RELEASED = "SetFit", "BERTopic", "Release 0.2.0"
ZERO_SHOT = "Zero-shot NLI"
NEEDED_VARIABLES = {
    ZERO_SHOT: PEERS_PYTHON,
    SETFIT: PEERS_PYTHON,
    BERTOPIC: PEERS_PYTHON,
    ASREVIEW: PEERS_PYTHON,
    RELEASED: RELEASED_PROGRAMS,
}
_PEER_MODULES = {
    ZERO_SHOT: ("peers.zero_shot",),
    FASTTEXT: ("peers.fast_text",),
    WORD_SVM: ("peers.svm", "word"),
    CHAR_SVM: ("peers.svm", "word+char"),
    SETFIT: ("peers.set_fit",),
    ASREVIEW: ("peers.as_review",),
    BERTOPIC: ("peers.bertopic_topics",),
}


class Model(NamedTuple):
    learner: str
    name: str  # a classifier's id, or a peer's file
    store: Variables
    cost: Cost
    report: Any = None


def train(learner: str, file: Path | None, target: Path, store: Variables, options: Sequence[str]) -> Model:
    """A peer writes `target`, and a classifier takes its name. The release runs `auto`."""
    files = [file] if file else []
    if learner in _PEER_MODULES:
        return Model(learner, str(target), {}, run([*program_of(learner), "train", *files, target]).cost)
    algorithm = [] if learner == RELEASED else ["--algorithm", learner]
    output, cost = run(
        [*program_of(learner), "train", target.name, *files, *algorithm, *options, "--json"], store
    )
    return Model(learner, target.name, store, cost, json.loads(output)["report"])


def classify(model: Model, file: Path, out: Path) -> Cost:
    """Writes a line for each row: a peer's `labels`, or one of Sortwell's results."""
    arguments: Command = (
        [file, model.name, out] if model.learner in _PEER_MODULES else [model.name, file, "-o", out, "--json"]
    )
    return run([*program_of(model.learner), "classify", *arguments], model.store).cost


def serve(learner: str, store: Variables) -> AbstractContextManager[Server]:
    """A server of this release, or of the last."""
    return server(store, [*program_of(learner), "serve", "--port"])


def print_missing(peer: str) -> None:
    """Says so if the variable that leads to this peer is not set."""
    if not os.getenv(NEEDED_VARIABLES[peer]):
        print(f"\n{peer} is left out, because {NEEDED_VARIABLES[peer]} is not set.", flush=True)


def program_of(learner: str) -> Command:
    if learner == RELEASED:
        return [Path(os.environ[RELEASED_PROGRAMS], "sortwell")]
    if learner not in _PEER_MODULES:
        return [SORTWELL]
    python, *arguments = module(*_PEER_MODULES[learner])
    return [os.environ[PEERS_PYTHON] if learner in NEEDED_VARIABLES else python, *arguments]
