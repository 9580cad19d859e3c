"""A .ktr file: steps, and the hops that rows take between them."""

from functools import cached_property

from pykettle.model.definition import Definition, Node
from pykettle.model.log_tables import DateColumn, LatestDate
from pykettle.model.settings import Settings, setting


class Partitioning(Settings):
    method: str = setting("method", default="none")
    schema: str = setting("schema_name")
    field: str = setting("field_name")

    @property
    def is_on(self) -> bool:
        return self.method.lower() != "none"

    @property
    def mirrors(self) -> bool:
        return self.method.lower() in ("mirror", "mirror to all partitions")

    @property
    def by_remainder(self) -> bool:
        return self.method.lower() == "modpartitioner"


class PartitionSchema(Settings):
    name: str = setting("name")
    ids: list[str] = setting("partition/id")

    ignores = ("dynamic", "partitions_per_slave")  # they count only in a cluster


class StepDefinition(Node):
    copies: str = setting("copies", default="1")
    distributes: bool = setting("distribute", default=True)
    custom_distribution: str = setting("custom_distribution")
    partitioning: Partitioning = setting("partitioning")
    drawn: bool = setting("GUI/draw", default=True)

    @property
    def balances_load(self) -> bool:
        return self.custom_distribution.lower() == "loadbalance"


class Hop(Settings):
    source: str = setting("from")
    target: str = setting("to")
    enabled: bool = setting("enabled", default=True)


class ErrorHandling(Settings):
    source: str = setting("source_step")
    target: str = setting("target_step")
    enabled: bool = setting("is_enabled")
    count_field: str = setting("nr_valuename", variables=True)
    descriptions_field: str = setting("descriptions_valuename", variables=True)
    fields_field: str = setting("fields_valuename", variables=True)
    codes_field: str = setting("codes_valuename", variables=True)
    max_errors: int = setting("max_errors", variables=True)
    max_percent: int = setting("max_pct_errors", variables=True)
    min_rows_for_percent: int = setting("min_pct_rows", variables=True)


class Transformation(Definition):
    kind = "transformation"
    extension = ".ktr"

    steps: list[StepDefinition] = setting("step")
    hops: list[Hop] = setting("order/hop")
    error_handling: list[ErrorHandling] = setting("step_error_handling/error")
    partition_schemas: list[PartitionSchema] = setting("info/partitionschemas/partitionschema")
    unique_connections: bool = setting("info/unique_connections")  # "make the transformation transactional"
    latest_date: LatestDate = setting("info/maxdate")
    dependencies: list[DateColumn] = setting("info/dependencies/dependency")
    captures_performance: bool = setting("info/capture_step_performance")
    performance_delay: int = setting("info/step_performance_capturing_delay", default=1000)  # milliseconds

    @cached_property
    def _by_name(self) -> dict[str, StepDefinition]:
        return {step.name.lower(): step for step in self.steps}

    def find_step(self, name: str) -> StepDefinition | None:
        return self._by_name.get(name.lower())

    @cached_property
    def links(self) -> list[tuple[StepDefinition, StepDefinition]]:
        """The enabled hops between steps that exist, each once, in stored order."""
        ends = ((self.find_step(hop.source), self.find_step(hop.target)) for hop in self.hops if hop.enabled)
        return list(dict.fromkeys((source, target) for source, target in ends if source and target))

    @cached_property
    def active_steps(self) -> list[StepDefinition]:
        """The steps that run: those on an enabled hop, and those on no hop at all."""
        on_a_hop = {name.lower() for hop in self.hops for name in (hop.source, hop.target)}
        alone = (step for name, step in self._by_name.items() if step.drawn and name not in on_a_hop)
        return list(dict.fromkeys([*(step for link in self.links for step in link), *alone]))

    def error_handling_of(self, step: StepDefinition) -> ErrorHandling | None:
        handled = (each for each in self.error_handling if each.enabled and self.find_step(each.target))
        return next((each for each in handled if self.find_step(each.source) is step), None)

    def partitions_of(self, step: StepDefinition) -> list[str]:
        """The ids in the schema that a step names."""
        wanted = step.partitioning.schema.lower()
        return next((schema.ids for schema in self.partition_schemas if schema.name.lower() == wanted), [])

    def downstream_of(self, step: Node) -> set[Node]:
        found: set[Node] = set()
        frontier: set[Node] = {step}
        while frontier:
            frontier = {target for source, target in self.links if source in frontier and target not in found}
            found |= frontier
        return found
