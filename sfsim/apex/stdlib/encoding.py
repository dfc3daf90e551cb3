"""Blob and EncodingUtil."""

import base64
import re
from urllib.parse import quote_plus, unquote_plus

from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.strings.work import charge_for_making, charge_for_text
from sfsim.errors import InvalidParameterValueException, StringException, Unsupported

declare("System.EncodingUtil")

# The encodings in which Java and Python write the same bytes. UTF-16 is not one, because of its byte order
# mark.
_CHARSETS = re.compile(
    r"utf-?8|(us-)?ascii|iso[-_ ]?8859[-_]([1-9]|1[35])|(windows-|cp)125[0-8]|shift_jis|gbk"
)

apex("Integer Blob.size()")(len)


@apex("static Blob Blob.valueOf(String)")
def blob_of(rt: Runtime, text: str) -> bytes:
    charge_for_making(rt, len(text))
    return text.encode(errors="replace")


@apex("String Blob?.toString()")
def blob_text(rt: Runtime, blob: bytes) -> str:
    try:
        return charge_for_text(rt, blob.decode())
    except UnicodeDecodeError:
        raise StringException("BLOB is not a valid UTF-8 string") from None


@apex("static String EncodingUtil.base64Encode(Blob)")
def base64_encode(rt: Runtime, blob: bytes) -> str:
    return charge_for_text(rt, base64.b64encode(blob).decode())


@apex("static Blob EncodingUtil.base64Decode(String)")
def base64_decode(rt: Runtime, text: str) -> bytes:
    """Line breaks are allowed anywhere, and the padding may be missing.

    Reported: padding may also be in the middle.
    """
    charge_for_making(rt, len(text) * 3 // 4)
    return b"".join(map(_from_base64, re.split("=+", re.sub(r"\s", "", text))))


def _from_base64(digits: str) -> bytes:
    if stray := re.search("[^A-Za-z0-9+/]", digits):
        raise StringException(f"Unrecognized base64 character: {stray[0]}")
    return base64.b64decode((digits[:-1] if len(digits) % 4 == 1 else digits) + "==")


@apex("static String EncodingUtil.convertToHex(Blob)")
def convert_to_hex(rt: Runtime, blob: bytes) -> str:
    return charge_for_text(rt, blob.hex())


@apex("static Blob EncodingUtil.convertFromHex(String)")
def convert_from_hex(rt: Runtime, text: str) -> bytes:
    if len(text) % 2:
        raise InvalidParameterValueException("input string must be an even number of characters long")
    if stray := re.search("[^0-9a-fA-F]", text):
        raise InvalidParameterValueException(
            f"Illegal hexadecimal character {stray[0]} at index {stray.start()}"
        )
    charge_for_making(rt, len(text) // 2)
    return bytes.fromhex(text)


def _codec(charset: str) -> str:
    if not _CHARSETS.fullmatch(charset.lower()):
        raise Unsupported(f"the character set {charset}")
    return charset


@apex("static String EncodingUtil.urlEncode(String, String)")
def url_encode(rt: Runtime, text: str, charset: str) -> str:
    return charge_for_text(rt, quote_plus(text, "*", _codec(charset), "replace").replace("~", "%7E"))


@apex("static String EncodingUtil.urlDecode(String, String)")
def url_decode(rt: Runtime, text: str, charset: str) -> str:
    if re.search("%(?![0-9a-fA-F]{2})", text):
        raise StringException("URLDecoder: Illegal hex characters in escape (%) pattern")
    return charge_for_text(rt, unquote_plus(text, _codec(charset)))
