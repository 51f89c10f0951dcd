"""The rows and the spot checks as an exported classifier carries them."""

import io

from msgspec.structs import replace

from ..errors import Forbidden, TooLarge
from ..records import limits
from ..records.access import allows
from ..repository.checks import Frame, Sample, load_frame, load_sample
from ..repository.classifier import Classifier
from ..repository.files import Rows, counted_files, load_rows
from ..repository.sealing import get_file
from .checks.comparing import refuse_hidden_answers
from .manifests import CarriedFile


def files_to_export(classifier: Classifier, *, whole: bool) -> list[CarriedFile]:
    """Unless they go `whole`, they say only which texts their rows have."""
    refs = counted_files(classifier.head)
    if whole and not allows(classifier.caller.level, "manage"):
        raise Forbidden(
            "Whole files may hold private columns, so exporting them needs a key that can manage."
        )
    if whole and sum(each.size for each in refs) > limits.CARRIED_BYTES:
        raise TooLarge(
            f"An export can carry at most {limits.CARRIED_BYTES // limits.MB} MB of files. "
            "Export it without them, and add them again on the other side."
        )
    carried = []
    for ref in refs:
        rows, content = load_rows(classifier, ref.key), io.BytesIO()
        if whole and ref.content:
            get_file(classifier.store, ref.content, content)
        else:
            rows = Rows(packed_keys=rows.packed_keys, digests=rows.digests)
        carried.append(
            CarriedFile(ref.id, ref.name, ref.created, ref.kept, ref.fingerprint, rows, content.getvalue())
        )
    return carried


def samples_to_export(classifier: Classifier) -> dict[str, Sample]:
    """Stamps mean nothing in another classifier, so each answer says whether it is outdated."""
    refuse_hidden_answers(classifier)
    arrivals = classifier.head.arrivals()
    return {
        id: load_sample(classifier, ref).with_each_answer(
            lambda answer: replace(answer, stamp=0, outdated=answer.is_outdated(arrivals))
        )
        for id, ref in classifier.head.memory.checks.items()
    }


def frames_to_export(classifier: Classifier) -> dict[str, Frame]:
    return {id: load_frame(classifier, ref) for id, ref in classifier.head.memory.checks.items() if ref.frame}
