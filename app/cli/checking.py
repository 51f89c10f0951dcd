"""What the commands of `sortwell spot-check` share: choosing a check, asking a person, and the outcome."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from ..errors import NotFound
from ..records.checks import Said
from ..records.documents import NONE_NAME
from ..records.tones import TONES, Tones, with_tones
from .terminal import print_check, print_json, warn

if TYPE_CHECKING:
    from ..repository.classifier import Classifier
    from ..service.checks.reading import Check
    from ..service.labelling import Refusal

_SHOWN_CHARACTERS = 2000

# A document's id, its text, a remark on it, and the earlier answer.
Question = tuple[str, str, str, tuple[str, ...] | None]

check_option = click.option(
    "--check", "id", metavar="ID", help="An earlier spot check, in place of the latest."
)


def chosen_check(classifier: "Classifier", id: str | None) -> "Check":
    from ..repository.checks import find_check
    from ..service.checks.reading import checks_of, open_check

    if id is not None:
        return open_check(classifier, find_check(classifier.head, id))
    if not (refs := checks_of(classifier.head)):
        raise NotFound("There is no spot check yet. Draw one with “sortwell spot-check draw”.")
    return open_check(classifier, refs[0])


def ask(classifier: "Classifier", questions: Sequence[Question]) -> Iterator[tuple[str, Said]]:
    """Each answer as soon as it is typed, so that it can be stored before the next question."""
    taxonomy = classifier.head.taxonomy
    warn(f"The categories: {', '.join(sorted(classifier.head.categories))}.")
    warn("Type one, several with | between them, or (none). An empty line stops.")
    if any(earlier is not None for *_, earlier in questions):
        warn("Where an earlier answer is shown, an empty line keeps it.")
    for id, text, remark, earlier in questions:
        warn("")
        warn(" ".join(text[:_SHOWN_CHARACTERS].split()))
        if remark:
            warn(remark)
        default = spelled(earlier)
        while typed := click.prompt(
            "Category", default=default, show_default=bool(default), err=True
        ).strip():
            names = [typed] if taxonomy.find(typed) else [each.strip() for each in typed.split("|")]
            if all(name and (taxonomy.find(name) or taxonomy.means_none(name)) for name in names):
                yield id, Said(tuple(names), _ask_tones(classifier, names))
                break
            warn(f"There is no category “{typed}”.")
        else:
            return


def _ask_tones(classifier: "Classifier", names: Sequence[str]) -> Tones | None:
    head, choice = classifier.head, click.Choice(TONES, case_sensitive=False)
    if not head.settings.tone:
        return None
    return {
        name: click.prompt(f"Tone of {name}", type=choice, err=True)
        for name in filter(head.taxonomy.find, names)
    }


def spelled(answer: tuple[str, ...] | None, tones: Tones | None = None) -> str:
    return "" if answer is None else " | ".join(with_tones(answer, tones or {})) or NONE_NAME


def print_outcome(classifier: "Classifier", id: str, refused: Sequence["Refusal"], as_json: bool) -> None:
    for each in refused:
        warn(f"The answer for {each.id} was not saved. {each.detail}")
    (print_json if as_json else print_check)(chosen_check(classifier, id).figures)
