"""What steps and job entries share."""

from collections.abc import Callable, Iterable
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from pykettle.engine.log import Log
from pykettle.engine.result import ResultFile
from pykettle.engine.scope import Scope
from pykettle.engine.variables import Variables
from pykettle.errors import Stopped
from pykettle.model.definition import Node
from pykettle.model.passwords import decrypt, require_set
from pykettle.model.settings import Setting, Settings

if TYPE_CHECKING:
    from pykettle.engine.children import ChildReference

T = TypeVar("T")


class Component(Settings):
    """As read from a file, an instance is only its settings. A run works on a resolved copy: see `attached`."""

    kind: ClassVar[str]
    type_ids: ClassVar[tuple[str, ...]] = ()
    # What `_attach` sets, and so no setting may be called.
    run_state: ClassVar[tuple[str, ...]] = ("written", "scope", "run", "node", "name", "variables", "log", "stop")

    def attached(self, scope: Scope, node: Node, variables: Variables) -> Self:
        def substitute(text: str, setting: Setting) -> str:
            text = require_set(variables.substitute(text)) if setting.variables else text
            if setting.role == "password":
                scope.log.secrets.add(text := decrypt(text))
            return text

        copy = self.resolved(substitute)
        copy.written = self
        copy._attach(scope, node, variables)
        return copy

    def _attach(self, scope: Scope, node: Node, variables: Variables) -> None:
        self.written: Self  # the settings as the file has them, with their variables
        self.scope, self.run, self.node, self.name = scope, scope.run, node, node.name
        self.variables = variables
        self.log: Log = scope.log.about(node.name)
        self.stop = scope.stop

    @property
    def where(self) -> str:
        return f"{self.scope.definition.path.name}, {self.kind} [{self.name}]"

    def unsupported(self) -> Iterable[str]:
        """What these settings ask for that pykettle cannot do, each worded to follow "pykettle does not support".

        Asked before the run and by `check`, so it opens nothing.
        """
        return ()

    def children(self) -> Iterable["ChildReference"]:
        """The jobs and transformations that this one runs."""
        return ()

    def substitute(self, text: str) -> str:
        return self.variables.substitute(text)

    def path(self, name: str, writing: bool = False) -> Path:
        return self.run.path(name, writing)

    def interruptibly(self, work: Callable[[], T]) -> T:
        """Makes a blocking call that cannot be cancelled. On a stop it is left behind, to end by itself."""
        outcome: SimpleQueue[tuple[Any, BaseException | None]] = SimpleQueue()

        def attempt() -> None:
            try:
                outcome.put((work(), None))
            except BaseException as error:
                outcome.put((None, error))

        self.stop.check()
        with self.stop.on_stop(lambda: outcome.put((None, Stopped()))):
            self.run.spawn(attempt, self.name)
            value, error = outcome.get()
        if error:
            raise error
        return value

    def result_file(self, path: Path, comment: str = "", kind: str = "GENERAL") -> ResultFile:
        return ResultFile(path, kind, self.name, self.scope.definition.name, comment, self.run.now())

    def report(self, error: BaseException) -> None:
        """Logs a failure, with the file's name and this one's."""
        self.run.report(error, self.where, self.log)
