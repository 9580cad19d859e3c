"""Locales, number masks, regular expressions, character sets and digests."""

import hashlib
import hmac
from dataclasses import asdict
from html.entities import codepoint2name
from typing import Any

from pykettle.engine.component import Component
from pykettle.errors import KettleError
from pykettle.model.properties import parse_properties
from pykettle.values import charsets
from pykettle.values.locales import java_locale
from pykettle.values.number_mask import compile_number_mask
from pykettle.values.regex import java_regex

_DIGESTS = {"MD5": "md5", "SHA": "sha1"} | {f"SHA{bits}": f"sha{bits}" for bits in (1, 224, 256, 384, 512)}
_DIGESTS |= {f"SHA3{bits}": f"sha3_{bits}" for bits in (224, 256, 384, 512)}


def locale(component: Component, name: str) -> dict[str, Any]:
    return asdict(java_locale(name))


def number_mask(component: Component, *mask: str) -> dict[str, Any]:
    return compile_number_mask(*mask).as_json()


def parse_number(component: Component, text: str, *mask: str) -> str | None:
    """The digits of the number with which a text begins."""
    number = compile_number_mask(*mask).parse(text, lenient=True)
    return None if number is None else str(number)


def regex(component: Component, pattern: str, flags: int) -> dict[str, Any]:
    return java_regex(pattern, flags).for_v8()


def codec(component: Component, name: str) -> str:
    return charsets.codec(name)


def encode(component: Component, text: str, charset: str) -> bytes:
    return charsets.encode(text, charset)


def decode(component: Component, data: bytes, charset: str) -> str:
    return charsets.decode(data, charset)


def digest(component: Component, algorithm: str, data: bytes, key: bytes | None) -> bytes:
    name = _DIGESTS.get(algorithm.upper().replace("-", ""))
    if not name:
        raise KettleError(f"{algorithm} MessageDigest not available")
    return hashlib.new(name, data).digest() if key is None else hmac.digest(key, data, name)


def properties(component: Component, text: str) -> list[tuple[str, str]]:
    return list(parse_properties(text).items())


def html_entities(component: Component) -> dict[int, str]:
    return codepoint2name
