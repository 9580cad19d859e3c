"""The Kettle files that travel with the work, so that a worker needs no copy of them."""

import hashlib
import os
import pickle
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pykettle.engine.component import Component
from pykettle.engine.hooks import D, Hooks
from pykettle.engine.options import Options
from pykettle.engine.preflight import components_below
from pykettle.engine.run import Run
from pykettle.errors import KettleError
from pykettle.files.paths import is_local, kettle_folder

MOST_BYTES = 200 * 2**20
_PATTERNS = ("*.kjb", "*.ktr", "*.kdb", "*.k[jt][br].py", "*.k[jt][br].d/*")


@dataclass(frozen=True)
class Bundle:
    files: dict[Path, bytes]
    digest: str = ""

    @classmethod
    def around(cls, entry: Component) -> "Bundle":
        """The project's Kettle files, since a child's name may be known only later, and what they are known to need."""
        run, jobs = entry.run, [entry.scope, *entry.scope.jobs_above]
        root = (
            run.options.repository.root
            if run.options.repository
            else (run.options.project_file or jobs[-1].definition.path).parent
        )
        paths = {path for pattern in _PATTERNS for path in root.rglob(pattern)}
        for scope in {each.scope for each in components_below(entry.scope)}.union(jobs):
            paths.update(filter(None, [run.file_of(scope.definition.path)]))
            paths.update(scope.definition.path.with_name(f"{scope.definition.path.name}.d").glob("*"))
            paths.update(_connection_files(entry, scope.definition.shared_objects_file))
        found = sorted(path for path in paths if path.is_file())
        if sum(path.stat().st_size for path in found) > MOST_BYTES:
            raise KettleError(
                f"the Kettle files under {root} are over {MOST_BYTES >> 20} MB, too many to send to workers"
            )
        files = {path: path.read_bytes() for path in found}
        return cls(files, hashlib.sha256(pickle.dumps(files)).hexdigest()[:16])

    def run_on_copies(self, options: Options, folder: Path) -> Run:
        """A run in which the files' own names lead to their copies on this worker."""
        if not self.files:
            return Run(options)
        if not (mirror := folder / f"pykettle-{self.digest}").exists():
            self._unpack(mirror)
        if repository := options.repository:
            options = replace(options, repository=replace(repository, root=_within(mirror, repository.root)))
        else:
            options = replace(options, hooks=[_OwnNames(mirror), *options.hooks])
        return _RunOnCopies(options, self, mirror)

    def _unpack(self, mirror: Path) -> None:
        staging = Path(tempfile.mkdtemp(dir=mirror.parent))
        for path, content in self.files.items():
            (copy := _within(staging, path)).parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
        try:
            os.rename(staging, mirror)
        except OSError:  # another thread was first
            shutil.rmtree(staging)


class _RunOnCopies(Run):
    def __init__(self, options: Options, bundle: Bundle, mirror: Path) -> None:
        super().__init__(options)
        self._files, self._mirror = bundle.files, mirror

    def path(self, name: str, writing: bool = False) -> Path:
        """A converted file is asked for by its Kettle name."""
        path = super().path(name, writing)
        if is_local(path) and (path in self._files or Path(f"{path}.py") in self._files):
            return _within(self._mirror, path)
        return path


class _OwnNames(Hooks):
    """Gives a copy its original's path, so that ${Internal.Entry.Current.Directory} is what it is in a local run."""

    def __init__(self, mirror: Path) -> None:
        self._mirror = mirror

    def adapt(self, definition: D) -> D:
        if not definition.path.is_relative_to(self._mirror):
            return definition
        drive, *parts = definition.path.relative_to(self._mirror).parts
        return definition.with_(path=Path(bytes.fromhex(drive).decode(), *parts))


def _within(mirror: Path, path: Path) -> Path:
    return mirror.joinpath(path.anchor.encode().hex(), *path.parts[1:])


def shared_objects(entry: Component) -> str:
    return entry.variables.get("KETTLE_SHARED_OBJECTS") or str(kettle_folder() / "shared.xml")


def _connection_files(entry: Component, own_shared_objects: str) -> Iterator[Path]:
    with suppress(KettleError):  # a path that is not mapped fails where it is used
        yield entry.path(entry.substitute(own_shared_objects or shared_objects(entry)))
        yield entry.path(f"{entry.variables.get('KETTLE_JNDI_ROOT') or 'simple-jndi'}/jdbc.properties")
