"""Regression tests for Kettle files: the `kettle` fixture, and test files in TOML or YAML."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pykettle.testing.harness import Kettle
    from pykettle.testing.observed import Observed

__all__ = ["Failure", "Kettle", "Observed"]


class Failure(AssertionError):
    """A test has failed, and the message says all there is to know."""


def __getattr__(name: str) -> Any:
    """pytest imports this package in every project where pykettle is installed, so it brings in nothing heavy."""
    if name not in __all__:
        raise AttributeError(name)
    import pykettle.testing.harness

    return getattr(pykettle.testing.harness, name)
