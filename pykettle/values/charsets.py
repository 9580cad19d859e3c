"""Java's character sets. What does not decode or encode is an error, unless the run replaces it as Kettle does."""

import codecs
import re
from functools import lru_cache

from pykettle.errors import KettleError
from pykettle.values.conventions import conventions
from pykettle.values.problems import BadValue

# Java's names that Python lacks or reads otherwise, in lower case and without "x-" or punctuation.
_JAVA_NAMES = {
    "unicode": "utf-16",
    "unicodebig": "utf-16",
    "unicodelittle": "utf-16",
    "utf16lebom": "utf-16",
    "windows31j": "cp932",
    "mswin936": "gbk",
    "euccn": "gb2312",
    "isolatin1": "latin-1",
    "maccentraleurope": "mac-latin2",
    "macromania": "mac-romanian",
    "macarabic": "mac-arabic",
    "maccroatian": "mac-croatian",
    "iso885915fdis": "iso8859-15",
}


def codec(name: str = "") -> str:
    """Python's name for one of Java's character sets; by default, for the run's."""
    return _codec(name.strip() or conventions().encoding)


@lru_cache(maxsize=256)
def _codec(name: str) -> str:
    bare = re.sub(r"^x-|[-_ ]", "", name.lower())
    code_page = re.fullmatch(r"(?:windows|ms|ibm|cp)0*(\d+)", bare)
    python_name = _JAVA_NAMES.get(bare) or (f"cp{code_page[1]:0>3}" if code_page else name.lower().removeprefix("x-"))
    try:
        "".encode(found := codecs.lookup(python_name).name)  # refuses the codecs that are not for text, such as zip
    except (LookupError, ValueError):
        raise KettleError(f"the encoding {name!r} is not known") from None
    return found


def errors() -> str:
    """What to pass to Python as `errors`."""
    return "replace" if conventions().replace_characters else "strict"


def decode(data: bytes, name: str = "") -> str:
    """As Java's `new String(data, name)`. Raises BadValue."""
    encoding = codec(name)
    if encoding == "utf-16" and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16-be"
    try:
        return data.decode(encoding, errors())
    except UnicodeDecodeError as error:
        raise BadValue(f"the bytes {data[error.start : error.end].hex(' ')} are not {name or encoding} text") from None


def encode(text: str, name: str = "") -> bytes:
    """As Java's `text.getBytes(name)`. Raises BadValue."""
    encoding = codec(name)
    if encoding == "utf-16" and "le" not in name.lower():
        text, encoding = text and "\ufeff" + text, "utf-16-be"
    elif encoding == "utf-32":
        encoding = "utf-32-be"
    try:
        return text.encode(encoding, errors())
    except UnicodeEncodeError as error:
        raise BadValue(f"{text[error.start : error.end]!r} cannot be written in {name or encoding}") from None
