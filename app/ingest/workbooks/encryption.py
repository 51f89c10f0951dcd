"""Opens the workbooks that Excel encrypts with its built-in password.

Excel does that to a workbook whose structure is protected, and then opens it without asking.
"""

import io
import struct
from dataclasses import replace
from xml.parsers.expat import ExpatError

import msoffcrypto
from msoffcrypto.exceptions import DecryptionError, FileFormatError, ParseError

from ..blocks import damaged, needs_password, whole_bytes
from ..sources import Source

_PASSWORD = "VelvetSweatshop"


def decrypted(source: Source) -> Source:
    """The workbook in an OLE container, as it would be without encryption."""
    output = io.BytesIO()
    try:
        file = msoffcrypto.OfficeFile(io.BytesIO(whole_bytes(source)))
        if not file.is_encrypted():
            return source
        file.load_key(password=_PASSWORD)
        file.decrypt(output)
    except FileFormatError:  # such as a workbook of Excel 95, which the reader may still know
        return source
    except DecryptionError:
        raise needs_password(source.name) from None
    except (ValueError, LookupError, OSError, AssertionError, ParseError, ExpatError, struct.error) as error:
        raise damaged(source.name) from error
    plain = output.getvalue()
    return replace(source, size=len(plain), open=lambda: io.BytesIO(plain))
