"""How far the download of an encoder has come."""

from collections.abc import Callable

from msgspec import Struct


class Download(Struct, frozen=True):
    encoder: str
    received: int  # bytes
    size: int
    started: float  # seconds since the epoch

    def __str__(self) -> str:
        amount = f"{self.received / 1e6:,.0f} of {megabytes(self.size)}"
        return f"Downloading the sentence encoder {self.encoder}: {amount}"


def by_quarters(write: Callable[[str], object]) -> Callable[[Download], None]:
    """Tells of downloads in a few lines, for where a line cannot be rewritten."""
    told: set[tuple[str, int]] = set()

    def tell(download: Download) -> None:
        if (quarter := (download.encoder, 4 * download.received // download.size)) not in told:
            told.add(quarter)
            write(str(download))

    return tell


def megabytes(size: int) -> str:
    """In millions of bytes, as the hub states sizes."""
    return f"{size / 1e6:,.0f} MB"
