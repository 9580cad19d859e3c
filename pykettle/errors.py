"""What can go wrong, and the exit status that Kettle gives for it."""

import importlib
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from types import ModuleType


class Status(IntEnum):
    SUCCESS = 0
    FAILED = 1
    UNEXPECTED = 2
    NOT_INITIALISED = 3
    NOT_LOADED = 7
    UNSUPPORTED = 8
    USAGE = 9


class KettleError(Exception):
    """A failure whose message is written for the user. The engine adds the file and the step."""


class LoadError(KettleError):
    """A Kettle file, or the configuration beside it, cannot be read."""


@dataclass(frozen=True)
class Refusal:
    """One thing that Kettle can do and pykettle cannot."""

    feature: str
    where: str = ""

    @property
    def topic(self) -> str:
        """The feature without its particulars, which follow ", in " or a full stop."""
        return self.feature.partition(", in ")[0].partition(". ")[0]

    def __str__(self) -> str:
        return f"{self.where}{self.where and ': '}pykettle does not support {self.feature}"


class Unsupported(KettleError):
    """Ends the whole run with status 8; no failure hop or error hop is taken."""

    def __init__(self, refusals: str | Iterable[Refusal]) -> None:
        self.refusals = [Refusal(refusals)] if isinstance(refusals, str) else list(refusals)
        super().__init__("\n".join(map(str, self.refusals)))


class Stopped(BaseException):
    """Unwinds a step or an entry that was told to stop. `except Exception` lets it through."""


def explain(error: BaseException) -> str:
    """An error as the user reads it: never a traceback."""
    if isinstance(error, KettleError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return f"{type(error).__name__}: {error}"


def import_extra(module: str, extra: str) -> ModuleType:
    """Imports an optional dependency, or says how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise KettleError(
            f'this needs the {extra!r} extra ({error}). In pykettle\'s folder, run: pip install ".[{extra}]"'
        ) from None
