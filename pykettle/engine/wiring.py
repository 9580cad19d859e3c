"""Makes each step's copies, and joins them with channels as the hops say."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pykettle.engine.channel import Channel
from pykettle.engine.error_hop import ErrorHop
from pykettle.engine.outputs import Output
from pykettle.engine.registry import steps
from pykettle.engine.step import MissingStep, Step
from pykettle.engine.variables import Variables
from pykettle.errors import KettleError
from pykettle.model.settings import setting
from pykettle.model.transformation import StepDefinition

if TYPE_CHECKING:
    from pykettle.engine.transformation import TransformationRun

MOST_COPIES = 1000


def wire(run: "TransformationRun") -> list[Step]:
    definition = run.definition
    copies = {node: _copies(run, node) for node in definition.active_steps}
    for source, target in definition.links:
        ours, theirs = source.partitioning, target.partitioning
        alike = ours.is_on == theirs.is_on and (not ours.is_on or ours.schema.lower() == theirs.schema.lower())
        for sender, receiver in _pairs(copies[source], copies[target], alike):
            channel = Channel(sender, receiver, theirs if theirs.is_on and not alike else None)
            sender.output.channels.append(channel)
            receiver.input.channels.append(channel)
    for node, its_copies in copies.items():
        for step in its_copies:
            _sort_channels(run, node, step)
    return [step for its_copies in copies.values() for step in its_copies]


def _copies(run: "TransformationRun", node: StepDefinition) -> list[Step]:
    if refused := list(_unsupported(node)):
        settings: Step = _RefusedStep(features=refused)
    else:
        settings = steps.settings_of(node)
    partitions = run.definition.partitions_of(node) if node.partitioning.is_on else []
    if node.partitioning.is_on and not partitions and not refused:
        raise KettleError(
            f"step [{node.name}] is partitioned, but the schema {node.partitioning.schema!r} is missing or empty"
        )
    text = str(len(partitions)) if partitions else run.variables.substitute(node.copies)
    if not text.isdecimal() or not 0 < int(text) <= MOST_COPIES:
        raise KettleError(f"step [{node.name}] asks for {text!r} copies; that must be from 1 to {MOST_COPIES}")
    made = []
    for number in range(int(text)):
        variables = Variables(run.variables)
        variables["Internal.Step.Name"] = node.name
        variables["Internal.Step.CopyNr"] = variables["Internal.Step.Unique.Number"] = str(number)
        variables["Internal.Step.Unique.Count"] = text
        if partitions:
            variables["Internal.Step.Partition.ID"] = partitions[number]
            variables["Internal.Step.Partition.Number"] = f"{number:03}"
        made.append(settings.attached(run, node, variables))
    return made


def _unsupported(node: StepDefinition) -> Iterator[str]:
    partitioning = node.partitioning
    if partitioning.is_on and not (partitioning.mirrors or partitioning.by_remainder):
        yield f"the partitioning method {partitioning.method}"
    if node.custom_distribution and not node.balances_load:
        yield f"the row distribution {node.custom_distribution}"


class _RefusedStep(MissingStep):
    """Stands in for a step that cannot be wired, so that it is refused with all else that is."""

    features: list[str] = setting()

    def unsupported(self) -> list[str]:
        return self.features


def _pairs(senders: list[Step], receivers: list[Step], partitioned_alike: bool) -> list[tuple[Step, Step]]:
    """With as many copies on both sides, each keeps to its own lane; otherwise each sends to all."""
    if partitioned_alike and len(senders) == len(receivers):
        return list(zip(senders, receivers, strict=True))
    return [(sender, receiver) for sender in senders for receiver in receivers]


def _sort_channels(run: "TransformationRun", node: StepDefinition, step: Step) -> None:
    """Sets the error hop and the info streams apart from the ordinary hops."""
    channels = step.output.channels
    if handling := run.definition.error_handling_of(node):
        to_errors = [channel for channel in channels if channel.target.name.lower() == handling.target.lower()]
        channels = [channel for channel in channels if channel not in to_errors]
        resolved = handling.resolved(lambda text, _: step.substitute(text))
        step.error_hop = ErrorHop(resolved, Output(to_errors, distributes=True), step.error_code)
    step.output = Output(channels, node.distributes, node.balances_load)
    sources = {channel.source.name.lower() for channel in step.input.channels}
    for name in step.with_role("info_step"):
        if name.lower() in sources:
            step.stream(name)
