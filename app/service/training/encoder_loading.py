"""The encoders of one training: waiting for their download, and noting those that cannot be had."""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ...errors import Unavailable
from ...jobs.leases import Lease, Suspend
from ...records.downloads import Download
from ..encoders import Encoders

if TYPE_CHECKING:
    from ...engine.training.conclusion import Trained

Announce = Callable[[Download | None], None]


class EncoderLoader:
    def __init__(self, encoders: Encoders, lease: Lease, *, hurried: bool) -> None:
        """A hurried training does not wait for a download."""
        self.missed: dict[str, str] = {}  # the reason, by encoder
        self._encoders, self._lease, self._hurried = encoders, lease, hurried

    def obtain(self, name: str, announce: Announce) -> None:
        """`announce` hears how a download goes, and then None."""
        try:
            self._encoders.load(name, partial(self._watch, announce))
        except Unavailable as error:
            self.missed[name] = error.detail
            raise
        finally:
            if self._lease.job.download and not self._hurried:
                announce(None)

    def noted(self, trained: "Trained") -> "Trained":
        """With each reason for a missed encoder in its report."""
        report = trained.report
        told = " ".join([report.choice, *report.notes])
        reasons = [reason for reason in dict.fromkeys(self.missed.values()) if reason not in told]
        return dataclasses.replace(trained, report=replace(report, notes=[*reasons, *report.notes]))

    def _watch(self, announce: Announce, download: Download) -> None:
        announce(download)
        if self._hurried:
            raise Suspend
