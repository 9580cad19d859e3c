"""The language of the Formula step, which is libformula's dialect of OpenFormula, computed over whole columns."""

from pykettle.scripting.formula.formula import Formula
from pykettle.scripting.formula.parser import FormulaSyntaxError
from pykettle.scripting.formula.results import ResultField

__all__ = ["Formula", "FormulaSyntaxError", "ResultField"]
