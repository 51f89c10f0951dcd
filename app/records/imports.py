"""How a file is to be read, how it was understood, and what importing it did."""

from datetime import date, time, timedelta

from msgspec import UNSET, Struct, UnsetType, json
from msgspec.structs import asdict, replace

from ..errors import Unreadable
from .sorted_files import LISTING_FILE

# Layout.format of loose documents, whose rows are files.
DOCUMENTS_FORMAT = "documents"
# Those of bank statements and lists of references, whose columns the format settles.
RECORD_FORMATS = ("ofx", "qif", "camt", "ris", "nbib")
# In place of a sheet's name, which cannot hold a star.
ALL_SHEETS = "*"
# The first column of an exported sheet. It tells the reader that the cells carry Sortwell's escapes.
EXPORT_ID_COLUMN = "sortwell_id"
# In an exported sheet, the name of a field's column opens with this.
EXPORT_FIELD_PREFIX = "field:"
EXPORT_REPEATS_COLUMN = "sortwell_repeats"
EXPORT_LABELLER_COLUMN = "sortwell_labeller"
EXPORT_TONES_COLUMN = "sortwell_tones"
# The key under which a record of an exported classifier has its `Details`.
DETAILS_KEY = "sortwell_details"
# How a CSV cell starts if a spreadsheet would run it. Such a cell is written with one more apostrophe.
FORMULA_START = r"'*(?:[\t\r]|\s*[-=+@])"


_NAMED_ROWS = 20


class ReadOptions(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a person has said about a file. Whatever is null is found from the file."""

    sheet: str | tuple[str, ...] | None = None  # one, several, or ALL_SHEETS
    sheet_as_category: bool = False  # a sheet's name is the category of its rows
    header: bool | None = None
    lines: bool = False  # a text file holds one text a line, and is not one document
    text_columns: tuple[str, ...] | None = None
    category_columns: tuple[str, ...] | None = None  # empty: the rows have no categories
    field_columns: tuple[str, ...] | None = None  # empty: none, whatever was chosen before
    id_column: str | None = None  # a file's ids are used only when asked for
    multi_label: bool | None = None  # whether a cell such as "a, b" holds several categories
    grouped: bool | None = None  # whether two category columns are a group and a category in it
    code_frame: bool | None = None  # whether it lists categories and their definitions, and no texts
    category: str | None = None  # the category of every row
    # The file is to be kept, so rows that teach nothing are read too: blank ones, and uncorrected guesses.
    every_row: bool = False
    other_columns: tuple[str, ...] = ()  # of a remembered file: those that held neither text nor categories
    # Of the classifier that a sorted file comes back to: its id, its name, its categories, and whether
    # a text has only one.
    classifier: str = ""
    classifier_name: str = ""
    known_categories: tuple[str, ...] = ()
    single_label: bool = False
    per_file: dict[str, "ReadOptions"] = {}  # by a file's name, what was said of that file alone

    @property
    def sheets(self) -> tuple[str, ...]:
        return (self.sheet,) if isinstance(self.sheet, str) else self.sheet or ()

    def of_file(self, name: str) -> "ReadOptions":
        own = self.per_file.get(name)
        if own is None:
            return self
        said = {key: value for key, value in asdict(own).items() if value != getattr(_SILENT, key)}
        return replace(self, **said)


_SILENT = ReadOptions()


class Layout(Struct, kw_only=True):
    """What was understood of a file."""

    format: str
    sheets: list[str]
    sheet: str | None
    header: bool
    columns: list[str]  # distinct names, made up where the file has none
    text_columns: list[str]
    category_columns: list[str]
    field_columns: list[str] = []
    field_names: list[str] = []  # what the classifier calls each of those
    missing_fields: list[str] = []  # those of the classifier that the file lacks
    multi_label: bool
    grouped: bool = False  # the first category column holds the groups
    # What only a person can settle, by the name of the option that settles it.
    # The fields above hold the best guess.
    doubts: dict[str, str]
    sheets_read: list[str] = []  # this sheet, and the others of its workbook that are read with it
    separator: str | None = None  # of a CSV file
    paths: dict[str, list[str]] = {}  # the keys that lead to each column of nested JSON
    corrections: bool = False  # it is a sorted file, of which only the corrected rows are taught
    code_frame: bool = False  # its rows are categories, and the text column holds their definitions
    whole_classifier: bool = False  # it is a .sortwell file, which is read in only one way

    @property
    def corrections_note(self) -> str | None:
        if not self.corrections:
            return None
        if self.format == DOCUMENTS_FORMAT:
            return (
                "Sortwell sorted these documents, so only those that have been moved to another folder are "
                f"taught. To teach them all, delete {LISTING_FILE} and the folders that start with “_”."
            )
        return (
            "Sortwell sorted this file, so only the rows whose category has been changed are taught. "
            "To teach every row, delete the columns “verdict” and “sortwell_guess”."
        )

    @property
    def notice(self) -> str | None:
        if not self.missing_fields:
            return None
        names = ", ".join(f'"{name}"' for name in self.missing_fields)
        return f"The file has no column for these fields, so it is read without them: {names}."


class Problem(Struct, gc=False):
    """Why a row was skipped. `row` counts as the person's spreadsheet does."""

    row: int
    reason: str
    file: str | UnsetType = UNSET


class ImportSummary(Struct, kw_only=True):
    """`rows` = `added` + `duplicates` + `skipped`. `categories` counts added and duplicate rows."""

    id: str
    file: str | None = None  # the id under which it is kept
    rows: int = 0
    added: int = 0
    duplicates: int = 0
    repeats: int = 0  # those of the duplicates that count as further votes
    skipped: int = 0
    uncategorised: int = 0
    none: int = 0  # rows that fit no category
    problems: list[Problem] = []
    text_columns: list[str] = []
    category_columns: list[str] = []
    field_columns: list[str] = []
    categories: dict[str, int] = {}
    defined: list[str] = []  # the categories of a code frame, which are no rows
    merged: dict[str, str] = {}  # other spellings, and the category that each was taken as
    notes: list[str] = []


def garbled_note(rows: list[int]) -> str | None:
    """Names the rows in which bytes fitted no character of the file's encoding."""
    if not rows:
        return None
    return (
        f"Some characters in {_named(rows)} do not fit the file's encoding, and are read as “\ufffd”. "
        "Type them again in your own file, and save it as UTF-8."
    )


def footer_note(rows: list[int]) -> str | None:
    return f"Totals and notes under the table are not read as texts: {_named(rows)}." if rows else None


def _named(rows: list[int]) -> str:
    more = f" and {len(rows) - _NAMED_ROWS:,} more" if len(rows) > _NAMED_ROWS else ""
    return f"row{'s' * (len(rows) > 1)} {', '.join(map(str, rows[:_NAMED_ROWS]))}{more}"


def cell_text(cell: object) -> str:
    """A cell of a workbook or of JSON, as its owner sees it."""
    match cell:
        case str():
            return cell
        case None:
            return ""
        case bool():
            return "true" if cell else "false"
        case int() | float() | date() | time() | timedelta():
            return str(cell)
        case _:
            try:
                return json.encode(cell).decode()
            except RecursionError:
                raise Unreadable("A value in the file is nested too deeply. Flatten or remove it.") from None
