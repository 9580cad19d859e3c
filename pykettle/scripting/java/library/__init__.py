"""Java's library for Java steps and JavaScript alike: classes/ runs in V8, and services/ is its Python side."""

from pykettle.scripting.java.library.catalog import find, is_package
from pykettle.scripting.java.library.services.rows import crossed, crossing, describe, layout_of

__all__ = ["crossed", "crossing", "describe", "find", "is_package", "layout_of"]
