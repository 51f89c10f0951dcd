"""What the columns of a code frame are called."""

from collections.abc import Iterable

from .lookup import column_key
from .names import is_known, meaning


def _keys(names: str) -> frozenset[str]:
    return frozenset(map(column_key, names.split()))


DEFINITIONS = _keys(
    """definition definitions code_definition category_definition definición definição définition definizione
    definitie definicja tanım определение 定义 定義 정의"""
)
# A table of texts may have such a column too.
DESCRIPTIONS = _keys(
    """description descriptions code_description category_description meaning explanation beschreibung
    descripción descrição descrizione omschrijving opis описание 描述 説明 설명"""
)
CODES = _keys(
    """code codes code_name code_label subcode subtheme subtopic category_name theme_name topic_name kode
    código codice kod код 编码 コード 코드"""
)
GROUPS = _keys("net parent parent_code parent_category family code_group domain dimension")


def is_frame_header(cells: Iterable[str], said: bool | None) -> bool:
    """Unless the table is `said` to be a code frame, it takes a column of definitions too."""
    named = {column_key(cell): cell for cell in cells}
    has_names = any(
        key in CODES or (is_known(cell) and meaning(cell) == ("category", 4)) for key, cell in named.items()
    )
    return has_names and bool(said or DEFINITIONS & named.keys())
