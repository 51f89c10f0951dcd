"""Builds an Outlook .msg file: a compound file [MS-CFB] with a few small streams."""

import struct

_SECTOR, _MINI_SECTOR = 512, 64
_FREE, _END, _FAT = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD


def as_msg(properties, code_page=1252, html_code_page=0):
    """`properties` maps a tag such as "0037001F" to its bytes."""
    streams = {f"__substg1.0_{tag}": value for tag, value in properties.items()}
    numbers = struct.pack("<HHIQHHIQ", 3, 0x3FFD, 6, code_page, 3, 0x3FDE, 6, html_code_page)
    return as_compound_file(streams | {"__properties_version1.0": bytes(32) + numbers})


def as_compound_file(streams):
    mini, mini_fat, entries = b"", [], []
    for number, (name, data) in enumerate(streams.items(), 1):
        entries.append(
            _entry(name, 2, len(mini_fat), len(data), right=number + 1 if number < len(streams) else _FREE)
        )
        mini += _padded(data, _MINI_SECTOR)
        mini_fat += _chain(len(mini_fat), len(mini) // _MINI_SECTOR)
    # After the table of sectors come the table of small sectors, those sectors, and the directory.
    directory_start = 2 + len(_padded(mini, _SECTOR)) // _SECTOR
    directory = _padded(_entry("Root Entry", 5, 2, len(mini), child=1) + b"".join(entries), _SECTOR)
    end = directory_start + len(directory) // _SECTOR
    fat = [_FAT, _END, *_chain(2, directory_start), *_chain(directory_start, end)]
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x9I", 0x3E, 3, 0xFFFE, 9, 6, 0, 1, directory_start, 0, 4096, 1, 1, _END, 0
    )
    return header + _table([0], 109) + _table(fat) + _table(mini_fat) + _padded(mini, _SECTOR) + directory


def _entry(name, kind, start, size, right=_FREE, child=_FREE):
    encoded = f"{name}\0".encode("utf-16-le")
    return struct.pack("<64sHBB3I36xIQ", encoded, len(encoded), kind, 1, _FREE, right, child, start, size)


def _chain(start, stop):
    return [*range(start + 1, stop), _END]


def _table(numbers, length=_SECTOR // 4):
    return struct.pack(f"<{length}I", *numbers, *[_FREE] * (length - len(numbers)))


def _padded(data, unit):
    return data + bytes(-len(data) % unit)
