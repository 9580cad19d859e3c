import unicodedata

import polars as pl

from pykettle.engine import MapStep, setting, step
from pykettle.errors import KettleError
from pykettle.steps.strings.text_part import TextPart
from pykettle.values import Batch, Field, Layout, Problem, RowErrors, Type, is_null, retyped
from pykettle.values.columns import only
from pykettle.values.regex import Flag, java_regex


@step("RegexEval")
class RegexEval(MapStep):
    """Tells whether a field matches a regular expression as a whole, and reads its groups into fields."""

    error_code = "REGEX001"

    field: str = setting("matcher", role="input_field")
    pattern: str = setting("script")
    use_variables: bool = setting("usevar")
    result_field: str = setting("resultfieldname", variables=True)
    captures: bool = setting("allowcapturegroups")
    replace_fields: bool = setting("replacefields")
    canonical: bool = setting("canoneq")
    case_insensitive: bool = setting("caseinsensitive")
    comments: bool = setting("comment")
    dot_all: bool = setting("dotall")
    multiline: bool = setting("multiline")
    unicode_case: bool = setting("unicode")
    unix_lines: bool = setting("unix")
    groups: list[TextPart] = setting("fields/field")

    def layout(self, incoming: Layout) -> Layout:
        return self._placed(incoming)[0]

    def _placed(self, incoming: Layout) -> tuple[Layout, dict[int, int]]:
        """The layout, and the position of each group's field. The result counts as group 0."""
        fields = [Field(self.result_field, Type.BOOLEAN), *(group.field() for group in self.groups if self.captures)]
        layout, positions = incoming, {}
        for number, field in enumerate(fields):
            if field.name and self.replace_fields and field.name in layout:
                at = positions[number] = layout.index(field.name)
                old = layout[at].converted
                layout = layout.replace(at, field.with_(name=old.name) if number else retyped(old, Type.BOOLEAN))
            elif field.name:
                positions[number] = len(layout)
                layout = layout.add(field)
        return layout, positions

    def open(self) -> None:
        pattern = self.substitute(self.pattern) if self.use_variables else self.pattern
        flags = {
            Flag.CASE_INSENSITIVE: self.case_insensitive,
            Flag.COMMENTS: self.comments,
            Flag.DOTALL: self.dot_all,
            Flag.MULTILINE: self.multiline,
            Flag.UNICODE_CASE: self.unicode_case,
            Flag.UNIX_LINES: self.unix_lines,
        }
        pattern = unicodedata.normalize("NFC", pattern) if self.canonical else pattern
        self._regex = java_regex(pattern, sum(flag for flag, chosen in flags.items() if chosen))

    def prepare(self, incoming: Layout) -> None:
        if not self.result_field and not self.captures:
            raise KettleError("the result field has no name")
        self._positions = self._placed(incoming)[1]

    def apply(self, batch: Batch) -> Batch:
        present = ~is_null(batch.column(self.field), batch.layout[self.field])
        texts = only(batch.text(self.field), present)
        matches = self._regex.matches(texts).fill_null(False)
        if self.canonical:
            texts = texts.zip_with(matches, texts.str.normalize("NFC"))
            matches = self._regex.matches(texts).fill_null(False)
        columns = {self._positions[0]: matches} if self.result_field else {}
        if self.captures:
            counts = f"{self._regex.group_count} groups, but {len(self.groups)} fields are listed"
            if self._regex.group_count != len(self.groups):
                RowErrors.check(present, lambda row: Problem(f"the regular expression has {counts}"))
            found = self._regex.groups(texts)
            for number, at in self._positions.items():
                if number:
                    captured = found[number - 1] if number <= len(found) else texts
                    columns[at] = self._value(batch, at, self.groups[number - 1], captured, present)
        return batch.replaced(self.outgoing, columns)

    def _value(self, batch: Batch, at: int, group: TextPart, captured: pl.Series, present: pl.Series) -> pl.Series:
        """A field that is replaced keeps its value where nothing is captured."""
        if at >= len(batch.layout):
            return only(group.read(captured), present)
        values = group.read(captured.fill_null(batch.text(at)))
        if batch.layout[at].type is self.outgoing[at].type:
            return values.zip_with(present, batch.column(at))
        return values
