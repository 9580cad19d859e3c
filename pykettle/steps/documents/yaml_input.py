from collections.abc import Iterator
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

import polars as pl
import yaml
from yaml.composer import Composer

from pykettle.engine import setting, step
from pykettle.errors import KettleError
from pykettle.steps.documents.document_input import DocumentField, DocumentInput, Documents, owners_of
from pykettle.steps.documents.json_text import text_of
from pykettle.steps.file_cells import Failures
from pykettle.values import Type, java_text_of, trim_value

_MOST_ALIASES = 50  # of lists and maps, as in Kettle


class _Loader(Composer, yaml.CSafeLoader):
    """libyaml parses. Python builds the tree, as too deep a one would overflow the C stack."""

    def __init__(self, text: str | bytes) -> None:
        yaml.CSafeLoader.__init__(self, text)
        Composer.__init__(self)
        self._aliases = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        is_alias = self.check_event(yaml.AliasEvent)
        node = super().compose_node(parent, index)
        self._aliases += is_alias and not isinstance(node, yaml.ScalarNode)
        if self._aliases > _MOST_ALIASES:
            raise yaml.YAMLError(f"it has more than {_MOST_ALIASES} aliases of lists and maps")
        return node


class YamlField(DocumentField):
    key: str = setting("path", variables=True)


@step("YamlInput")
class YamlInput(DocumentInput):
    """Reads YAML: a row for each document that is a map, and for each item of one that is a list."""

    fields: list[YamlField] = setting("fields/field")
    source_field: str = setting("YamlField")

    error_code = "YamlInput001"
    ignores = ("validating", "encoding")

    def specs(self) -> list[YamlField]:
        return self.fields

    def read(self, documents: Documents) -> None:
        texts = [documents.read()] if documents.texts is None else documents.texts.fill_null("").to_list()
        found = [self._rows(text, documents.origin) for text in texts]
        columns: list[list[Any]] = [[] for _ in self.fields]
        failures: Failures = {}
        for row, values in enumerate(values for rows in found for values in rows):
            for at, (spec, value) in enumerate(zip(self.fields, values, strict=True)):
                try:
                    columns[at].append(None if value is None else _typed(value, spec))
                except (ValueError, ArithmeticError, RecursionError):
                    columns[at].append(None)
                    fault = f"field {spec.name!r}: {value!r:.80} is no {spec.field().type.value}"
                    failures.setdefault(row, {})[at] = fault
        typed = [pl.Series(each, dtype=spec.field().dtype) for each, spec in zip(columns, self.fields, strict=True)]
        self.send(documents, owners_of(list(map(len, found))), typed, failures)

    def _rows(self, text: str | bytes, origin: str) -> list[list[Any]]:
        try:
            return [row for document in yaml.load_all(text, _Loader) for row in self._rows_of(document, origin)]
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else " ".join(str(error).split())
            raise KettleError(f"{origin} is not valid YAML: {cause}") from None

    def _rows_of(self, document: Any, origin: str) -> Iterator[list[Any]]:
        self.stop.check()
        members = document[0] if isinstance(document, list) and len(document) == 1 else document
        if isinstance(members, dict):
            yield [members.get(spec.key) if spec.key else _java_text(document) for spec in self.fields]
        elif isinstance(document, list):  # each item goes to the first field
            yield from (
                ([item] + [None] * len(self.fields))[: len(self.fields)] for item in document if item is not None
            )
        elif document is not None:
            raise KettleError(f"{origin} holds a document that is neither a map nor a list")


def _typed(value: Any, spec: YamlField) -> Any:
    if isinstance(value, list):
        value = yaml.safe_dump(value, default_flow_style=None, allow_unicode=True, sort_keys=False)
    match spec.field().type, value:
        case Type.STRING, _:
            return trim_value(_map_text(value), spec.trim)
        case (Type.BOOLEAN, bool()) | (Type.BINARY, bytes()):
            return value
        case Type.DATE, date():
            return _millis(value)
        case Type.INTEGER, _ if -(2**63) <= (number := int(_java_text(value))) < 2**63:
            return number
        case Type.NUMBER, _:
            return float(_java_text(value))
        case Type.BIGNUMBER, _ if (exact := Decimal(value if type(value) is float else _java_text(value))).is_finite():
            return f"{exact:f}"
    raise ValueError


def _millis(day: date) -> int:
    moment = day if isinstance(day, datetime) else datetime(day.year, day.month, day.day)
    return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)


def _map_text(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_java_text(key)}:  {_map_text(each)}" for key, each in value.items()) + "}"
    return _java_text(value)


def _java_text(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_java_text(key)}={_java_text(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | set | tuple):
        return "[" + ", ".join(map(_java_text, value)) + "]"
    return java_text_of(_millis(value), Type.DATE) if isinstance(value, date) else text_of(value)
