"""Finds the tags in a step's or an entry's XML that no declared setting reads."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from pykettle.engine.component import Component
from pykettle.model.definition import Node
from pykettle.model.settings import Setting, Settings
from pykettle.model.xml import Element

# What Spoon writes for every step or entry, and for a setting that nobody touched.
_EVERYWHERE = (
    "attributes",
    "attributes_kjc",
    "cluster_schema",
    "remotesteps",
    "gui",
    "draw",
    "launch_in_parallel",
    "target_step_partitioning",
)
_UNTOUCHED = ("", "n", "f", "no", "false", "0", "-1", "none", "encrypted")


def unrecognised_settings(node: Node, settings: type[Component]) -> list[str]:
    if not settings.type_ids or isinstance(node.settings, Settings):
        return []
    return list(dict.fromkeys(_unread(node.settings, "", (type(node), settings), "")))


def _unread(element: Element, path: str, readers: tuple[Any, ...], shown: str) -> Iterator[str]:
    for child in element.iterchildren("*"):
        tag = f"{path}{child.tag}"
        read, groups, deeper = _readers_of(tag, *readers)
        if groups:
            yield from _unread(child, "", groups, f"{shown}{tag}/")
        elif read or (not shown and tag in _EVERYWHERE):
            continue
        elif len(child):
            found = list(_unread(child, f"{tag}/", readers, shown))
            yield from found if deeper or not found else [shown + tag]
        elif (child.text or "").strip().lower() not in _UNTOUCHED:
            yield shown + tag


@cache
def _readers_of(tag: str, *readers: Any) -> tuple[bool, tuple[type[Settings], ...], bool]:
    """Whether the tag is read or ignored as a whole, the groups that read it, and whether a path leads through it."""
    for cls in (everyone := list(readers)):  # a group at "." reads its owner's own tags
        everyone += [each.kind for each in cls.declared.values() if each.is_group and "." in each.paths]
    readers = tuple(everyone)
    paths: list[tuple[str, Setting | None]] = [
        (path.lower(), each) for cls in readers for each in cls.declared.values() for path in each.paths
    ]
    paths += [(path.lower(), None) for cls in readers for base in cls.__mro__ for path in vars(base).get("ignores", ())]
    matching = [each for path, each in paths if fnmatchcase(tag, path)]
    groups = tuple(each.kind for each in matching if each and each.is_group and not each.reads_itself)
    return bool(matching), groups * (len(groups) == len(matching)), any(path.startswith(f"{tag}/") for path, _ in paths)
