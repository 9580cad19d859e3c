"""What each way from one type to another consists of."""

from collections.abc import Callable
from typing import Any, NamedTuple

import polars as pl


class Conversion(NamedTuple):
    value: Callable[[Any], Any]  # for one value that is not null; raises BadValue
    column: Callable[[pl.Series], pl.Series] | None = None  # the same at speed, with null where it is not sure
