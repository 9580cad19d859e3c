"""The Kettle files that travel with the work, so that a worker needs no copy of them."""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pykettle.engine.component import Component
from pykettle.engine.hooks import D, Hooks
from pykettle.engine.options import Options
from pykettle.engine.preflight import components_below
from pykettle.errors import KettleError
from pykettle.files.paths import kettle_folder

MOST_BYTES = 200 * 2**20
_PATTERNS = ("*.kjb", "*.ktr", "*.kdb", "*.k[jt][br].py", "*.k[jt][br].d/*")


@dataclass(frozen=True)
class Bundle:
    files: dict[Path, bytes]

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
            paths.update(_connection_files(entry, scope.definition.shared_objects_file))
        found = sorted(path for path in paths if path.is_file())
        if sum(path.stat().st_size for path in found) > MOST_BYTES:
            raise KettleError(
                f"the Kettle files under {root} are over {MOST_BYTES >> 20} MB, too many to send to workers"
            )
        return cls({path: path.read_bytes() for path in found})

    def unpacked(self, options: Options, folder: Path) -> Options:
        """Options under which the files' own names lead to their copies on this worker."""
        mirror = folder / f"pykettle-{hashlib.sha256(repr(self.files).encode()).hexdigest()[:16]}"
        if not mirror.exists():
            staging = Path(tempfile.mkdtemp(dir=folder))
            for path, content in self.files.items():
                (copy := _within(staging, path)).parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(content)
            with suppress(OSError):  # another thread was first
                os.rename(staging, mirror)
        # A converted file is asked for by its Kettle name, and jdbc.properties by its folder's.
        names = [
            path.parent if path.name == "jdbc.properties" else Path(str(path).removesuffix(".py"))
            for path in self.files
        ]
        paths = options.paths | {str(name): _within(mirror, name).as_posix() for name in names}
        if options.repository:
            return replace(
                options,
                paths=paths,
                repository=replace(options.repository, root=_within(mirror, options.repository.root)),
            )
        return replace(options, paths=paths, hooks=[_OwnNames(mirror)])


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
        yield entry.path(entry.variables.get("KETTLE_JNDI_ROOT") or "simple-jndi") / "jdbc.properties"
