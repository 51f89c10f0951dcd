"""`sortwell.find_themes`."""

from typing import Any

from ..records import limits
from ..records.themes import Themed
from ..service.themes.finding import find_among_texts
from .columns import texts_of
from .workspace import Workspace, as_value_errors


@as_value_errors()
def find_themes(texts: Any, count: int | None = None, *, multi_label: bool | None = None) -> Themed:
    """The themes in some texts, and the name of each text's theme. Without `count`, Sortwell chooses.

    With `multi_label` they are themes of passages, and `all_names` has several for a text. By default,
    that is so if the texts seem to mention several things.
    """
    if count is not None and not 2 <= count <= limits.THEMES:
        raise ValueError(f"The count of themes must be from 2 to {limits.THEMES}, not {count}.")
    return find_among_texts(texts_of(texts), Workspace().encoders.encode, count, multi_label=multi_label)
