"""The notice that goes wherever an encoder's compact form is put, because that holds altered weights."""

from pathlib import Path

from ...engine.encoders import ENCODERS

_LICENCES = Path(__file__).with_name("licences")


def notice(name: str) -> bytes:
    """Whose work it is, what Sortwell has changed, and the whole licence."""
    pinned = ENCODERS[name]
    return (
        f"The sentence encoder {name} is made from https://huggingface.co/{pinned.repository},\n"
        f"revision {pinned.revision}.\n\n"
        f"{pinned.credit}\n\n"
        "Sortwell has changed the published files. It has built the network anew, with most weights as\n"
        "8-bit integers, and has packed it into one file with the tokenizer.\n\n"
        f"The published files are under this licence ({pinned.licence}):\n\n"
    ).encode() + (_LICENCES / f"{pinned.licence}.txt").read_bytes()
