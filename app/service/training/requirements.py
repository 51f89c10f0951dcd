"""What a classifier needs before it can be trained or answer, and the errors that say so."""

from ...errors import Conflict
from ...repository.head import Head


def require_model(head: Head) -> None:
    if not head.can_answer:
        require_examples(head)


def require_examples(head: Head) -> None:
    if head.trainable:
        return
    if head.settings.reads_meaning:
        only = next(iter(head.categories), None)
        raise Conflict(
            f"“{only}” is the only category so far. Add a second category, or texts to tell it from."
            if only
            else "This classifier has no categories yet. Name at least two, or add examples of them."
        )
    only = next((name for name, count in head.categories.items() if count), None)
    raise Conflict(
        f"The algorithm “{head.settings.algorithm}” needs examples of two categories, and "
        + (f"only “{only}” has any. Add examples of a second category" if only else "none has any. Add some")
        + ", or use the algorithm “auto”, which can start from the categories' names."
    )
