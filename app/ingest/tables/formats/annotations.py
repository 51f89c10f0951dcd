"""The records of annotation tools, in which a label counts only after a look at the fields around it."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from ..layout.categories import listed_names

Record = dict[str, Any]
_PRODIGY_ANSWERS = ("accept", "reject", "ignore")


class Tool(NamedTuple):
    labelled: Callable[[Record], Record]  # gives a record with the labels that a person has settled on
    keys: list[str]  # where it puts them, one key for each question that was asked


def tool_of(records: list[Record]) -> Tool | None:
    answers = [_answer(record) for record in records if record.get("answer")]
    if answers and all(answer in _PRODIGY_ANSWERS for answer in answers):
        chosen = any("label" in record or "accept" in record for record in records)
        return Tool(_from_prodigy, ["label"]) if chosen else None
    if any(isinstance(record.get("data"), dict) for record in records):
        questions = dict.fromkeys(question for record in records for question in _label_studio_labels(record))
        if questions or all("annotations" in record for record in records):
            return Tool(partial(_from_label_studio, list(questions)), list(questions) or ["label"])
    return None


def _answer(task: Record) -> str:
    """Prodigy takes a task with no answer as accepted."""
    return str(task.get("answer") or "accept").strip().lower()


def _from_prodigy(task: Record) -> Record:
    """`label` is a suggestion, and `accept` lists the ids of the options that were ticked."""
    if _answer(task) != "accept":
        return task | {"label": None}
    if not isinstance(ticked := task.get("accept"), list):
        return task
    numbered = {
        option["id"]: option.get("text", option["id"])
        for option in _objects(task.get("options"))
        if isinstance(option.get("id"), int)
    }
    return task | {"label": [numbered.get(id, id) if isinstance(id, int) else id for id in ticked]}


def _from_label_studio(questions: list[str], task: Record) -> Record:
    """Where nobody has answered, a task keeps the label that it was uploaded with."""
    data, answers = task.get("data"), _label_studio_labels(task)
    uploaded = data if isinstance(data, dict) else {}
    if not questions:  # none of the first tasks was annotated
        return task | {"label": next(iter(answers.values()), uploaded.get("label"))}
    return task | {question: answers.get(question, uploaded.get(question)) for question in questions}


def _label_studio_labels(task: Record) -> Record:
    """For each question, the ground truth or else the commonest answer. Predictions are nobody's word."""
    annotations = _objects(task.get("annotations") or task.get("completions"))
    done = [each for each in annotations if not each.get("was_cancelled") and not each.get("skipped")]
    votes: dict[str, Counter[tuple[str, ...]]] = {}
    for annotation in reversed([each for each in done if each.get("ground_truth")] or done):
        for result in _objects(annotation.get("result")):
            value = result.get("value")
            if isinstance(value, dict) and "start" not in value and value.keys() & {"choices", "taxonomy"}:
                answer = tuple(sorted(listed_names(value)))
                votes.setdefault(str(result.get("from_name", "label")), Counter())[answer] += 1
    return {question: list(answers.most_common(1)[0][0]) for question, answers in votes.items()}


def _objects(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
