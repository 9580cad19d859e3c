"""`kitchen` and `pan`, with Kettle's flags, log and exit statuses."""

import os
import shlex
import sys
import threading
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NoReturn

from pykettle.api import Flow, Level, load
from pykettle.cli.console import Console, load_failure_status, run_to_end
from pykettle.cli.flags import Flags, UsageError, parse_flags
from pykettle.cli.main import main
from pykettle.engine.log import LogLine, Sink
from pykettle.engine.options import Options
from pykettle.engine.project import listed_repositories, named_repository
from pykettle.errors import LoadError, Status, Unsupported, explain
from pykettle.model.repository import Repository
from pykettle.version import __version__

_VERSION_PRINTED = 6
_USAGE = """\
usage: {command} -file=FILE{extension} [FLAG ...] [ARGUMENT ...]
       {command} -rep=NAME -dir=/FOLDER -{name_flag}=NAME [FLAG ...] [ARGUMENT ...]

  -param:NAME=VALUE  set a named parameter
  -level=LEVEL       Nothing, Error, Minimal, Basic, Detailed, Debug or Rowlevel
  -logfile=FILE      append the log to a file too
  -norep             ignore -rep
  -listparam  -listrep  -listdir  -{list_flag}  -version"""


@dataclass(frozen=True)
class Program:
    command: str
    kind: str
    extension: str
    name_flag: str
    list_flag: str

    def __call__(self, words: list[str]) -> int:
        try:
            return self._run(parse_flags(words, self.kind))
        except UsageError as error:
            print(f"{self.command}: {error}\n{_USAGE.format(**vars(self))}", file=sys.stderr)
            return Status.USAGE
        except Unsupported as error:
            print(f"{self.command}: ERROR: {error}", file=sys.stderr)
            return Status.UNSUPPORTED

    def _run(self, flags: Flags) -> int:
        if flags["version"]:
            print(f"pykettle {__version__}, for the files of Kettle 9.3")
            if len(flags.values) == 1:
                return _VERSION_PRINTED
        for name in {"export", "exprep", "zip", "jarfile"} & {name for name in flags.values if flags[name]}:
            raise Unsupported(f"the flag -{name}")
        if not flags.values:
            raise UsageError(f"name a {self.kind}")
        failure = Status.NOT_LOADED
        try:
            if flags.is_on("listrep") and not (flags["rep"] or flags["file"]):
                return self._list_repositories()
            repository = named_repository(flags["rep"]) if flags["rep"] and not flags.is_on("norep") else None
            if repository and (flags.is_on("listdir") or flags.is_on(self.list_flag)):
                return self._list_folder(repository, flags)
            path = self._file(flags, repository)
            failure = load_failure_status(self.kind == "job")
            flow = load(path)
            if flow.definition.kind != self.kind:
                raise LoadError(f"{path} is a {flow.definition.kind}, not a {self.kind}")
            flow.options.repository = repository or flow.options.repository
            return self._run_flow(flow, flags)
        except LoadError as error:
            print(f"{self.command}: ERROR: {error}", file=sys.stderr)
            return failure

    def _list_repositories(self) -> int:
        for number, (name, element) in enumerate(listed_repositories().items(), 1):
            print(f"#{number} : {name} [{element.findtext('description') or ''}]")
        return Status.NOT_LOADED if self.kind == "job" else Status.SUCCESS

    def _list_folder(self, repository: Repository, flags: Flags) -> int:
        for path in sorted(_folder(repository, flags).iterdir()):
            if flags.is_on(self.list_flag):
                if path.suffix == self.extension:
                    print(path.stem)
            elif path.is_dir() and not path.name.startswith("."):
                print(path.name)
        return Status.SUCCESS

    def _file(self, flags: Flags, repository: Repository | None) -> str | Path:
        if repository and flags[self.name_flag]:
            name = flags[self.name_flag].removesuffix(self.extension) + self.extension
            return Repository(_folder(repository, flags)).find(name)
        if not flags["file"]:
            raise LoadError(f"name a {self.kind} with -file, or with -rep and -{self.name_flag}")
        return flags["file"] if ":" in flags["file"] else os.path.join(flags["initialDir"], flags["file"])

    def _run_flow(self, flow: Flow, flags: Flags) -> int:
        flow.params.update(flags.parameters)
        if flags.is_on("listparam"):
            for each in flow.definition.parameters:
                default = each.default and f", default={each.default}"
                print(f"Parameter: {each.name}={flow.params.get(each.name, '')}{default} : {each.description}")
            return Status.NOT_LOADED
        with suppress(ValueError):  # any other word means Basic
            flow.options.level = Level(flags["level"])
        flow.options.safe_mode = flags.is_on("safemode")
        _apply_java_options(flow.options)
        with ExitStack() as stack:
            if name := flags["logfile"] or flags["log"]:
                try:
                    flow.options.log.append(_log_file(name, stack))
                except OSError as error:
                    print(f"{self.command}: ERROR: cannot write the log: {explain(error)}", file=sys.stderr)
                    return Status.UNEXPECTED
            outcome = run_to_end(flow, Console(), flags.arguments)
        chosen = outcome.variables.get("KETTLE_TRANS_PAN_JVM_EXIT_CODE", "")
        if self.kind == "transformation" and outcome.status is Status.FAILED and chosen.isdecimal():
            return Status.FAILED if outcome.stopped else int(chosen)
        return outcome.status


def _folder(repository: Repository, flags: Flags) -> Path:
    if (folder := repository.find(flags["dir"])).is_dir():
        return folder
    if flags["dir"] == "None":  # how Airflow's plugin writes that there is none
        return repository.root
    raise LoadError(f"the repository {repository.root} has no folder {flags['dir']}")


def _log_file(name: str, stack: ExitStack) -> Sink:
    """Appends each line, unless the console puts it there already, as with -logfile=/dev/stdout."""

    def is_file(stream: IO[str]) -> bool:
        return os.path.exists(name) and os.path.samestat(os.stat(name), os.fstat(stream.fileno()))

    shown = {False: is_file(sys.stdout), True: is_file(sys.stderr)}  # by whether a line is an error
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    file = sys.stdout if shown[False] else stack.enter_context(open(name, "a", encoding="utf-8", errors="replace"))  # noqa: SIM115
    lock = threading.Lock()

    def write(line: LogLine) -> None:
        if not shown[line.level is Level.ERROR]:
            with lock, suppress(BrokenPipeError):
                print(line, file=file, flush=True)

    return write


def _apply_java_options(options: Options) -> None:
    """Kettle's scripts pass these to Java, where each -Dname=value becomes a variable."""
    try:
        words = shlex.split(" ".join(os.environ.get(name, "") for name in ("OPT", "PENTAHO_DI_JAVA_OPTIONS")))
    except ValueError as error:
        raise LoadError(f"PENTAHO_DI_JAVA_OPTIONS or OPT cannot be read: {error}") from None
    given = {name: value for name, _, value in (word[2:].partition("=") for word in words if word.startswith("-D"))}
    options.variables.update(given)
    options.timezone = given.get("user.timezone", options.timezone)
    options.encoding = given.get("file.encoding", options.encoding)
    if "user.language" in given:
        options.locale = f"{given['user.language']}_{given.get('user.country', '')}".strip("_")


def kitchen() -> NoReturn:
    main(Program("kitchen", "job", ".kjb", "job", "listjobs"))


def pan() -> NoReturn:
    main(Program("pan", "transformation", ".ktr", "trans", "listtrans"))
