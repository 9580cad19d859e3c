from collections.abc import Iterable
from enum import Enum

import polars as pl

from pykettle.engine import Settings, setting, step
from pykettle.engine.chance import random_for
from pykettle.steps.generate.adding import AddingStep
from pykettle.values import Batch, Field, Type

_UUID_EPOCH = 12_219_292_800_000  # milliseconds from 15 October 1582 to 1970


class Kind(Enum):
    NONE = ""
    NUMBER = "random number"
    INTEGER = "random integer"
    STRING = "random string"
    UUID = "random uuid"
    UUID4 = "random uuid4"
    HMAC_MD5 = "random machmacmd5"
    HMAC_SHA1 = "random machmacsha1"


_SHAPES = {
    Kind.NONE: (Type.NONE, -1, -1),
    Kind.NUMBER: (Type.NUMBER, 10, 5),
    Kind.INTEGER: (Type.INTEGER, 10, 0),
    Kind.STRING: (Type.STRING, 13, -1),
    **dict.fromkeys((Kind.UUID, Kind.UUID4), (Type.STRING, 36, -1)),
    **dict.fromkeys((Kind.HMAC_MD5, Kind.HMAC_SHA1), (Type.STRING, 100, -1)),
}


class RandomField(Settings):
    name: str = setting("name")
    kind: Kind = setting("type")


@step("RandomValue")
class RandomValue(AddingStep):
    """Adds random numbers, texts, UUIDs and keys."""

    fields: list[RandomField] = setting("fields/field")

    def added_fields(self) -> Iterable[Field]:
        return (Field(spec.name, *_SHAPES[spec.kind]) for spec in self.fields)

    def added_columns(self, batch: Batch) -> Iterable[pl.Series]:
        return [self._column(spec.kind, batch.size) for spec in self.fields]

    def _column(self, kind: Kind, size: int) -> pl.Series:
        match kind:
            case Kind.NUMBER:
                return self._bits(53, size) * 2.0**-53
            case Kind.INTEGER:
                return self._bits(32, size) - 2**31
            case Kind.STRING:  # 63 bits in base 32
                bits, digits = self._bits(63, size), pl.Series(list("0123456789abcdefghijklmnopqrstuv"))
                places = [digits.gather(bits // 32**place % 32) for place in range(12, -1, -1)]
                return pl.select(pl.concat_str(places).str.strip_chars_start("0").str.zfill(1)).to_series()
            case Kind.UUID | Kind.UUID4:
                return self._uuids(size, timed=kind is Kind.UUID)
            case Kind.HMAC_MD5 | Kind.HMAC_SHA1:  # the code of nothing under a random key is just random bytes
                return self._hex(16 if kind is Kind.HMAC_MD5 else 20, size)
        return pl.Series(dtype=Type.NONE.dtype).clear(size)

    def _bits(self, count: int, size: int) -> pl.Series:
        numbers = pl.Series(memoryview(random_for(self).randbytes(8 * size)).cast("q").tolist(), dtype=pl.Int64)
        return numbers & (2**count - 1)

    def _hex(self, length: int, size: int) -> pl.Series:
        return pl.Series(random_for(self).randbytes(length * size).hex(" ", length).split(), dtype=pl.String)

    def _uuids(self, size: int, timed: bool) -> pl.Series:
        """Version 4, or version 1 with a random node and the time to the nearest few milliseconds."""
        digits = pl.lit(self._hex(16, size)).str
        variant = pl.lit(pl.Series(list("89ab")).gather(self._bits(2, size)))
        ticks = f"{(self.run.now() + _UUID_EPOCH) * 10_000:015x}"
        if timed:
            head = [pl.lit(ticks[7:11]), digits.slice(0, 4), pl.lit(f"-{ticks[3:7]}-1{ticks[:3]}")]
        else:
            head = [digits.slice(0, 8), pl.lit("-"), digits.slice(8, 4), pl.lit("-4"), digits.slice(13, 3)]
        tail = [pl.lit("-"), variant, digits.slice(17, 3), pl.lit("-"), digits.slice(20)]
        return pl.select(pl.concat_str(*head, *tail)).to_series()
