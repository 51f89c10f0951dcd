"""The kinds of failure that Sortwell explains. Each message names the cause and the remedy."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager


class SortwellError(Exception):
    """`facts` are what a script needs to act on the failure, such as the columns to choose from."""

    def __init__(self, detail: str, **facts: object) -> None:
        super().__init__(detail)
        self.detail = detail
        self.facts = facts


class Invalid(SortwellError):
    """A request, option or setting is wrong."""


class Unreadable(SortwellError):
    """A file cannot be understood, or can be understood in more than one way."""


class TooLarge(SortwellError):
    """A stated limit is passed."""


class NotFound(SortwellError):
    """There is no such classifier, category, document, job or stored object."""


class Conflict(SortwellError):
    """The request is sound, but not in the classifier's present state."""


class Stale(SortwellError):
    """What the caller was shown has been changed since, and the write would overwrite that."""


class Unauthenticated(SortwellError):
    """The caller has not shown who they are."""


class Forbidden(SortwellError):
    """The caller may not do this."""


class Throttled(SortwellError):
    """The caller must wait for the number of seconds in the fact `retry_after`."""


class Unavailable(SortwellError):
    """Something that Sortwell depends on fails. Trying again later may work."""


class Unwritable(Unavailable):
    """The store can be read, but takes no writes."""


class Full(Unwritable):
    """The store has no room left."""


class Damaged(SortwellError):
    """Stored bytes are not what was written."""


@contextmanager
def disk_space_explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise Unavailable("The disk for temporary files is full. Free some space and try again.") from error
