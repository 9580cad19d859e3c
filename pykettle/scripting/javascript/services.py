"""What the runtime needs of Python under both the step and the entry."""

from typing import Any

from pykettle.engine.component import Component
from pykettle.scripting.java.library.catalog import catalog
from pykettle.scripting.javascript.rewriting import rewrite, source_name


def described(name: str, script: str, gives_value: bool = False) -> dict[str, Any]:
    """A script as `compile` in runtime/scope.js takes it."""
    rewritten = rewrite(script, name, gives_value)
    return {
        "name": name,
        "url": source_name(name),
        "source": rewritten.function,
        "variables": rewritten.variables,
        "suspectLine": rewritten.suspect_line,
    }


def classes_in(component: Component, package: str) -> list[str]:
    return [name for name in catalog().by_name if name.rpartition(".")[0] == package]
