"""Finding the job or transformation that an entry or a step names."""

from dataclasses import dataclass

from pykettle.engine.scope import Scope
from pykettle.errors import LoadError
from pykettle.model.definition import Definition


@dataclass(frozen=True)
class ChildReference:
    """A child by file name, or else by its folder and name in a repository; with variables already substituted."""

    kind: type[Definition]
    filename: str = ""
    directory: str = ""
    name: str = ""

    def __str__(self) -> str:
        return self.filename or f"{self.directory.rstrip('/')}/{self.name}"

    def load(self, scope: Scope) -> Definition:
        name = str(self)
        if not self.filename and not name.endswith(self.kind.extension):
            name += self.kind.extension
        path = scope.run.path(name)
        if not path.is_file():
            raise LoadError(f"there is no {self.kind.kind} at {path}; check the name, and the variables in it")
        definition = scope.run.load(path)
        if not isinstance(definition, self.kind):
            raise LoadError(f"{path} is a {definition.kind}, not a {self.kind.kind}")
        return definition
