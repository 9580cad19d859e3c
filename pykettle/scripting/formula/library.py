"""How functions and operators are declared."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from pykettle.scripting.formula import conversions
from pykettle.scripting.formula.cells import Cells, Column, Kind, compute
from pykettle.values import Batch

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Context:
    """What a function may ask for besides its arguments, by having a keyword parameter `context`."""

    batch: Batch
    now: int


@dataclass(frozen=True)
class Parameter:
    convert: Callable[[Column], Column]
    keeps_kind: bool = False  # the function gets a Column, not just its values

    def __call__(self, cells: Cells) -> Cells:
        return compute(self.convert, cells)


ANY = Parameter(lambda column: column, keeps_kind=True)
NUMBER = Parameter(conversions.to_number, keeps_kind=True)
INTEGER = Parameter(conversions.to_integer)
DOUBLE = Parameter(conversions.to_double)
TEXT = Parameter(conversions.to_text)
LOGICAL = Parameter(conversions.to_logical)
CLOCK = Parameter(conversions.to_clock)


class Function:
    def __init__(self, work: Callable[..., Cells], signature_of: Callable[..., Any]) -> None:
        self._work, self._signature = work, inspect.signature(signature_of)

    def call(self, name: str, arguments: list[Cells], context: Context) -> Cells:
        asked = {"context": context} if "context" in self._signature.parameters else {}
        try:
            self._signature.bind(*arguments, **asked)
        except TypeError:
            return Cells.error(f"{name} cannot take {len(arguments)} arguments")
        return self._work(*arguments, **asked)


FUNCTIONS: dict[str, Function] = {}


def special(*names: str) -> Callable[[F], F]:
    """Declares a function that takes Cells, and so sees nulls and errors itself."""

    def declare(work: F) -> F:
        FUNCTIONS.update(dict.fromkeys(names, Function(work, work)))
        return work

    return declare


def function(names: str, *parameters: Parameter, gives: Kind | None = None) -> Callable[[F], F]:
    """Declares a function of converted columns, for which null gives null and an error an error.

    It returns values of the kind `gives`, or else a Column or Cells. The last parameter serves any further arguments.
    """

    def declare(work: F) -> F:
        def call(*arguments: Cells, **asked: Context) -> Cells:
            used = [*parameters, *parameters[-1:] * len(arguments)][: len(arguments)]
            converted = [parameter(cells) for parameter, cells in zip(used, arguments, strict=True)]
            return compute(partial(unwrapped, used, asked), *converted)

        def unwrapped(used: list[Parameter], asked: dict[str, Context], *columns: Column) -> Column | Cells:
            given = (column if each.keeps_kind else column.values for each, column in zip(used, columns, strict=True))
            result = work(*given, **asked)
            return Column(gives, result) if gives else result

        FUNCTIONS.update(dict.fromkeys(names.split(), Function(call, work)))
        return work

    return declare
