"""The stated limits of size and time."""

MB = 1024 * 1024

FILE_BYTES = 1024 * MB
UNPACKED_BYTES = 2048 * MB
# A file that is held in memory may unpack to this many bytes, or to this many times its size if that is more.
GROWTH_BYTES = 32 * MB
GROWTH_FACTOR = 100
ARCHIVE_FILES = 200_000
ROWS = 2_000_000
KEPT_FILES = 500  # of a classifier, and their size and rows together
KEPT_BYTES = 10 * 1024 * MB
KEPT_ROWS = 5_000_000
CARRIED_BYTES = 200 * MB  # of the kept files in an exported classifier
COLUMNS = 5_000
SHEET_CELLS = 50_000_000
TEXT_CHARACTERS = 10_000_000
SCANNED_PAGES = 30  # of one file
PICTURE_PIXELS = 50_000_000
PASSAGES = 5_000  # of a text; any further ones earn no topic and no tone
PASSAGE_CHARACTERS = 400  # a longer clause is cut between two words
CATEGORIES = 5_000
INDICATORS = 1_000  # 0/1 columns of a sorted sheet
THEMES = 500
FEWEST_THEME_TEXTS = 20  # different ones
NAME_CHARACTERS = 200  # of a category, a document's id or a classifier's name
DESCRIPTION_CHARACTERS = 1000  # of a category
SEARCHED_TEXTS = 100_000  # different ones, of one search
CHECK_TEXTS = 5_000  # of one spot check
FIELDS = 20  # of a document
FIELD_CHARACTERS = 1000  # of a field's value
RULES = 5_000
RULE_CHARACTERS = 200
REQUEST_BYTES = 100 * MB  # of a JSON, XML or plain-text body
FORM_BYTES = 64 * MB  # what a form may add to its files
LISTED_PROBLEMS = 10_000

HOUR = 3600
DAY = 24 * HOUR

# No write may take longer than half of this, so an object that nothing has named for this long is rubbish.
GRACE_SECONDS = HOUR
# How long changes can be undone, and earlier models, staged uploads, jobs and their results are kept.
KEEP_SECONDS = 7 * DAY
# How long a bucket keeps overwritten and deleted versions.
OLD_VERSION_SECONDS = 3 * DAY
# The two periods above plus the clean-up's own delay: after this, deleted text is gone from the store.
RETENTION_SECONDS = 14 * DAY
