"""Java's library for both Java steps and JavaScript: classes/ in JavaScript, and services/ for what only Python knows."""

from pykettle.scripting.java.library.catalog import find, is_package
from pykettle.scripting.java.library.services.rows import describe, layout_of

__all__ = ["describe", "find", "is_package", "layout_of"]
