"""JSON as MongoDB's Java driver reads and writes it."""

import json
import re
import uuid
from datetime import datetime, timedelta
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
    kind = type(value)
    if kind is str:
        return f'"{value.translate(_ESCAPES)}"'
    if kind is dict:
        pairs = [f'"{key.translate(_ESCAPES)}" : {serialize(each)}' for key, each in value.items()]
        return f"{{ {' , '.join(pairs)}}}"
    if kind is list:
        return f"[ {' , '.join(map(serialize, value))}]"
    if kind is bson.ObjectId:
        return f'{{ "$oid" : "{value}"}}'
    if value is None:
        return " null "
    if isinstance(value, int | float):
        return text_of(value)
    return "<Binary Data>" if isinstance(value, bytes) else serialize(_as_document(value))


def _as_document(value: Any) -> Any:
    match value:
        case bson.DatetimeMS():
            try:
                time = datetime(1970, 1, 1) + timedelta(milliseconds=int(value))
                return {"$date": time.isoformat("T", "milliseconds") + "Z"}
            except OverflowError:
                return {"$date": int(value)}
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
        case bool():
            return "true" if value else "false"
        case int():
            return str(int(value))
        case float():
            return java_text_of(value, Type.NUMBER)
        case bson.DatetimeMS():
            return java_text_of(int(value), Type.DATE)
        case list() | bson.Timestamp() | bson.DBRef():
            return serialize(value)
        case dict():
            return json_util.dumps(value, json_options=_STRICT, ensure_ascii=False)
        case bson.Regex():
            return value.pattern
        case bytes():
            raise BadValue("binary data is no text")
    return str(value)
