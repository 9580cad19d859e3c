"""Keeps a test from touching anything that it did not provide."""

import os
from fnmatch import fnmatchcase
from pathlib import Path

from pykettle.engine.hooks import Effect, Hooks
from pykettle.engine.run import Run
from pykettle.engine.scope import Scope
from pykettle.errors import KettleError
from pykettle.files.archives import Member
from pykettle.files.paths import is_local, locate

_REMEDIES: dict[Effect, tuple[str, str]] = {
    "connection": ("open the connection", "stand a database in for it"),
    "http": ("call", "give it an HTTP stub"),
    "mail": ("send mail through", "catch the mail"),
    "transfer": ("transfer files with", "fix the outcome of its entry or the rows of its step"),
    "command": ("run the command", "fix the outcome of its entry or the rows of its step"),
    "write": ("write to", "map the path or set its variable, so that it lies in the test's folder"),
}


class Guard(Hooks):
    def __init__(self, *folders: Path) -> None:
        self.allowed: dict[Effect, list[str]] = {effect: [] for effect in _REMEDIES}
        self.connections: set[str] = set()
        self.prevented: list[str] = []
        self._folders = [folder.resolve() for folder in (*folders, Path(os.devnull))]
        self._run: Run | None = None

    def started(self, scope: Scope) -> None:
        self._run = scope.run

    def before_effect(self, effect: Effect, target: str) -> None:
        if self._permits(effect, target):
            return
        action, remedy = _REMEDIES[effect]
        message = f"the run tried to {action} {target!r}, which the test does not provide for: {remedy}, or allow it"
        if self._run:
            message = self._run.log.secrets.hide(message)
            self._run.stop.set()  # or a failure hop or an error hop would carry on as if the world had said no
        self.prevented.append(message)
        raise KettleError(message)

    def _permits(self, effect: Effect, target: str) -> bool:
        if effect == "connection" and target.strip().lower() in self.connections:
            return True
        if effect == "write" and self._is_inside(target):
            return True
        return any(fnmatchcase(target, pattern) for pattern in self.allowed[effect])

    def _is_inside(self, target: str) -> bool:
        path = locate(target, {}) if "://" in target else Path(target)
        while isinstance(path, Member):
            path = path.archive
        return is_local(path) and path.is_absolute() and any(map(path.resolve().is_relative_to, self._folders))
