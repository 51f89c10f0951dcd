"""Opens the workbooks that Excel encrypts with its built-in password, by the schemes of [MS-OFFCRYPTO].

Excel does that to a workbook whose structure is protected, and then opens it without asking.
"""

import hashlib
import io
import struct
from base64 import b64decode
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

import olefile
from Crypto.Cipher import AES, ARC4
from defusedxml.ElementTree import ParseError, fromstring

from ..blocks import damaged, needs_password, whole_bytes
from ..sources import Source

_PASSWORD = "VelvetSweatshop".encode("utf-16-le")

_AGILE, _PLAIN_RC4 = b"\4\0\4\0", b"\1\0\1\0"  # versions, with which a scheme's description starts
_AGILE_KEY_BLOCK = bytes.fromhex("146e0be7abacd0d6")
_AGILE_ROUNDS, _STANDARD_ROUNDS = 100_000, 50_000  # of hashing, as Excel writes them
_AGILE_BLOCK_BYTES, _RC4_BLOCK_BYTES = 4096, 1024

# Kinds of record in an XLS file, from [MS-XLS] 2.2.10. A sheet's entry starts with four plain bytes.
_FILE_PASS, _SHEET_ENTRY = 0x2F, 0x85
_NEVER_ENCRYPTED = frozenset({0x809, _FILE_PASS, 0x194, 0x195, 0xE1, 0x196, 0x138})


def decrypted(source: Source) -> Source:
    """The workbook in an OLE container, as it would be without encryption."""
    data = io.BytesIO(whole_bytes(source))
    try:
        with olefile.OleFileIO(data, write_mode=True) as container:
            if container.exists("EncryptedPackage"):
                data = io.BytesIO(_package(container))
            elif container.exists("Workbook") and (book := _book(container.openstream("Workbook").read())):
                container.write_stream("Workbook", book)
    except _OtherPassword:
        raise needs_password(source.name) from None
    except (ValueError, LookupError, OSError, ParseError, struct.error) as error:
        raise damaged(source.name) from error
    plain = data.getvalue()
    return replace(source, size=len(plain), open=lambda: io.BytesIO(plain))


class _OtherPassword(Exception):
    pass


def _package(container: "olefile.OleFileIO[str]") -> bytes:
    scheme = container.openstream("EncryptionInfo").read()
    stream = container.openstream("EncryptedPackage")
    size, data = int.from_bytes(stream.read(8), "little"), stream.read()
    data = data[: len(data) - len(data) % AES.block_size]
    plain = _agile(scheme[8:], data) if scheme.startswith(_AGILE) else _standard(scheme, data)
    if not plain.startswith(b"PK\3\4"):
        raise _OtherPassword
    return plain[:size]


def _agile(xml: bytes, data: bytes) -> bytes:
    root = fromstring(xml)
    content, lock = root.find("{*}keyData"), root.find(".//{*}encryptedKey[@spinCount]")
    if content is None or lock is None or int(lock.attrib["spinCount"]) > _AGILE_ROUNDS:
        raise _OtherPassword
    hash, salt = lock.attrib["hashAlgorithm"], b64decode(lock.attrib["saltValue"])
    stretched = _stretched(hash, salt, int(lock.attrib["spinCount"]))
    opener = _digest(hash, stretched + _AGILE_KEY_BLOCK)[: int(lock.attrib["keyBits"]) // 8]
    key = AES.new(opener, AES.MODE_CBC, salt).decrypt(b64decode(lock.attrib["encryptedKeyValue"]))
    key = key[: int(content.attrib["keyBits"]) // 8]
    hash, salt = content.attrib["hashAlgorithm"], b64decode(content.attrib["saltValue"])
    return b"".join(
        AES.new(key, AES.MODE_CBC, _digest(hash, salt + number)[: AES.block_size]).decrypt(block)
        for number, block in _blocks(data, _AGILE_BLOCK_BYTES)
    )


def _standard(scheme: bytes, data: bytes) -> bytes:
    bits, verifier = _key_bits_and_verifier(scheme)
    seed = _digest("sha1", _stretched("sha1", verifier[:16], _STANDARD_ROUNDS) + bytes(4)).ljust(64, b"\0")
    key = b"".join(_digest("sha1", bytes(byte ^ pad for byte in seed)) for pad in (0x36, 0x5C))
    return AES.new(key[: bits // 8], AES.MODE_ECB).decrypt(data)


def _book(data: bytes) -> bytes | None:
    """The records of an XLS file, or None if they are not encrypted."""
    records = _records(data)
    # The record that describes the encryption is the second, or follows one of write protection.
    lock = next((each for each in islice(records, 3) if each[0] == _FILE_PASS), None)
    if lock is None:
        return None
    _, start, end = lock
    key = _rc4_keys(data[start:end])
    blocks = _blocks(data, _RC4_BLOCK_BYTES)
    plain = bytearray().join(ARC4.new(key(number)).decrypt(block) for number, block in blocks)
    plain[:end] = data[: start - 4] + bytes(2) + data[start - 2 : end]  # that record loses its kind
    for kind, start, end in records:
        kept = end if kind in _NEVER_ENCRYPTED else start + 4 if kind == _SHEET_ENTRY else start
        plain[start - 4 : kept] = data[start - 4 : kept]
    return bytes(plain)


def _rc4_keys(lock: bytes) -> Callable[[bytes], bytes]:
    """Gives the key for a block's number."""
    if not lock.startswith(b"\1\0"):  # the scheme of Excel 95
        raise _OtherPassword
    scheme = lock[2:]
    if scheme.startswith(_PLAIN_RC4):
        hash, bits, salt, proof = "md5", 128, scheme[4:20], scheme[20:52]
        seed = _digest(hash, (_digest(hash, _PASSWORD)[:5] + salt) * 16)[:5]
    else:
        bits, verifier = _key_bits_and_verifier(scheme)
        hash, bits, salt, proof = "sha1", bits or 40, verifier[:16], verifier[16:32] + verifier[36:56]
        seed = _digest(hash, salt + _PASSWORD)

    def key(number: bytes) -> bytes:
        return _digest(hash, seed + number)[: bits // 8].ljust(16 if bits == 40 else 0, b"\0")

    proof = ARC4.new(key(bytes(4))).decrypt(proof)
    if _digest(hash, proof[:16]) != proof[16:]:
        raise _OtherPassword
    return key


def _key_bits_and_verifier(scheme: bytes) -> tuple[int, bytes]:
    """The verifier starts with the salt."""
    header_bytes, bits = struct.unpack_from("<8xI16xI", scheme)
    return bits, scheme[16 + header_bytes :]


def _records(data: bytes) -> Iterator[tuple[int, int, int]]:
    """The kind of each, and where its content starts and ends."""
    end = 0
    while end + 4 <= len(data):
        kind, length = struct.unpack_from("<HH", data, end)
        start, end = end + 4, end + 4 + length
        yield kind, start, end


def _blocks(data: bytes, size: int) -> Iterator[tuple[bytes, bytes]]:
    for number, start in enumerate(range(0, len(data), size)):
        yield number.to_bytes(4, "little"), data[start : start + size]


def _stretched(hash: str, salt: bytes, rounds: int) -> bytes:
    digest = _digest(hash, salt + _PASSWORD)
    for round in range(rounds):
        digest = _digest(hash, round.to_bytes(4, "little") + digest)
    return digest


def _digest(hash: str, data: bytes) -> bytes:
    return hashlib.new(hash.lower().replace("-", ""), data, usedforsecurity=False).digest()
