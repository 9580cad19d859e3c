"""One run of one file, with all its children. Two runs in a process share nothing."""

import contextvars
import random
import threading
import traceback
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from pykettle.engine.hooks import Effect
from pykettle.engine.log import Log, Secrets
from pykettle.engine.options import Options
from pykettle.engine.services import Services
from pykettle.engine.stopping import StopSignal
from pykettle.engine.system import read_system
from pykettle.errors import KettleError, Refusal, Unsupported, explain
from pykettle.files.paths import is_remote, locate, password_in, shown
from pykettle.model.converted import converted_name, load_converted
from pykettle.model.definition import Definition
from pykettle.model.loading import load_definition
from pykettle.model.passwords import Secret
from pykettle.values.conventions import active

T = TypeVar("T")
_ERRORS_KEPT = 100


class Run:
    def __init__(self, options: Options) -> None:
        self.options, self.hooks = options, options.hooks
        # Kettle's "JVM" scope: what every job and transformation that starts from now on begins with.
        self.properties, self.conventions = read_system(options)
        self.log = Log("pykettle", options.level, tuple(options.log), Secrets())
        self.stop = StopSignal()
        self.service = Services(self, options.stand_ins)
        self.random = random.SystemRandom() if options.seed is None else random.Random(options.seed)
        self.errors: deque[str] = deque(maxlen=_ERRORS_KEPT)
        self.refusals: list[Refusal] = []
        self._loaded: dict[Path, tuple[object, Definition]] = {}
        for secret in options.secrets:
            self.log.secrets.add(secret)

    def now(self) -> int:
        """The time as a Date stores it. Tests freeze it, so nothing that gives a value asks another clock."""
        return round(self.options.clock() * 1000)

    def call(self, work: Callable[[], T]) -> T:
        """Does work under this run's locale, zone and switches."""
        context = contextvars.copy_context()
        context.run(active.set, self.conventions)
        return context.run(work)

    def spawn(self, work: Callable[[], object], name: str) -> threading.Thread:
        thread = threading.Thread(target=self.call, args=(work,), name=name, daemon=True)
        thread.start()
        return thread

    def permit(self, effect: Effect, target: str) -> None:
        """To be called before anything that reaches beyond the process, other than reading a local file."""
        for hooks in self.hooks:
            hooks.before_effect(effect, target)

    def path(self, name: str, writing: bool = False) -> Path:
        """The file that a name in a Kettle file means. `writing` covers creating, changing and deleting."""
        self.log.secrets.add(password_in(name))
        path = locate(name, self.options.paths, self.options.working_folder)
        if is_remote(path):
            self.permit("transfer", shown(path))
        elif writing:
            self.permit("write", shown(path))
        return path

    def file_of(self, path: Path) -> Path | None:
        """The file that holds this job or transformation. A converted run takes its children converted too."""
        choices = [converted_name(path), path] if self.options.converted else [path]
        return next((file for file in choices if file.is_file()), None)

    def load(self, path: Path) -> Definition:
        """A file's definition, parsed again only if the file has changed."""
        version = path.is_file() and ((status := path.stat()).st_mtime, status.st_size)
        if path not in self._loaded or self._loaded[path][0] != version:
            load = load_converted if self.options.converted and path.suffix == ".py" else load_definition
            self._loaded[path] = version, self.adapt(load(path))
        return self._loaded[path][1]

    def adapt(self, definition: Definition) -> Definition:
        for _, value in definition.walk() if self.options.converted else ():
            if isinstance(value, Secret):
                self.log.secrets.add(value)
        for hooks in self.hooks:
            definition = hooks.adapt(definition)
        return definition

    def report(self, error: BaseException, where: str, log: Log) -> None:
        """Logs a failure and keeps it for the outcome. What is unsupported ends the run."""
        if isinstance(error, Unsupported):
            refusals = [Refusal(each.feature, each.where or where) for each in error.refusals]
            self.refusals += refusals
            message = "\n".join(map(str, refusals))
        else:
            message = f"{where}{where and ': '}{explain(error)}"
        self.errors.append(log.secrets.hide(message))
        log.error(message)
        for hooks in self.hooks:
            hooks.failed(where, log.secrets.hide(explain(error)))
        if not isinstance(error, KettleError | OSError):
            log.debug("".join(traceback.format_exception(error)))
        if self.refusals:
            self.stop.set()
