"""Finding the job or transformation that an entry or a step names, and what it inherits."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from pykettle.engine.component import Component
from pykettle.engine.scope import Scope
from pykettle.engine.variables import Variables, unresolved
from pykettle.errors import LoadError
from pykettle.model.definition import Definition
from pykettle.model.settings import setting

_FOLDER_VARIABLES = (
    "Internal.Entry.Current.Directory",
    "Internal.Job.Filename.Directory",
    "Internal.Transformation.Filename.Directory",
)


@dataclass(frozen=True)
class ChildReference:
    """A child by file name, or else by its folder and name in a repository; with variables already substituted."""

    kind: type[Definition]
    filename: str = ""
    directory: str = ""
    name: str = ""
    parameters: Mapping[str, str] = field(default_factory=dict, compare=False)  # as far as they are known beforehand

    def __str__(self) -> str:
        return self.filename or f"{self.directory.rstrip('/')}/{self.name.lstrip('/')}"

    def find(self, scope: Scope) -> Path:
        if not (self.filename or self.name):
            raise LoadError(f"it names no {self.kind.kind}")
        path = next(filter(None, map(scope.run.file_of, self._places(scope))), None)
        if not path:
            raise LoadError(f"there is no {self.kind.kind} at {self}; {self._advice(scope)}")
        return path

    def load(self, scope: Scope) -> Definition:
        definition = scope.run.load(path := self.find(scope))
        if not isinstance(definition, self.kind):
            raise LoadError(f"{path} is a {definition.kind}, not a {self.kind.kind}")
        return definition

    def _places(self, scope: Scope) -> Iterator[Path]:
        repository, name = scope.run.options.repository, str(self)
        complete = name.removesuffix(self.kind.extension) + self.kind.extension
        if repository:
            yield repository.find(complete)
        yield scope.run.path(self.filename or complete)

    def _advice(self, scope: Scope) -> str:
        if names := unresolved(str(self)):
            return f"the variable {names[0]} is not set"
        if repository := scope.run.options.repository:
            return f"the repository is {repository.root}"
        if self.filename or ":" in self.directory:
            return "check the name"
        return 'that is a repository path, so pass -rep, or set repository = "its root folder" in pykettle.toml'


class Caller(Component):
    """A step or an entry that runs another file."""

    child_kind: ClassVar[type[Definition]]

    method: str = setting("specification_method", inject="TRANS_SEPECIFICATION_METHOD")
    filename: str = setting("filename", variables=True, inject="FILE_NAME")
    directory: str = setting("directory_path", "directory", variables=True, inject="DIRECTORY_PATH")
    child_name: str = setting("trans_name", "job_name", "transname", "jobname", variables=True, inject="TRANS_NAME")
    object_id: str = setting("trans_object_id", "job_object_id", inject="TRANS_OBJECT_ID")

    def goes_by_name(self) -> bool:
        """Files often hold both a file name and a repository name, one of them stale."""
        return self.method.lower() in ("rep_name", "rep_ref", "repository_by_name") or not self.filename

    def known_parameters(self) -> Mapping[str, str]:
        """The values that it will pass, as far as they are known before the run."""
        return {}

    def reference(self) -> ChildReference:
        written, variables = self.written, self.variables
        if self.kind == "step":  # here all three mean the folder of the step's own file
            variables = Variables(variables | dict.fromkeys(_FOLDER_VARIABLES, self.scope.folder))
        filename = "" if self.goes_by_name() else written.filename
        name = written.child_name or self.object_id  # in a file repository, an object's id is its path
        directory = written.directory if written.child_name else ""
        filename, directory, name = map(variables.substitute, (filename, directory, name))
        return ChildReference(self.child_kind, filename, directory, name, self.known_parameters())

    def children(self) -> Iterable[ChildReference]:
        return [self.reference()]

    def load_child(self) -> Definition:
        return self.reference().load(self.scope)

    def hand_down(self, lines: Iterable[tuple[str, str]], inherits: bool) -> tuple[Variables, Mapping[str, str]]:
        """A child's variables and the values for its parameters, from a grid of names and unsubstituted values.

        A value becomes a variable of the caller too, so later lines and later runs see it. A blank one passes on
        what the caller has under that name.
        """
        listed = {}
        for name, text in lines:
            if name:
                if (value := self.substitute(text)).strip():
                    self.variables[name] = value
                listed[name] = self.variables.get(name, "")
        if inherits:
            return Variables(self.run.properties | self.variables | listed), self.variables | listed
        variables = Variables(self.run.properties)
        if self.kind == "step" and self.child_kind.kind == "transformation":
            variables["Internal.Job.Filename.Directory"] = self.scope.folder
        else:  # the caller's values hide those of kettle.properties even so
            variables.update({name: self.variables[name] for name in variables.keys() & self.variables.keys()})
        return Variables(variables | listed), listed
