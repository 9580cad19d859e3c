import polars as pl

from pykettle.engine import setting, step
from pykettle.steps.strings.rewriting import Rewrite, RewritingStep
from pykettle.values import Batch, Field
from pykettle.values.columns import only
from pykettle.values.regex import Flag, Pattern, java_regex, quote


class Replacement(Rewrite):
    is_regex: bool = setting("use_regex", inject="USE_REGEX")
    search: str = setting("replace_string", variables=True, inject="REPLACE_STRING")
    replacement: str = setting("replace_by_string", variables=True, inject="REPLACE_BY")
    set_empty_string: bool = setting("set_empty_string", inject="EMPTY_STRING")
    replacement_field: str = setting("replace_field_by_string", role="input_field", inject="REPLACE_WITH_FIELD")
    whole_word: bool = setting("whole_word", inject="REPLACE_WHOLE_WORD")
    case_sensitive: bool = setting("case_sensitive", inject="CASE_SENSITIVE")
    is_unicode: bool = setting("is_unicode", inject="IS_UNICODE")

    def pattern(self) -> Pattern:
        pattern = self.search if self.is_regex else quote(self.search)
        flags = Flag.CASE_INSENSITIVE * (not self.case_sensitive) | Flag.UNICODE_CHARACTER_CLASS * self.is_unicode
        return java_regex(rf"\b{pattern}\b" if self.whole_word else pattern, flags)

    def new_field(self, source: Field) -> Field:
        return Field(self.target, encoding=source.encoding)

    def rewrite(self, texts: pl.Series, batch: Batch) -> pl.Series:
        pattern = self.pattern()
        if self.set_empty_string or not self.replacement_field:
            return pattern.replace(texts, "" if self.set_empty_string else self.replacement)
        replacements = batch.text(self.replacement_field)
        replaced = pattern.replace_each(texts, replacements)
        # A null takes the place of a text that matches as a whole, and leaves any other alone.
        return replaced.fill_null(only(texts, ~pattern.matches(only(texts, replacements.is_null()))))


@step("ReplaceString")
class ReplaceString(RewritingStep):
    """Replaces a text or a regular expression. In the replacement, `$1` is a group and a backslash escapes."""

    error_code = "ReplaceString001"
    chains = True

    lines: list[Replacement] = setting("fields/field", inject="FIELDS")
