"""The aggregates that Group by and Memory group by share."""

import math
from enum import Enum

from pykettle.engine import Settings, setting
from pykettle.errors import KettleError
from pykettle.steps.groups import folds
from pykettle.values import Field, Layout, Type


class Function(Enum):
    NONE = "-"
    SUM = "SUM"
    AVERAGE = "AVERAGE"
    MEDIAN = "MEDIAN"
    PERCENTILE = "PERCENTILE"
    MIN = "MIN"
    MAX = "MAX"
    COUNT_ALL = "COUNT_ALL"
    CONCAT_COMMA = "CONCAT_COMMA"
    FIRST = "FIRST"
    LAST = "LAST"
    FIRST_INCL_NULL = "FIRST_INCL_NULL"
    LAST_INCL_NULL = "LAST_INCL_NULL"
    CUM_SUM = "CUM_SUM"
    CUM_AVG = "CUM_AVG"
    STD_DEV = "STD_DEV"
    CONCAT_STRING = "CONCAT_STRING"
    COUNT_DISTINCT = "COUNT_DISTINCT"
    COUNT_ANY = "COUNT_ANY"
    STD_DEV_SAMPLE = "STD_DEV_SAMPLE"
    PERCENTILE_NEAREST_RANK = "PERCENTILE_NEAREST_RANK"


F = Function
COUNTS = (F.COUNT_ALL, F.COUNT_DISTINCT, F.COUNT_ANY)
SUMS = (F.SUM, F.AVERAGE, F.CUM_SUM, F.CUM_AVG)
_PICKS = (F.FIRST, F.LAST, F.FIRST_INCL_NULL, F.LAST_INCL_NULL)
# Kettle also reads what its dialog shows, as injected files often have it.
_BY_NAME = {each.value.lower(): each for each in Function} | {
    "average (mean)": F.AVERAGE,
    "percentile (linear interpolation)": F.PERCENTILE,
    "percentile (nearest-rank method)": F.PERCENTILE_NEAREST_RANK,
    "minimum": F.MIN,
    "maximum": F.MAX,
    "number of values (n)": F.COUNT_ALL,
    "number of distinct values (n)": F.COUNT_DISTINCT,
    "number of rows (without field argument)": F.COUNT_ANY,
    "concatenate strings separated by ,": F.CONCAT_COMMA,
    "concatenate strings separated by": F.CONCAT_STRING,
    "first non-null value": F.FIRST,
    "last non-null value": F.LAST,
    "first value": F.FIRST_INCL_NULL,
    "last value": F.LAST_INCL_NULL,
    "cumulative sum (all rows option only!)": F.CUM_SUM,
    "cumulative average (all rows option only!)": F.CUM_AVG,
    "standard deviation": F.STD_DEV,
    "standard deviation (population)": F.STD_DEV,
    "standard deviation (sample)": F.STD_DEV_SAMPLE,
}


class Aggregate(Settings):
    name: str = setting("aggregate", inject=("AGG_FIELDNAME", "AGGREGATEFIELD"))
    subject: str = setting("subject", inject=("AGG_SUBJECT", "SUBJECTFIELD"))
    type: str = setting("type", inject=("AGG_TYPE", "AGGREGATETYPE"))
    value: str = setting("valuefield", variables=True, inject=("AGG_VALUE", "VALUEFIELD"))  # a separator or a percent

    @property
    def function(self) -> Function:
        if (function := _BY_NAME.get(self.type.strip().lower(), F.NONE)) is F.NONE:
            raise KettleError(f"the aggregate {self.name!r} has the unknown type {self.type!r}")
        return function

    def field(self, incoming: Layout) -> Field:
        if self.function in COUNTS:
            return Field(self.name, Type.INTEGER, precision=0)
        subject = incoming[self.subject].converted
        if self.function in (*_PICKS, F.MIN, F.MAX):
            return subject.with_(name=self.name)
        type = Type.STRING if self.function in (F.CONCAT_COMMA, F.CONCAT_STRING) else Type.NUMBER
        type = subject.type if self.function in SUMS and subject.type.is_numeric else type
        return Field(self.name, type, subject.length, subject.precision)

    def fold(self, incoming: Layout, field: Field, min_null_is_valued: bool) -> folds.Fold:
        """As Group by computes it."""
        function = self.function
        subject = 0 if function is F.COUNT_ANY else incoming.index(self.subject)
        match function:
            case F.COUNT_ALL | F.COUNT_ANY:
                return folds.Count(subject, field, default=0, nulls_too=function is F.COUNT_ANY)
            case F.COUNT_DISTINCT:
                return folds.CountDistinct(subject, field)
            case F.SUM | F.AVERAGE:
                return folds.Sum(subject, field, averaged=function is F.AVERAGE)
            case F.MIN | F.MAX:
                skips_null = function is F.MIN and not min_null_is_valued
                return folds.Extreme(subject, field, greatest=function is F.MAX, skips_null=skips_null)
            case F.FIRST | F.LAST | F.FIRST_INCL_NULL | F.LAST_INCL_NULL:
                last = function in (F.LAST, F.LAST_INCL_NULL)
                return folds.Pick(subject, field, last=last, skips_null=function in (F.FIRST, F.LAST))
            case F.CONCAT_COMMA | F.CONCAT_STRING:
                separator = self.value if function is F.CONCAT_STRING else ", "
                return folds.Concatenation(subject, field, default="", separator=separator)
            case F.MEDIAN | F.PERCENTILE:
                percent = 50 if function is F.MEDIAN else self._percent()
                return folds.Percentile(subject, field, default=math.nan, percent=percent)
            case F.PERCENTILE_NEAREST_RANK:
                return folds.Percentile(subject, field, percent=self._percent(), nearest_rank=True)
            case F.STD_DEV | F.STD_DEV_SAMPLE:
                return folds.Deviation(subject, field, of_sample=function is F.STD_DEV_SAMPLE)
        return folds.Nothing(subject, field)  # a running total has no value for a whole group

    def _percent(self) -> float:
        try:
            if 0 < (percent := float(self.value)) <= 100:
                return percent
        except ValueError:
            pass
        raise KettleError(f"the percentile of {self.name!r} is {self.value!r}; it must be above 0 and at most 100")


def gives_row_for_none(setting: bool | None, aggregates: list[Aggregate]) -> bool:
    """Files from before there was such a setting give one if they count."""
    return any(each.function in COUNTS for each in aggregates) if setting is None else setting
