"""Kettle's log: its levels, its line format, and no passwords."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum
from typing import Self

import polars as pl

from pykettle.version import __version__


class Level(Enum):
    BASIC = "Basic"  # first, so that it is the default of a setting
    NOTHING = "Nothing"
    ERROR = "Error"
    MINIMAL = "Minimal"
    DETAILED = "Detailed"
    DEBUG = "Debug"
    ROWLEVEL = "Rowlevel"

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        return next((level for level in cls if level.value.lower() == str(value).lower()), None)

    def shows(self, level: "Level") -> bool:
        return _BY_DETAIL.index(level) <= _BY_DETAIL.index(self) and level is not Level.NOTHING


_BY_DETAIL = [Level.NOTHING, Level.ERROR, Level.MINIMAL, Level.BASIC, Level.DETAILED, Level.DEBUG, Level.ROWLEVEL]


@dataclass(frozen=True)
class LogLine:
    """One message. As a string it is Kettle's text, with the prefix on each of its lines."""

    time: float
    level: Level
    subject: str
    message: str

    def __str__(self) -> str:
        prefix = f"{time.strftime('%Y/%m/%d %H:%M:%S', time.localtime(self.time))} - {self.subject} - "
        if self.level is Level.ERROR:
            prefix += f"ERROR (version pykettle {__version__}) : "
        return "\n".join(prefix + line for line in self.message.splitlines() or [""])


Sink = Callable[[LogLine], object]


class Secrets:
    """The passwords that a run has met."""

    _IN_URL = re.compile(r"(://[^/\s:@]*:)[^\s/]+(?=@)|(\b(?:password|pwd)=)[^\s;&'\"]+", re.IGNORECASE)
    _SHORTEST = 4  # hiding a shorter word wherever it stands would garble the log, and so give it away

    def __init__(self) -> None:
        self._known: set[str] = set()
        self._pattern: re.Pattern[str] | None = None

    @property
    def known(self) -> list[str]:
        return list(self._known)

    def add(self, secret: str, however_short: bool = False) -> None:
        if len(secret) >= (1 if however_short else self._SHORTEST) and secret not in self._known:
            self._known.add(secret)
            self._pattern = re.compile("|".join(map(self._pattern_of, sorted(self._known, key=len, reverse=True))))

    @staticmethod
    def _pattern_of(secret: str) -> str:
        """A short one may be part of any word, so it must stand alone, or follow -p as it does for `mysql`."""
        if len(secret) > 5:
            return re.escape(secret)
        return rf"(?:(?<![a-zA-Z0-9])|(?<=-[pP])){re.escape(secret)}(?![a-zA-Z0-9])"

    def hide(self, text: str) -> str:
        if self._pattern:
            text = self._pattern.sub("***", text)
        return self._IN_URL.sub(r"\1\2***", text)

    def hide_in(self, texts: pl.Series) -> pl.Series:
        suspects = texts.str.contains_any(
            [*self._known, "@", "password=", "pwd="], ascii_case_insensitive=True
        ).arg_true()
        return texts.clone().scatter(suspects, [*map(self.hide, texts.gather(suspects))]) if len(suspects) else texts


@dataclass(frozen=True)
class Log:
    """Where one job, entry or step writes."""

    subject: str
    level: Level
    sinks: tuple[Sink, ...]
    secrets: Secrets

    def about(self, subject: str) -> "Log":
        return Log(subject, self.level, self.sinks, self.secrets)

    def also_to(self, sink: Sink, level: Level) -> "Log":
        return replace(self, sinks=(*self.sinks, sink), level=level)

    def write(self, level: Level, message: str) -> None:
        if self.sinks and self.level.shows(level):
            line = LogLine(time.time(), level, self.subject, self.secrets.hide(message))
            for sink in self.sinks:
                sink(line)

    def error(self, message: str) -> None:
        self.write(Level.ERROR, message)

    def minimal(self, message: str) -> None:
        self.write(Level.MINIMAL, message)

    def basic(self, message: str) -> None:
        self.write(Level.BASIC, message)

    def detailed(self, message: str) -> None:
        self.write(Level.DETAILED, message)

    def debug(self, message: str) -> None:
        self.write(Level.DEBUG, message)
