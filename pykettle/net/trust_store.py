"""The certificates of a Java trust store, as the PEM text that TLS libraries take."""

import io
import ssl
from collections.abc import Iterator
from pathlib import Path

from pykettle.errors import KettleError

_JKS_MAGIC = bytes.fromhex("feedfeed00000002")


def trusted_certificates(path: Path, password: str) -> str:
    data = path.read_bytes()
    try:
        found = list(_from_jks(data) if data.startswith(_JKS_MAGIC) else _from_pkcs12(data, password))
    except ValueError:
        raise KettleError(f"{path} is not a JKS or PKCS12 trust store, or its password is wrong") from None
    if not found:
        raise KettleError(f"the trust store {path} holds no certificate")
    return "".join(map(ssl.DER_cert_to_PEM_cert, found))


def _from_jks(data: bytes) -> Iterator[bytes]:
    """JKS stores certificates in the clear, and no well-kept library reads it."""
    stream = io.BytesIO(data[len(_JKS_MAGIC) :])

    def number(size: int) -> int:
        if len(digits := stream.read(size)) < size:
            raise ValueError("cut off")
        return int.from_bytes(digits)

    def block(length_size: int) -> bytes:
        return stream.read(number(length_size))

    for _ in range(number(4)):
        is_key, _alias, _created = number(4) == 1, block(2), number(8)
        if is_key:
            block(4)
        for position in range(number(4) if is_key else 1):
            _format, certificate = block(2), block(4)
            if position == 0:
                yield certificate


def _from_pkcs12(data: bytes, password: str) -> Iterator[bytes]:
    from cryptography.hazmat.primitives.serialization import Encoding, pkcs12

    _, own, others = pkcs12.load_key_and_certificates(data, password.encode() or None)
    return (certificate.public_bytes(Encoding.DER) for certificate in (own, *others) if certificate)
