import hashlib
import re
import zlib
from typing import Literal

import polars as pl

from pykettle.engine import MapStep, setting, step
from pykettle.errors import KettleError
from pykettle.values import Batch, Field, Layout, Problem, RowErrors, Type, conventions, convert, java_text
from pykettle.values.charsets import codec

_SUMS = {"CRC32": zlib.crc32, "ADLER32": zlib.adler32}
_DIGESTS = {"MD5": hashlib.md5, "SHA-1": hashlib.sha1, "SHA-256": hashlib.sha256}
_DECIMALS = {f"{byte:02x} ": f"{byte}-" for byte in range(256)}


@step("CheckSum")
class CheckSum(MapStep):
    """Adds a checksum of the fields listed, or of all."""

    error_code = "CheckSum001"
    ignores = ("oldChecksumBehaviour",)

    algorithm: Literal["CRC32", "ADLER32", "MD5", "SHA-1", "SHA-256"] = setting("checksumtype", inject="TYPE")
    result_field: str = setting("resultfieldName", variables=True, inject="RESULT_FIELD")
    result_type: Literal["string", "hexadecimal", "binary"] = setting("resultType", inject="RESULT_TYPE")
    compatibility_mode: bool = setting("compatibilityMode", default=True, inject="COMPATIBILITY_MODE")
    method: Literal["BYTES", "PENTAHO_STRINGS", "NATIVE_STRINGS"] | None = setting(
        "evaluationMethod", inject="EVALUATION_METHOD"
    )
    separator: str = setting("fieldSeparatorString", inject="FIELD_SEPARATOR_STRING")
    fields: list[str] = setting("fields/field/name", role="input_field", inject="FIELD_NAME")

    def layout(self, incoming: Layout) -> Layout:
        type = Type.INTEGER if self.algorithm in _SUMS else Type.BINARY if self.result_type == "binary" else Type.STRING
        return incoming.add(Field(self.result_field, type))

    def open(self) -> None:
        if not self.result_field:
            raise KettleError("the result field has no name")
        if self.compatibility_mode and self.algorithm == "SHA-256":
            raise KettleError("SHA-256 cannot be used in compatibility mode")
        self._method = (
            self.method or conventions().properties.get("KETTLE_DEFAULT_CHECKSUM_EVALUATION_METHOD", "").upper()
        )

    def apply(self, batch: Batch) -> Batch:
        first, *others = [self._bytes(batch, field) for field in self.fields or range(len(batch.layout))]
        content = sum((pl.lit(self.separator.encode()) + pl.lit(other) for other in others), pl.lit(first))
        return batch.extended(self.outgoing, [self._checksums(pl.select(content).to_series().to_list())])

    def _bytes(self, batch: Batch, field: int | str) -> pl.Series:
        name, type = batch.layout[field].name, batch.layout[field].type
        if self._method == "PENTAHO_STRINGS":
            texts = batch.text(field)
        elif type is Type.BINARY:
            return batch.column(field).fill_null(b"")
        else:
            texts = java_text(batch.column(field), type)
            if self._method != "NATIVE_STRINGS":
                problem = Problem(f"field {name!r} is null, and so has no bytes to sum", self.result_field)
                RowErrors.check(texts.is_null(), lambda row: problem)
        return convert(texts.fill_null("null"), Field(name), Type.BINARY)

    def _checksums(self, contents: list[bytes]) -> pl.Series:
        """Polars has no digests, so this is one call into C for each row."""
        if self.algorithm in _SUMS:
            return pl.Series(list(map(_SUMS[self.algorithm], contents)), dtype=pl.Int64)
        digest = _DIGESTS[self.algorithm]
        digests = [digest(content, usedforsecurity=False).digest() for content in contents]
        if self.result_type == "binary":
            return pl.Series(digests, dtype=pl.Binary)
        if self.result_type == "string":
            spaced = pl.Series([each.hex(" ") for each in digests]) + " "
            return spaced.str.replace_many(_DECIMALS).str.strip_suffix("-")
        if self.compatibility_mode:
            return pl.Series(list(map(_old_hexadecimal, digests)))
        return pl.Series(digests, dtype=pl.Binary).bin.encode("hex")


def _old_hexadecimal(digest: bytes) -> str:
    """Early versions read the digest as text, and printed the low byte of each character."""
    encoding = codec()
    if encoding == "utf-8":
        digest = re.sub(rb"\xed[\xa0-\xbf][\x80-\xbf]?", b"\xff", digest)  # one bad character to Java
    return digest.decode(encoding, "replace").encode("utf-16-le")[::2].hex().upper()
