"""Kettle's stored passwords: the text's bytes as one number, XORed with a seed. It hides; it does not protect."""

import re

from pykettle.errors import KettleError
from pykettle.values import conventions

PREFIX = "Encrypted "
_SEED = "0933910847463829827159347601486730416058"


class Secret(str):
    """Text that is a password wherever it is used, and so is kept out of the log."""


def require_set(text: str) -> str:
    """Fails for the text that stands in a converted file for a password that the environment lacks."""
    if "${env:" in text and (found := re.search(r"\$\{env:(\w+)\}", text)):
        raise KettleError(f"a password is needed from the environment variable {found[1]}, which is not set")
    return text


def _seed() -> int:
    return int(conventions().properties.get("KETTLE_TWO_WAY_PASSWORD_ENCODER_SEED") or _SEED)


def encrypt(password: str) -> str:
    """The hexadecimal digits that follow the prefix."""
    return f"{int.from_bytes(password.encode(), signed=True) ^ _seed():x}" if password else ""


def decrypt(stored: str) -> str:
    """The password itself, whether or not it was stored with the prefix."""
    if not stored.startswith(PREFIX):
        return require_set(stored)
    digits = stored.removeprefix(PREFIX)
    if not re.fullmatch(r"-?[0-9a-fA-F]+", digits):
        return ""
    number = int(digits, 16) ^ _seed()
    try:
        return number.to_bytes(max(number, ~number).bit_length() // 8 + 1, signed=True).lstrip(b"\0").decode()
    except UnicodeDecodeError:
        raise KettleError("a stored password does not decrypt; check KETTLE_TWO_WAY_PASSWORD_ENCODER_SEED") from None
