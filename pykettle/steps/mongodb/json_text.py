"""JSON as MongoDB's Java driver reads and writes it."""

import json
import re
import uuid
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

import bson
from bson import json_util

from pykettle.values import BadValue, Type, java_text_of

_READING = json_util.JSONOptions(
    datetime_conversion=bson.DatetimeConversion.DATETIME_MS, uuid_representation=bson.UuidRepresentation.JAVA_LEGACY
)
_STRICT = json_util.LEGACY_JSON_OPTIONS.with_options(strict_number_long=True)
_TEXT = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_LOOSE = re.compile(rf"""(?s)(?P<text>{_TEXT})|(?P<key>(?<![^\s{{,])[^\s"'{{}}\[\]:,]+)(?=\s*:)|,(?=\s*[]}}])""")
_ESCAPES = dict.fromkeys(range(32)) | str.maketrans(
    {"\\": r"\\", '"': r"\"", "\n": r"\n", "\r": r"\r", "\t": r"\t", "\b": r"\b"}
)
_NEEDS_ESCAPES = re.compile(r'[\0-\x1f"\\]').search
_EPOCH, _MILLISECOND = datetime(1970, 1, 1), timedelta(milliseconds=1)
_FLAGS = {"i": re.I, "m": re.M, "s": re.S, "u": re.U, "x": re.X}


def _special(document: dict[str, Any]) -> Any:
    if document.keys() == {"$ts", "$inc"}:
        return bson.Timestamp(document["$ts"], document["$inc"])
    if "$regex" in document and not document.keys() <= {"$regex", "$options"}:
        return document  # an operator among others, which a pattern in its place would lose
    return json_util.object_hook(document, _READING)


_DECODER = json.JSONDecoder(object_hook=_special, strict=False)


def _tightened(found: re.Match[str]) -> str:
    def escape(pair: re.Match[str]) -> str:
        return r"\"" if pair[0] == '"' else pair[0] if pair[0][1] in '"\\nrtbu' else pair[0][1]

    if found["text"]:
        return '"' + re.sub(r'(?s)\\.|"', escape, found["text"][1:-1]) + '"'
    return json.dumps(found["key"]) if found["key"] else ""


def parse(text: str) -> Any:
    """Keys need no quotes, text may be in single quotes, and {"$date": ...} and its like are values of their own."""
    try:
        try:
            return _DECODER.decode(text)
        except json.JSONDecodeError:
            return _DECODER.decode(_LOOSE.sub(_tightened, text))
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError, bson.errors.BSONError) as error:
        hint = '. Write {"$date": "..."} and {"$oid": "..."}' * bool(re.search(r"(ISODate|ObjectId)\(", text))
        raise BadValue(f"{text[:200]!r} is not JSON: {getattr(error, 'msg', error)}{hint}") from None


def parse_pipeline(text: str) -> list[dict[str, Any]]:
    """Its stages need neither brackets around them nor commas between."""
    joined = re.sub(rf"(?s){_TEXT}|\}}(?=\s*\{{)", lambda found: "}," if found[0] == "}" else found[0], text.strip())
    stages = parse(joined if joined.startswith("[") else f"[{joined}]")
    if not stages or not all(isinstance(stage, dict) for stage in stages):
        raise BadValue("the pipeline must be one or more JSON objects")
    return stages


def parse_document(text: str) -> dict[str, Any]:
    if not isinstance(document := parse(text), dict):
        raise BadValue(f"{text[:200]!r} is not a JSON object")
    return document


def serialize(value: Any) -> str:
    """In the driver's old form, spaces and all."""
    return _WRITERS.get(type(value), _other)(value)


def _text(text: str) -> str:
    return f'"{text.translate(_ESCAPES) if _NEEDS_ESCAPES(text) else text}"'


_key = lru_cache(maxsize=4096)(_text)


def _document(document: dict[str, Any]) -> str:
    pairs = [f"{_key(key)} : {_WRITERS.get(type(value), _other)(value)}" for key, value in document.items()]
    return f"{{ {' , '.join(pairs)}}}"


def _double(number: float) -> str:
    return repr(number) if 1e-3 <= abs(number) < 1e7 else java_text_of(number, Type.NUMBER)


def _date(date: bson.DatetimeMS) -> str:
    try:
        return f'{{ "$date" : "{(_EPOCH + _MILLISECOND * int(date)).isoformat("T", "milliseconds")}Z"}}'
    except OverflowError:
        return _document({"$date": int(date)})


def _other(value: Any) -> str:
    return "<Binary Data>" if isinstance(value, bytes) else _document(_as_document(value))


_WRITERS: dict[type, Callable[[Any], str]] = {
    str: _text,
    dict: _document,
    list: lambda items: f"[ {' , '.join(map(serialize, items))}]",
    int: int.__repr__,
    bson.Int64: int.__repr__,
    float: _double,
    bool: lambda truth: "true" if truth else "false",
    type(None): lambda _: " null ",
    bson.ObjectId: lambda id: f'{{ "$oid" : "{id.binary.hex()}"}}',
    bson.DatetimeMS: _date,
}


def _as_document(value: Any) -> Any:
    match value:
        case bson.Timestamp():
            return {"$ts": value.time, "$inc": value.inc}
        case bson.Regex():
            options = "".join(letter for letter, flag in _FLAGS.items() if value.flags & flag)
            return {"$regex": value.pattern} | ({"$options": options} if options else {})
        case uuid.UUID():
            return {"$uuid": str(value)}
        case bson.DBRef():
            return {"$ref": value.collection, "$id": value.id}
    return json_util.default(value, _STRICT)


def text_of(value: Any) -> str:
    """Java's toString."""
    match value:
        case bson.DatetimeMS():
            return java_text_of(int(value), Type.DATE)
        case int() | float() | list() | bson.Timestamp() | bson.DBRef():
            return serialize(value)
        case dict():
            return json_util.dumps(value, json_options=_STRICT, ensure_ascii=False)
        case bson.Regex():
            return value.pattern
        case bytes():
            raise BadValue("binary data is no text")
    return str(value)
