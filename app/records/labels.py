"""How a Python program gave its labels. A saved classifier records it, to give them back the same way."""

from typing import Literal

from msgspec import Struct

LabelType = Literal["str", "int", "float", "bool"]


class LabelForm(Struct, frozen=True):
    type: LabelType = "str"
    as_lists: bool = False
    spellings: dict[str, str] = {}  # by name, the labels that differ from it, such as by a space in front
    columns: list[str] = []  # if they came as a 0/1 matrix: the category of each column
