"""Java to JavaScript, with Java's types: it is they that decide overflow, division, overloads and concatenation.

The language is that of Janino 3.0, Kettle's compiler, which ignores type arguments and has no lambdas.
"""

from pykettle.scripting.java.translator.program import Program, classes_named, translate_classes, translate_expression
from pykettle.scripting.java.translator.syntax import CompileError

__all__ = ["CompileError", "Program", "classes_named", "translate_classes", "translate_expression"]
