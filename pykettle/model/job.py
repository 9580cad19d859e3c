"""A .kjb file: entries, and the hops that control takes between them."""

import json
from contextlib import suppress
from functools import cached_property

from pykettle.model.definition import Definition, Node
from pykettle.model.settings import Settings, setting
from pykettle.model.xml import Element


class EntryDefinition(Node):
    number: int = setting("nr")  # an entry may be drawn several times, each with hops of its own
    parallel: bool = setting("parallel")
    is_start: bool = setting("start")


class JobHop(Settings):
    source: str = setting("from")
    target: str = setting("to")
    source_number: int = setting("from_nr")
    target_number: int = setting("to_nr")
    enabled: bool = setting("enabled", default=True)
    on_success: bool = setting("evaluation", default=True)
    unconditional: bool = setting("unconditional")


def _read_local_configurations(root: Element) -> list[str]:
    """Spoon embeds the run configurations that a job uses, as JSON among the job's attributes."""
    names = []
    for attribute in root.iterfind("attributes/group/attribute"):
        with suppress(ValueError, LookupError, TypeError):  # other attributes hold other things
            choices = json.loads(attribute.findtext("value") or "")["children"]
            if any(choice["id"] == "local" and choice["value"] == "Y" for choice in choices):
                names.append(attribute.findtext("key") or "")
    return names


class Job(Definition):
    kind = "job"
    extension = ".kjb"

    entries: list[EntryDefinition] = setting("entries/entry")
    hops: list[JobHop] = setting("hops/hop")
    passes_batch_id: bool = setting("pass_batchid")
    local_configurations: list[str] = setting("attributes", read=_read_local_configurations)

    @cached_property
    def start(self) -> EntryDefinition | None:
        return next((entry for entry in self.entries if entry.is_start and entry.type.upper() == "SPECIAL"), None)

    @cached_property
    def _by_name(self) -> dict[tuple[str, int], EntryDefinition]:
        return {(entry.name.lower(), entry.number): entry for entry in reversed(self.entries)}

    def find_entry(self, name: str, number: int = 0) -> EntryDefinition | None:
        return self._by_name.get((name.lower(), number))

    @cached_property
    def exits(self) -> dict[EntryDefinition, list[tuple[JobHop, EntryDefinition]]]:
        """Each entry's enabled hops with their targets, in stored order."""
        exits: dict[EntryDefinition, list[tuple[JobHop, EntryDefinition]]] = {entry: [] for entry in self.entries}
        for hop in self.hops:
            source = self.find_entry(hop.source, hop.source_number)
            target = self.find_entry(hop.target, hop.target_number)
            if hop.enabled and source and target:
                exits[source].append((hop, target))
        return exits

    @cached_property
    def active_entries(self) -> list[EntryDefinition]:
        """The entries that enabled hops lead to from START."""
        reached = [self.start] if self.start else []
        for entry in reached:
            reached.extend(dict.fromkeys(target for _, target in self.exits[entry] if target not in reached))
        return reached
