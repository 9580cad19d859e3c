"""Makes each step's copies, and joins them with channels as the hops say."""

from typing import TYPE_CHECKING

from pykettle.engine.channel import Channel
from pykettle.engine.error_hop import ErrorHop
from pykettle.engine.outputs import Output
from pykettle.engine.registry import steps
from pykettle.engine.step import Step
from pykettle.engine.variables import Variables
from pykettle.errors import KettleError
from pykettle.model.transformation import StepDefinition

if TYPE_CHECKING:
    from pykettle.engine.transformation import TransformationRun

MOST_COPIES = 1000


def wire(run: "TransformationRun") -> list[Step]:
    definition = run.definition
    copies = {node: _copies(run, node) for node in definition.active_steps}
    for source, target in definition.links:
        for sender, receiver in _pairs(copies[source], copies[target]):
            channel = Channel(sender, receiver)
            sender.output.channels.append(channel)
            receiver.input.channels.append(channel)
    for node, its_copies in copies.items():
        for step in its_copies:
            _sort_channels(run, node, step)
    return [step for its_copies in copies.values() for step in its_copies]


def _copies(run: "TransformationRun", node: StepDefinition) -> list[Step]:
    text = run.variables.substitute(node.copies)
    if not text.isdecimal() or not 0 < int(text) <= MOST_COPIES:
        raise KettleError(f"step [{node.name}] asks for {text!r} copies; that must be from 1 to {MOST_COPIES}")
    settings, made = steps.settings_of(node), []
    for number in range(int(text)):
        variables = Variables(run.variables)
        variables["Internal.Step.Name"] = node.name
        variables["Internal.Step.CopyNr"] = variables["Internal.Step.Unique.Number"] = str(number)
        variables["Internal.Step.Unique.Count"] = text
        made.append(settings.attached(run, node, variables))
    return made


def _pairs(senders: list[Step], receivers: list[Step]) -> list[tuple[Step, Step]]:
    """With as many copies on both sides, each keeps to its own lane; otherwise each sends to all."""
    if len(senders) == len(receivers):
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
    step.output = Output(channels, node.distributes)
    sources = {channel.source.name.lower() for channel in step.input.channels}
    for name in step.with_role("info_step"):
        if name.lower() in sources:
            step.stream(name)
