import pytest

from pykettle.engine import MapStep
from pykettle.engine import step as register
from pykettle.values import Field, Type
from tests.kit import grid, step

SCHEMA = {"partitionschemas": {"partitionschema": {"name": "three", "partition": [{"id": id} for id in "xyz"]}}}


@register("PartitionStamp")
class PartitionStamp(MapStep):
    def layout(self, incoming):
        return incoming.add(Field("partition"))

    def apply(self, batch):
        stamp = self.substitute("${Internal.Step.Partition.ID} ${Internal.Step.Partition.Number}")
        return batch.extended(self.outgoing, [batch.constant(stamp, Type.STRING)])


def partitioned(name, method, field="", schema="three"):
    return step(name, "PartitionStamp", partitioning={"method": method, "schema_name": schema, "field_name": field})


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ("k Integer", {3: "x 000", -4: "y 001", 5: "z 002", None: "y 001"}),
        ("k", {"c": "x 000", "a": "y 001", "b": "z 002", None: "z 002"}),
    ],
)
def test_by_remainder(lab, column, expected):
    assert (
        dict(lab.rows(grid("in", column, *expected), partitioned("it", "ModPartitioner", "k"), info=SCHEMA)) == expected
    )


def test_rows_keep_to_their_partition_within_a_schema(lab):
    steps = partitioned("a", "ModPartitioner", "k"), partitioned("b", "ModPartitioner", "other")
    found = lab.rows(grid("in", "k Integer, other Integer", (1, 0), (2, 0)), *steps, info=SCHEMA)
    assert sorted(found) == [(1, 0, "y 001", "y 001"), (2, 0, "z 002", "z 002")]


def test_mirror(lab):
    found = lab.rows(grid("in", "k", "a"), partitioned("it", "Mirror"), info=SCHEMA)
    assert sorted(found) == [("a", "x 000"), ("a", "y 001"), ("a", "z 002")]


def test_load_balance_sends_each_row_once(lab):
    source = grid("in", "n Integer", *range(10), custom_distribution="LoadBalance")
    assert sorted(lab.rows(source, step("it", "Dummy", copies=3))) == [(n,) for n in range(10)]


def test_what_is_refused_or_wrong(plain_lab):
    errors = plain_lab.failure(grid("in", "k", "a", custom_distribution="Overflow"), partitioned("it", "Hash"))
    assert "[in]: pykettle does not support the row distribution Overflow" in errors
    assert "[it]: pykettle does not support the partitioning method Hash" in errors
    assert "schema 'three' is missing" in plain_lab.failure(grid("in", "k", "a"), partitioned("it", "Mirror"))
