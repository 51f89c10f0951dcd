"""What requests may hold. These definitions validate them and also describe them in /openapi.json."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace

from ..errors import Invalid
from ..jobs.state import Output
from ..records import limits
from ..records.access import Scope
from ..records.documents import NONE, NONE_NAME, Document
from ..records.fields import fields_of
from ..records.finding import DEFAULT_TARGET
from ..records.imports import ReadOptions
from ..records.settings import CLASSIFIER_ID, Settings
from ..records.tones import Tones
from ..service.exporting import Export
from ..service.labelling import Answer

Count = Annotated[int, Meta(ge=1, le=1000)]
Offset = Annotated[int, Meta(ge=0, le=1_000_000_000)]
RowNumber = Annotated[int, Meta(ge=0, le=2**53)]
Top = Annotated[int, Meta(ge=0, le=1_000_000, description="How many categories to rank; 0 for all.")]
Indicators = Annotated[bool, Meta(description="A sheet gets a 0/1 column for each category.")]
Wait = Annotated[bool, Meta(description="Wait for a quick retraining, so that every change counts.")]
ShortText = Annotated[str, Meta(max_length=limits.NAME_CHARACTERS)]


class CategoryIn(Struct):
    id: str | int


Description = Annotated[
    str, Meta(max_length=limits.DESCRIPTION_CHARACTERS, description="What belongs in it.")
]


class NewCategory(CategoryIn):
    description: Description = ""


# Names, or descriptions by name. As text, it has a category on each line: “Name” or “Name: description”.
CategoryList = str | list[str | int | NewCategory] | dict[str, Description | None]


class NewClassifier(Settings, frozen=True, kw_only=True):
    id: (
        Annotated[
            str, Meta(pattern=f"^{CLASSIFIER_ID.pattern}$", description="Made from the name if left out.")
        ]
        | None
    ) = None
    example: Annotated[
        bool | Literal["results"],
        Meta(description="Start with a sample of support messages. “results” adds a file and a spot check."),
    ] = False
    provisional: Annotated[
        bool, Meta(description="Unlisted until it gets content, and deleted after a week without.")
    ] = False
    categories: CategoryList | None = None
    find: (
        Annotated[str, Meta(description="Describes what to search for, as the category “Relevant”.")] | None
    ) = None


class CategoryChange(Struct):
    """What is left out stays as it is."""

    id: str | int | None = None
    description: Description | UnsetType = UNSET
    group: Annotated[str, Meta(description="Rename it into this group. Blank takes it out.")] | None = None
    action: Annotated[Literal["rename", "merge"], Meta(description="Refuse to do the other.")] | None = None


Category = str | int | CategoryIn


class DocumentIn(Struct):
    """`text`, `html` and `tokens` add up. A document that has an `href` is one that Sortwell gave out."""

    id: str | int | None = None
    text: str | UnsetType | None = UNSET
    html: str | None = None
    tokens: (
        dict[Annotated[str, Meta(min_length=1, max_length=1000)], Annotated[int, Meta(ge=1, le=10**9)]] | None
    ) = None
    category: Category | UnsetType | None = UNSET
    categories: list[Category] | UnsetType | None = UNSET
    none: Annotated[bool, Meta(description="It fits none of the categories.")] = False
    fields: (
        Annotated[
            dict[str, str | int | float | bool | None], Meta(description="Other values that help to decide.")
        ]
        | None
    ) = None
    tones: Annotated[Tones | None, Meta(description="A tone for each of its categories.")] = None
    href: str | None = None

    @property
    def has_content(self) -> bool:
        return self.text is not UNSET or self.html is not None or self.tokens is not None

    def names(self) -> tuple[str, ...] | None:
        """The categories, NONE, or None if the document says nothing of them."""
        if self.none and (named := {*(replace(self, none=False).names() or ())} - {NONE_NAME}):
            raise Invalid(f"A document cannot have both “none” and the category “{min(named)}”. Send one.")
        if self.none:
            return NONE
        if self.category is UNSET and self.categories is UNSET:
            return None
        listed = [category_name(each) for each in self.categories or ()]
        single = "" if self.category is UNSET or self.category is None else category_name(self.category)
        if single.strip() and listed and single not in listed:
            raise Invalid("“category” and “categories” disagree. Send only one of them.")
        return tuple(name for name in listed or [single] if name.strip())

    def document(self) -> Document:
        if not self.has_content:
            raise Invalid('The document has no text. Send it as {"text": "…"}.')
        text = self.text or ""
        if self.html:
            from ..ingest.documents.html import html_text

            text = "\n".join(filter(None, [text, html_text(self.html)]))
        # The tokens that we give out were counted from the text, and must not count a second time.
        tokens = None if self.href and text else self.tokens or None
        names, id = self.names() or (), None if self.id is None else str(self.id)
        document = Document(text, () if self.none else names, id, tokens, none=self.none)
        return replace(document, fields=fields_of(self.fields), tones=self.own_tones())

    def own_tones(self) -> Tones | None:
        """A document that was fetched may come back with other categories, and with the tones that it had."""
        is_left_over = self.href and self.tones and not self.tones.keys() <= {*(self.names() or self.tones)}
        return None if is_left_over else self.tones


# A plain string in an array is a document's text.
Documents = DocumentIn | list[DocumentIn | str]


def is_foreign(record: object) -> bool:
    """Whether it is an object with keys of its own, and with none of those that hold a document's content."""
    if not isinstance(record, dict) or record.keys() & {"text", "html", "tokens"}:
        return False
    return not record.keys() <= set(DocumentIn.__struct_fields__)


def as_document(item: DocumentIn | str) -> DocumentIn:
    return DocumentIn(text=item) if isinstance(item, str) else item


def category_name(category: Category) -> str:
    return str(category.id if isinstance(category, CategoryIn) else category)


class Selection(Struct):
    action: Literal["delete", "categorise"]
    ids: Annotated[list[str], Meta(min_length=1, max_length=100_000)]
    categories: list[str] = []
    none: Annotated[bool, Meta(description="They fit none of the categories.")] = False

    def names(self) -> tuple[str, ...]:
        return DocumentIn(categories=[*self.categories], none=self.none).names() or ()


class ReadFields(Struct, kw_only=True):
    """How to read a file. Whatever is left out is found from the file itself."""

    sheet: Annotated[str | list[str], Meta(description="One or several, or * for all.")] | None = None
    sheet_as_category: Annotated[bool, Meta(description="A sheet's name is its rows' category.")] = False
    header: bool | None = None
    lines: Annotated[bool, Meta(description="A text file holds one text a line.")] = False
    text_column: list[str] = []
    category_column: (
        Annotated[list[str], Meta(description="One blank value says that there is none.")] | None
    ) = None
    field_column: (
        Annotated[
            list[str], Meta(description="Left out, they are those of the last file. One blank value: none.")
        ]
        | None
    ) = None
    id_column: str | None = None
    multi_label: bool | None = None
    grouped: Annotated[bool, Meta(description="Two category columns are group and category.")] | None = None
    code_frame: Annotated[bool, Meta(description="It lists categories and definitions.")] | None = None
    category: Annotated[str, Meta(description="The category of everything in the files.")] | None = None

    def options(self) -> ReadOptions:
        return ReadOptions(
            sheet=tuple(self.sheet) if isinstance(self.sheet, list) else self.sheet,
            sheet_as_category=self.sheet_as_category,
            header=self.header,
            lines=self.lines,
            text_columns=tuple(self.text_column) or None,
            category_columns=None if self.category_column is None else tuple(self.category_column),
            field_columns=None if self.field_column is None else tuple(self.field_column),
            id_column=self.id_column,
            multi_label=self.multi_label,
            grouped=self.grouped,
            code_frame=self.code_frame,
            category=self.category,
        )


class FileFields(ReadFields, kw_only=True):
    upload: Annotated[str, Meta(description="A staged upload's id, in place of the file.")] | None = None
    guess: Annotated[bool, Meta(description="Take the best guess where a file is ambiguous.")] = False
    files: Annotated[
        dict[str, ReadFields],
        Meta(description="Fields for one file alone, by its name. In a form or a query: category[a.csv]."),
    ] = {}

    def options(self) -> ReadOptions:
        return replace(super().options(), per_file={name: own.options() for name, own in self.files.items()})


class ImportFields(FileFields, kw_only=True):
    merge: Annotated[list[str], Meta(description="Categories of the file to take as others.")] = []
    into: Annotated[list[str], Meta(description="For each of `merge`, the category to take.")] = []
    ignore: Annotated[list[str], Meta(description="Categories of the file to leave out.")] = []

    def merges(self) -> dict[str, str | None]:
        if len(self.merge) != len(self.into):
            raise Invalid("Give one “into” for each “merge”.")
        return {**dict(zip(self.merge, self.into, strict=True)), **dict.fromkeys(self.ignore)}


class SortFields(FileFields, kw_only=True):
    format: Output | None = None
    indicators: Indicators = False


class PreviewQuery(FileFields, kw_only=True):
    purpose: Literal["teach", "sort", "test"] = "teach"

    def options(self) -> ReadOptions:
        return replace(super().options(), code_frame=False) if self.purpose == "test" else super().options()

    @property
    def read_to(self) -> Literal["teach", "sort"]:
        """A test file is read like one of examples."""
        return "sort" if self.purpose == "sort" else "teach"


class AnnouncedFile(Struct):
    name: Annotated[str, Meta(min_length=1, max_length=4096)]
    size: Annotated[int, Meta(ge=0)]


class DirectUpload(Struct):
    files: Annotated[list[AnnouncedFile], Meta(min_length=1)]


class WaitQuery(Struct):
    wait: Wait = True


class ClassifyQuery(WaitQuery):
    top: Top = 5
    explain: Annotated[bool, Meta(description="Add the words that decided, and similar examples.")] = False
    format: Annotated[Output, Meta(description="For a file: what to get back.")] | None = None
    indicators: Indicators = False


class PageQuery(Struct):
    offset: Offset = 0
    limit: Count | None = None


class DocumentsQuery(PageQuery):
    q: Annotated[str, Meta(max_length=1000, description="Words that the text must hold, or an id.")] = ""
    category: str | None = None
    uncategorised: bool = False
    none: Annotated[bool, Meta(description="Only those that fit no category.")] = False
    order: Literal["oldest", "newest"] | None = None


class ConfusionQuery(PageQuery, kw_only=True):
    actual: str
    predicted: str


Sought = Annotated[str, Meta(description="A category to search for, likeliest texts first.")]
Target = Annotated[float, Meta(ge=0.01, le=1, description="With `find`: the share that must be found.")]


class RowsQuery(WaitQuery):
    file: Annotated[str, Meta(description="Only the rows of this kept file.")] | None = None


class ReviewQuery(RowsQuery):
    limit: Count | None = None
    skip: Annotated[list[str], Meta(max_length=200, description="Ids of documents to pass over.")] = []
    showing: Annotated[
        list[str], Meta(max_length=200, description="The same, and no colleague gets them.")
    ] = []
    brief: Annotated[bool, Meta(description="Cut long texts short.")] = False


class FindQuery(ReviewQuery):
    find: Sought | None = None
    target: Target = DEFAULT_TARGET


class ProgressQuery(RowsQuery):
    find: Sought | None = None
    target: Target = DEFAULT_TARGET


class NewSearch(Struct):
    category: Annotated[str, Meta(description="It is added if it is new. “Relevant” if left out.")] = ""
    description: str = ""
    example: Annotated[str, Meta(description="One text of the kind.")] = ""
    file: Annotated[str, Meta(description="The kept file that the reply's links search.")] | None = None


class AnswersBody(Struct):
    answers: Annotated[list[Answer], Meta(max_length=1000)]


class ExportQuery(Struct):
    format: Export = "jsonl"
    files: Annotated[bool, Meta(description="With format=sortwell: also the kept files, whole.")] = False


class Pin(Struct):
    model: int


class NewKey(Struct):
    scope: Scope = "classify"
    name: ShortText = ""


class Login(Struct):
    password: str
    next: str = ""


class NextQuery(Struct):
    next: str = ""


class ShareQuery(Struct):
    key: str = ""
