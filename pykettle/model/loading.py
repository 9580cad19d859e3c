"""From a path to a definition."""

from pathlib import Path

from pykettle.errors import LoadError
from pykettle.model.job import Job
from pykettle.model.transformation import Transformation
from pykettle.model.xml import Element, read_xml


def load_definition(path: Path) -> Job | Transformation:
    return read_definition(read_xml(path), path)


def read_definition(root: Element, path: Path) -> Job | Transformation:
    if root.tag not in ("job", "transformation"):
        raise LoadError(f"{path} is not a Kettle job or transformation: it starts with <{root.tag}>")
    definition = Job.from_xml(root) if root.tag == "job" else Transformation.from_xml(root)
    return definition.with_(path=path, name=definition.name or path.stem)
