from collections.abc import Mapping
from functools import cached_property, partial
from typing import TypeVar

from pykettle.engine import LayoutUnknown, Settings, Step, setting, step
from pykettle.engine.children import Caller
from pykettle.engine.scope import Call
from pykettle.errors import KettleError, LoadError
from pykettle.model.transformation import Transformation
from pykettle.model.xml import Element
from pykettle.steps.subflows.embedded import Embedded
from pykettle.steps.subflows.mapping_ends import MappingInput, MappingOutput, renamed
from pykettle.values import Batch, Layout

End = TypeVar("End", MappingInput, MappingOutput)


class Rename(Settings):
    old: str = setting("parent")
    new: str = setting("child")


class Link(Settings):
    """A way in, from a step of the caller to a Mapping input; or a way out, from a Mapping output to such a step."""

    source: str = setting("input_step")
    target: str = setting("output_step")
    renames: list[Rename] = setting("connector")
    renames_back: bool = setting("rename_on_output")

    ignores = ("main_path", "description")

    @property
    def names(self) -> list[tuple[str, str]]:
        return [(rename.old, rename.new) for rename in self.renames]


class VariableLine(Settings):
    name: str = setting("variable", role="sets_variable")
    value: str = setting("input", variables=True)


def _read_links(side: str, old: str, new: str, element: Element) -> list[Link]:
    if element.find("mappings") is not None:
        return [Link.from_xml(each) for each in element.iterfind(f"mappings/{side}/mapping")]
    connectors = element.iterfind(f"{side}/connector")  # before Kettle 3
    return [Link(renames=[Rename(old=each.findtext(old) or "", new=each.findtext(new) or "") for each in connectors])]


@step("Mapping")
class SubTransformation(Step, Caller):
    """Sends its rows through another transformation, from its Mapping input steps to its Mapping output steps."""

    child_kind = Transformation

    ways_in: list[Link] = setting(
        "mappings/input/mapping", "input", read=partial(_read_links, "input", "field", "mapping")
    )
    ways_out: list[Link] = setting(
        "mappings/output/mapping", "output", read=partial(_read_links, "output", "mapping", "field")
    )
    lines: list[VariableLine] = setting("mappings/parameters/variablemapping")
    inherits: bool = setting("mappings/parameters/inherit_all_vars", default=True)

    ignores = ("allow_multiple_input", "allow_multiple_output")
    renames_must_exist = True

    def known_parameters(self) -> Mapping[str, str]:
        return {line.name: line.value for line in self.lines if line.value}

    def links(self) -> tuple[list[Link], list[Link]]:
        return self.ways_in, self.ways_out

    @cached_property
    def child(self) -> Embedded:
        """The other transformation, connected but not opened."""
        definition = self.load_child()
        variables, parameters = self.hand_down([(each.name, each.value) for each in self.written.lines], self.inherits)
        child = Embedded(self, definition, Call(self, variables, parameters, self.scope.arguments))
        free = self.channels_in()
        for link in sorted(self.links()[0], key=lambda link: not link.source):
            channels = [each for each in free if link.source.lower() in ("", each.source.name.lower())]
            if link.source and not channels:
                raise KettleError(f"it reads from step [{link.source}], but no enabled hop comes from there")
            free = [each for each in free if each not in channels]
            entrance = _end_of(child, MappingInput, link.target)[0]
            entrance.rename = partial(renamed, names=link.names, required=self.renames_must_exist)
            child.feed(entrance, channels)
        self._unread = free
        return child

    @cached_property
    def _exits(self) -> list[tuple[MappingOutput, Link]]:
        return [(end, link) for link in self.links()[1] for end in _end_of(self.child, MappingOutput, link.source)]

    def _renamed(self, layout: Layout, link: Link) -> Layout:
        back = [(new, old) for way_in in self.links()[0] if way_in.renames_back for old, new in way_in.names]
        return renamed(layout, back + link.names)

    def layout(self, incoming: Layout) -> Layout:
        return self.declared_layout()

    def declared_layout(self, to: Step | None = None) -> Layout:
        try:
            exits = [each for each in self._exits if not to or each[1].target.lower() in ("", to.name.lower())]
        except LoadError as error:
            raise LayoutUnknown(str(error)) from None
        return self._renamed(exits[-1][0].declared_layout(), exits[-1][1]) if exits else Layout()

    def open(self) -> None:
        for end in dict(self._exits):
            self.child.tap(end)
        for name in (link.target for _, link in self._exits if link.target):
            self.target(name)
        self.child.open()
        for channel in self._unread:
            channel.abandon()

    def process(self) -> None:
        try:
            for source, batch in self.child.rows():
                for link in (link for end, link in self._exits if end is source):
                    self.emit(Batch(self._renamed(batch.layout, link), batch.frame), link.target or None)
        finally:
            self.counters.read = sum(s.counters.read for s in self.child.steps if isinstance(s, MappingInput))


@step("SimpleMapping")
class SimpleMapping(SubTransformation):
    """A Mapping with one way in and one way out."""

    renames_must_exist = False

    def links(self) -> tuple[list[Link], list[Link]]:
        way_in, way_out = (
            (links[0] if links else Link()).with_(source="", target="") for links in (self.ways_in, self.ways_out)
        )
        return [way_in], [way_out]


def _end_of(child: Embedded, kind: type[End], name: str) -> list[End]:
    """The copies of the input or output step of that name, or else of the only one."""
    ends = [each for each in child.steps if isinstance(each, kind)]
    found = [each for each in ends if each.name.lower() == name.lower()] or ends
    if (count := len({each.name for each in found})) != 1:
        raise KettleError(f"{child.definition.path.name} has {count} {kind.__name__} steps, and none is named {name!r}")
    return found
