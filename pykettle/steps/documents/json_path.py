"""JSONPath as Jayway's library evaluates it for Kettle: one step at a time, over all the documents at once."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress, repeat
from operator import is_not
from typing import Any

import polars as pl

from pykettle.steps.documents.document_input import owners_of

MISSING: Any = object()


@dataclass
class Nodes:
    values: list[Any]
    owners: pl.Series  # the position of each one's document
    roots: list[Any]

    @classmethod
    def of(cls, documents: list[Any]) -> "Nodes":
        return cls(documents, pl.int_range(len(documents), dtype=pl.UInt32, eager=True), documents)

    @cached_property
    def types(self) -> set[type]:
        return set(map(type, self.values))

    @cached_property
    def objects(self) -> "Nodes":
        return self if self.types <= {dict} else self.where(map(isinstance, self.values, repeat(dict)))

    def where(self, keep: Iterable[bool]) -> "Nodes":
        keep = list(keep)
        if all(keep):
            return self
        return Nodes(list(compress(self.values, keep)), self.owners.filter(pl.Series(keep)), self.roots)

    def spread(self, groups: Iterable[Any]) -> "Nodes":
        """With each node replaced by a collection of others."""
        groups = list(groups)
        owners = self.owners.gather(owners_of(list(map(len, groups))))
        return Nodes(list(chain.from_iterable(groups)), owners, self.roots)


@dataclass(frozen=True)
class Members:
    """.name or ['one', 'other']"""

    names: tuple[str, ...]

    def select(self, nodes: Nodes, is_last: bool, nulls: bool) -> Nodes:
        nodes = nodes.objects
        if len(self.names) > 1:
            fills = is_last and nulls
            picked = [{name: each.get(name) for name in self.names if fills or name in each} for each in nodes.values]
            return Nodes(picked, nodes.owners, nodes.roots) if is_last else nodes.spread(map(dict.values, picked))
        absent = None if nulls or not is_last else MISSING  # nothing lies under a null
        values = list(map(dict.get, nodes.values, repeat(self.names[0]), repeat(absent)))
        found = Nodes(values, nodes.owners, nodes.roots)
        return found.where(map(is_not, values, repeat(MISSING))) if absent and object in found.types else found


@dataclass(frozen=True)
class Items:
    """[1], [0,-1] or [2:5]"""

    positions: tuple[int, ...] = ()
    start: int | None = None
    end: int | None = None

    def select(self, nodes: Nodes, is_last: bool, nulls: bool) -> Nodes:
        return nodes.spread(self._of(each) if type(each) is list else () for each in nodes.values)

    def _of(self, items: list[Any]) -> list[Any]:
        if self.positions:
            return [items[at] for at in self.positions if -len(items) <= at < len(items)]
        return items[self.start : self.end]


@dataclass(frozen=True)
class Wildcard:
    def select(self, nodes: Nodes, is_last: bool, nulls: bool) -> Nodes:
        if nodes.types == {list}:
            return nodes.spread(nodes.values)
        return nodes.spread(
            each.values() if type(each) is dict else each if type(each) is list else () for each in nodes.values
        )


@dataclass(frozen=True)
class Filter:
    """[?(...)], which tests an array's items, or an object itself."""

    accepts: Callable[[Any, Any], bool]  # a node, and its document

    def select(self, nodes: Nodes, is_last: bool, nulls: bool) -> Nodes:
        nodes = nodes.spread(each if type(each) is list else [each] * (type(each) is dict) for each in nodes.values)
        return nodes.where(map(self.accepts, nodes.values, map(nodes.roots.__getitem__, nodes.owners.to_list())))


@dataclass(frozen=True)
class Descent:
    """.. gives each object, or each array, or both, at any depth and in the order of the document."""

    of: tuple[type, ...]

    def select(self, nodes: Nodes, is_last: bool, nulls: bool) -> Nodes:
        return nodes.spread(map(self.within, nodes.values))

    def within(self, root: Any) -> list[Any]:
        found: list[Any] = []
        wants_objects, wants_arrays = dict in self.of, list in self.of
        stack: list[Iterator[Any]] = [iter([root])]
        while stack:
            for each in stack[-1]:
                if type(each) is dict:
                    if wants_objects:
                        found.append(each)
                    if not _CONTAINERS.isdisjoint(map(type, each.values())):
                        stack.append(iter(each.values()))
                        break
                elif type(each) is list:
                    if wants_arrays:
                        found.append(each)
                    stack.append(iter(each))
                    break
            else:
                stack.pop()
        return found


@dataclass(frozen=True)
class Nothing:
    """A path that ends in a function, which Jayway does not allow with Kettle's options."""

    def select(self, nodes: Nodes, is_last: bool, nulls: bool) -> Nodes:
        return nodes.where([False] * len(nodes.values))


_CONTAINERS = frozenset([dict, list])
Selector = Members | Items | Wildcard | Filter | Descent | Nothing
JsonPath = tuple[Selector, ...]


def descends(path: JsonPath) -> bool:
    """Whether it ends as $..name does."""
    return len(path) > 1 and isinstance(path[-2], Descent)


def select_all(paths: Iterable[JsonPath], start: Nodes, nulls: bool, nulls_in_descent: bool = True) -> Iterator[Nodes]:
    """What each path finds. With `nulls`, an object that lacks the path's last member gives a null."""
    shared: dict[JsonPath, Nodes] = {(): start}
    for path in paths:
        for end in range(1, len(path)):
            if path[:end] not in shared:
                shared[path[:end]] = path[end - 1].select(shared[path[: end - 1]], False, nulls)
        fills = nulls and (nulls_in_descent or not descends(path))
        yield path[-1].select(shared[path[:-1]], True, fills) if path else shared[()]
