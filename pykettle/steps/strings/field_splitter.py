import polars as pl

from pykettle.engine import MapStep, setting, step
from pykettle.steps.strings.rewriting import require_text
from pykettle.steps.strings.text_part import TextPart
from pykettle.values import Batch, Layout, conventions, is_null
from pykettle.values.columns import only
from pykettle.values.text import mended


class Part(TextPart):
    id: str = setting("id", inject="ID")
    remove_id: bool = setting("idrem", inject="REMOVE_ID")


@step("FieldSplitter")
class FieldSplitter(MapStep):
    """Splits a field into several, which take its place. A part is found by its position, or by how it starts."""

    field: str = setting("splitfield", role="input_field", inject="FIELD_TO_SPLIT")
    delimiter: str = setting("delimiter", variables=True, inject="DELIMITER")
    enclosure: str = setting("enclosure", variables=True, inject="ENCLOSURE")
    parts: list[Part] = setting("fields/field", inject="FIELDS")

    def layout(self, incoming: Layout) -> Layout:
        if not self.parts:
            return incoming
        at = incoming.index(self.field)
        others = incoming.fields[:at] + incoming.fields[at + 1 :]
        added = Layout(others).add(*(part.field() for part in self.parts)).fields[len(others) :]
        return Layout(others[:at] + added + others[at:])

    def prepare(self, incoming: Layout) -> None:
        require_text(incoming, self.field)

    def apply(self, batch: Batch) -> Batch:
        pieces = self._split(batch.text(self.field))
        columns, at = batch.frame.get_columns(), batch.layout.index(self.field)
        if self.parts:
            columns[at : at + 1] = [self._value(pieces, number, part) for number, part in enumerate(self.parts)]
        return Batch.of(self.outgoing, columns)

    def _value(self, pieces: pl.Series, number: int, part: Part) -> pl.Series:
        if self.parts[0].id:
            texts = pieces.list.filter(pl.element().str.starts_with(part.id)).list.first()
            texts = texts.str.strip_prefix(part.id) if part.remove_id else texts
        else:
            texts = pieces.list.get(number, null_on_oob=True)
        return part.read(only(texts, ~is_null(texts, part.field().with_(type=part.type))))

    def _split(self, texts: pl.Series) -> pl.Series:
        if not self.delimiter:
            return texts.reshape((-1, 1)).arr.to_list()
        if not self.enclosure or not (enclosed := texts.str.contains(self.enclosure, literal=True)).any():
            return texts.str.split(self.delimiter)
        if len(self.delimiter + self.enclosure) > 2 or self.delimiter == self.enclosure or self._removes_enclosure:
            return mended(texts.str.split(self.delimiter), texts, enclosed, self._split_enclosed)
        delimiter, quote = (f"\\x{{{ord(sign):x}}}" for sign in (self.delimiter, self.enclosure))
        piece = f"((?:{quote}[^{quote}]*{quote}|[^{quote}{delimiter}])*){delimiter}"
        pieces = (texts + self.delimiter).str.replace_all(piece, "${1}\0").str.split("\0")
        unusual = texts.str.contains(rf"\x00|(?:{quote}[^{quote}{delimiter}]*){{3}}")
        return mended(pieces, texts, unusual | (texts.str.count_matches(quote) % 2 == 1), self._split_enclosed)

    def _split_enclosed(self, text: str) -> list[str]:
        """A piece with more than two enclosures always ends a part, and a part that is never closed is lost."""
        parts: list[str] = []
        held: list[str] = []
        for piece in text.split(self.delimiter):
            count, was_open = piece.count(self.enclosure), bool(held)
            held.append(piece)
            if count > 2 or count % 2 == was_open:
                parts.append(self._unwrapped(self.delimiter.join(held)))
                held = []
        return parts

    def _unwrapped(self, part: str) -> str:
        if not self._removes_enclosure or part.count(self.enclosure) < 2:
            return part
        return "".join(part.replace(self.enclosure, "", 1).rsplit(self.enclosure, 1))

    @property
    def _removes_enclosure(self) -> bool:
        return conventions().properties.get("KETTLE_SPLIT_FIELDS_REMOVE_ENCLOSURE", "").lower() == "true"
