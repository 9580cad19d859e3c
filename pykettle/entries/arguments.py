"""Arguments, typed into an entry or taken from the result rows."""

from collections.abc import Iterator

from pykettle.engine import Result
from pykettle.errors import KettleError
from pykettle.model.xml import Element
from pykettle.values import Batch


def read_arguments(element: Element) -> list[str]:
    """From the tags argument0, argument1 and so on, up to the first that is empty."""
    arguments: list[str] = []
    while text := element.findtext(f"argument{len(arguments)}"):
        arguments.append(text)
    return arguments


def texts_of(row: Batch) -> list[str | None]:
    return [row.text(at)[0] for at in range(len(row.layout))]


def leading_texts(result: Result, count: int) -> Iterator[tuple[str, ...]]:
    """The first fields of each result row, as text. Null is empty."""
    for batch in list(result.rows):
        if len(batch.layout) < count:
            raise KettleError(f"it takes {count} fields from each result row, but they have {batch.layout}")
        yield from zip(*(batch.text(at).fill_null("") for at in range(count)), strict=True)
