"""Internet Addresses, which are stored as Java's getHostAddress writes them."""

import ipaddress
import re

import polars as pl

from pykettle.values.columns import only
from pykettle.values.problems import BadValue

_BYTE = "(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"


def read_address(text: str) -> str | None:
    """None for what is no address. Kettle would look that up as a host's name; a conversion here asks no server."""
    if re.fullmatch(r"[0-9]+(\.[0-9]+){0,3}", text) and len(text) < 16:
        *firsts, last = map(int, text.split("."))  # the last number fills all the bytes that are left
        if max(firsts, default=0) > 255 or last >= 256 ** (4 - len(firsts)):
            return None
        return address_of(sum(byte << 24 - 8 * at for at, byte in enumerate(firsts)) + last)
    try:
        address = ipaddress.IPv6Address(text[1:-1] if text[0] + text[-1] == "[]" else text)
    except ValueError:
        return None
    scope = f"%{address.scope_id}" if address.scope_id else ""
    return str(address.ipv4_mapped or _groups(int(address)) + scope)


def read_addresses(texts: pl.Series) -> pl.Series:
    return only(texts, texts.str.contains(rf"^{_BYTE}(?:\.{_BYTE}){{3}}$"))


def address_of(number: int) -> str:
    return str(ipaddress.IPv4Address(number % 2**32)) if number < 2**32 else _groups(number)


def number_of(address: str, bits: int) -> int:
    parsed = ipaddress.ip_address(address)
    if parsed.max_prefixlen > bits:
        raise BadValue(f"the IPv6 address {address} is too large for anything but a BigNumber")
    return int(parsed)


def _groups(number: int) -> str:
    return ":".join(f"{number >> shift & 0xFFFF:x}" for shift in range(112, -1, -16))
