"""The server's half of the category picker: the names that it lists, and those that it may send."""

from collections.abc import Iterable

from flask import request

from ..errors import Invalid
from ..records.documents import category_key
from ..records.taxonomy import Taxonomy
from . import inputs

CREATE = "create"  # a form with a picker has this field, with the names that were chosen as new


def listed_categories(taxonomy: Taxonomy) -> list[dict[str, object]]:
    """In alphabetical order, each with the former names that lead to it."""
    former: dict[str | None, list[str]] = {}
    for name in taxonomy.former_names:
        former.setdefault(taxonomy.find(name), []).append(name)
    ordered = sorted(taxonomy.categories.items(), key=lambda each: each[1].name.casefold())
    return [{"name": each.name, "former": former.get(identity, [])} for identity, each in ordered]


def refuse_unpicked(taxonomy: Taxonomy, names: Iterable[str] | None) -> None:
    """A script's unknown name makes a category. A picker's does so only if the person chose that."""
    if not inputs.is_form() or CREATE not in request.form:
        return
    meant_as_new = set(map(category_key, request.form.getlist(CREATE)))
    for name in names or ():
        if not (taxonomy.find(name) or taxonomy.means_none(name) or category_key(name) in meant_as_new):
            raise Invalid(f"There is no category “{name[:200]}”. Choose one from the list as you type.")
