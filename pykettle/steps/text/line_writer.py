"""The bytes that Text file output writes for a row."""

import io
import os

import polars as pl

from pykettle.engine import Settings, setting
from pykettle.steps.field_spec import FieldSpec
from pykettle.values import (
    BadValue,
    Batch,
    Field,
    Layout,
    Trim,
    Type,
    charsets,
    convert,
    is_null,
    java_text,
    map_distinct,
    trim,
)
from pykettle.values import text as java

_LINE_ENDS = {"dos": "\r\n", "unix": "\n", "cr": "\r", "none": ""}
_UNBOUNDED = 9_999_999  # from here up, a length is how Kettle or a driver says that a column has no limit
_PADDING_IN_A_BATCH = 2**25


class OutputField(FieldSpec):
    name: str = setting("name", role="input_field", inject="OUTPUT_FIELDNAME")
    type: Type = setting("type", inject="OUTPUT_TYPE")
    format: str = setting("format", inject="OUTPUT_FORMAT")
    length: int = setting("length", default=-1, inject="OUTPUT_LENGTH")
    precision: int = setting("precision", default=-1, inject="OUTPUT_PRECISION")
    currency: str = setting("currency", inject="OUTPUT_CURRENCY")
    decimal: str = setting("decimal", inject="OUTPUT_DECIMAL")
    grouping: str = setting("group", inject="OUTPUT_GROUP")
    trim: Trim = setting("trim_type", inject="OUTPUT_TRIM")
    null_text: str = setting("nullif", inject="OUTPUT_NULL")

    def over(self, source: Field) -> Field:
        """The stream's field as this line writes it. Its type stays, and so does its mask unless the line has one."""
        return source.with_(
            length=self.length,
            precision=self.precision,
            mask=self.format or source.mask,
            decimal=self.decimal,
            grouping=self.grouping,
            currency=self.currency,
            trim=self.trim,
            padded=True,
        )


class LineFormat(Settings):
    """Mixed into a step that makes such lines."""

    separator: str = setting("separator", variables=True, inject="SEPARATOR")
    enclosure: str = setting("enclosure", variables=True, inject="ENCLOSURE")
    always_enclose: bool = setting("enclosure_forced", inject="FORCE_ENCLOSURE")
    never_enclose: bool = setting("enclosure_fix_disabled", default=True, inject="DISABLE_ENCLOSURE_FIX")
    header: bool = setting("header", inject="HEADER")
    footer: bool = setting("footer", inject="FOOTER")
    line_ends: str = setting("format", inject="FORMAT")
    encoding: str = setting("encoding", inject="ENCODING")
    padded: bool = setting("file/pad", inject="RIGHT_PAD_FIELDS")
    fast_dump: bool = setting("file/fast_dump", inject="FAST_DATA_DUMP")
    fields: list[OutputField] = setting("fields/field", inject="OUTPUT_FIELDS")


class LineWriter:
    def __init__(self, step: LineFormat) -> None:
        self._step, self._line_end = step, _LINE_ENDS.get(step.line_ends.lower(), os.linesep)
        marked = charsets.encode("\n", step.encoding)
        self._codec = charsets.codec(step.encoding)
        if self._codec in ("utf-16", "utf-32"):
            self._codec += "-le" if marked.endswith(b"\0") else "-be"
        self.byte_order_mark = marked.removesuffix("\n".encode(self._codec))

    def prepare(self, incoming: Layout) -> None:
        listed = [(incoming.index(spec.name), spec) for spec in self._step.fields]
        self._columns = [(at, spec.over(incoming[at]), spec.null_text) for at, spec in listed] or [
            (at, field, "") for at, field in enumerate(incoming)
        ]

    @property
    def most_rows(self) -> int:
        """How many rows to format at once, as padding can make them far larger than they came."""
        width = sum(field.length for _, field, _ in self._columns if 0 < field.length < _UNBOUNDED)
        return max(_PADDING_IN_A_BATCH // max(width, 1), 1)

    def encode(self, text: str) -> bytes:
        return charsets.encode(text, self._codec)

    def header(self) -> bytes:
        return self.encode(self.header_text() + self._line_end)

    def header_text(self) -> str:
        step, names = self._step, []
        for position, (_, field, _) in enumerate(self._columns):
            name = step.fields[position].name if step.fields else field.name
            needs = not step.never_enclose and any(mark in name for mark in self._marks)
            quote = step.enclosure * (needs or (step.always_enclose and field.type is Type.STRING))
            names.append(quote + name + quote)
        return step.separator.join(names)

    @property
    def _marks(self) -> list[str]:
        return [mark for mark in (self._step.separator, self._step.enclosure) if mark]

    def cells(self, batch: Batch) -> pl.DataFrame:
        """Each value as it is written: text, or bytes for a Binary field. Raises RowErrors."""
        cells = [self._cell(batch, *column).alias(str(at)) for at, column in enumerate(self._columns)]
        return pl.DataFrame(cells or [batch.constant("", Type.STRING)])

    def texts(self, cells: pl.DataFrame) -> pl.Series:
        """Each row's line as text, with no line end."""
        return cells.select(pl.concat_str(pl.all().cast(pl.String).fill_null(""), separator=self._step.separator))[:, 0]

    def lines(self, cells: pl.DataFrame) -> bytes:
        separator = self._step.separator
        if pl.Binary in cells.dtypes:
            columns = [
                each if each.dtype == pl.Binary else map_distinct(each, self.encode, pl.Binary()) for each in cells
            ]
            between, end = self.encode(separator), self.encode(self._line_end)
            return b"".join(between.join(row) + end for row in zip(*(c.fill_null(b"") for c in columns), strict=True))
        if len(separator.encode()) != 1:
            cells, separator = self.texts(cells).to_frame(), ","
        buffer = io.BytesIO()
        cells.write_csv(
            buffer, include_header=False, separator=separator, line_terminator=self._line_end, quote_style="never"
        )
        return buffer.getvalue() if self._codec == "utf-8" else self.encode(buffer.getvalue().decode())

    def _cell(self, batch: Batch, at: int, field: Field, null_text: str) -> pl.Series:
        source = batch.layout[at]
        if field.type is Type.BINARY:
            values = batch.column(at)
            return values.fill_null(self.encode(null_text)) if null_text else values
        if self._step.fast_dump:
            texts = java_text(batch.raw(at), (source.stored_as or source).type)
        elif field.type is Type.STRING:
            texts = self._fitted(batch, at, field)
        elif _keeps_its_text(source, field):
            texts = batch.raw(at)
        else:
            texts = convert(batch.column(at), field.converted.with_(padded=False), Type.STRING)
            if field.stored_as and field.padded and field.length > 0 and field.type in (Type.INTEGER, Type.NUMBER):
                texts = texts.set(texts.is_null() & batch.raw(at).is_not_null(), " " * field.length)
        if null_text:
            texts = texts.set(is_null(batch.column(at), source), null_text)
        if field.type is Type.STRING:
            texts = self._enclosed(texts)
        if not self._codec.startswith("utf"):
            self._check_encodable(texts, field)
        return texts

    def _fitted(self, batch: Batch, at: int, field: Field) -> pl.Series:
        """Kettle cuts and pads a String to its length whether or not the step says to pad."""
        texts = trim(batch.column(at), field.trim)
        if not 0 <= field.length < _UNBOUNDED:
            return texts
        texts = java.substring(texts.fill_null("") if field.padded else texts, 0, field.length)
        return texts.str.pad_end(field.length - (java.length(texts) - texts.str.len_chars()).fill_null(0))

    def _enclosed(self, texts: pl.Series) -> pl.Series:
        step, quote = self._step, self._step.enclosure
        always = step.always_enclose and not step.padded
        if not quote or (step.never_enclose and not always):
            return texts
        needs = (texts != "" if always else texts.str.contains_any(self._marks)).fill_null(False)
        if not needs.any():
            return texts
        return (quote + texts.str.replace_all(quote, quote * 2, literal=True) + quote).zip_with(needs, texts)

    def _check_encodable(self, texts: pl.Series, field: Field) -> None:
        try:
            texts.str.join("")[0].encode(self._codec, charsets.errors())
        except UnicodeEncodeError:
            map_distinct(texts, lambda text: self._named_encode(text, field), pl.Binary(), field.name)

    def _named_encode(self, text: str, field: Field) -> bytes:
        try:
            return charsets.encode(text, self._step.encoding)
        except BadValue as error:
            raise BadValue(f"field {field.name!r}, value {text!r}: {error}") from None


def _keeps_its_text(source: Field, written: Field) -> bool:
    """Whether Kettle takes a lazy value to be in the wanted format already, and so writes it unread."""
    stored = source.stored_as
    if not stored or source.trim is not Trim.NONE:
        return False
    if source.type is Type.BOOLEAN:
        return True
    if (written.mask or "") != (stored.mask or "") or source.type is Type.INTEGER:
        return False
    return source.type.is_date or (
        (written.length, written.precision) == (stored.length, stored.precision)
        and (written.decimal, written.grouping) == (stored.decimal, stored.grouping)
        and bool(written.grouping and written.mask)
    )
