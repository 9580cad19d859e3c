from collections.abc import Iterable

import polars as pl

from pykettle.engine import BlockingStep, setting, step
from pykettle.engine.spool import Spool
from pykettle.errors import KettleError
from pykettle.steps.joins.key_index import KeyIndex
from pykettle.values import Batch, Field, Layout, Type, convert
from pykettle.values.compare import ExactKeys
from pykettle.values.hashes import hash_map_bucket, java_hash

_DEEPEST = 50


@step("ClosureGenerator")
class ClosureGenerator(BlockingStep):
    """From pairs of parent and child, gives each child with itself and with each ancestor, and their distance."""

    parent_field: str = setting("parent_id_field", role="input_field")
    child_field: str = setting("child_id_field", role="input_field")
    distance_field: str = setting("distance_field")
    root_is_zero: bool = setting("is_root_zero")

    def layout(self, incoming: Layout) -> Layout:
        ids = incoming[self.parent_field].converted, incoming[self.child_field].converted
        return Layout().add(*ids, Field(self.distance_field, Type.INTEGER, 10, 0))

    def consume(self, batch: Batch) -> None:
        parent, child = self.outgoing.fields[:2]
        parents = batch.column(self.parent_field, None if parent.type is child.type else child.type)
        super().consume(Batch.of(Layout([child, child]), [parents, batch.column(self.child_field)]))

    def conclude(self, rows: Spool) -> Iterable[Batch]:
        if not rows.rows:
            return
        pairs = Batch.concat(list(rows.drain()))
        self._type = pairs.layout[0].type
        self._parents, children = pairs.frame
        if self.root_is_zero and self._type is Type.INTEGER:
            self._parents = self._parents.replace(0, None)
        parent_keys, child_keys = (ExactKeys(pairs.layout, [at], empty_is_null=False).of(pairs) for at in (0, 1))
        index = KeyIndex(child_keys)
        self._row_above = index.find(parent_keys)
        # Kettle keeps them in HashMaps, so that a child's last parent counts, and lists them in those maps' order.
        distinct = index.find(child_keys).unique(maintain_order=True)
        buckets = hash_map_bucket(java_hash(children.gather(distinct), self._type), len(distinct))
        ordered = pl.DataFrame({"row": distinct, "bucket": buckets}).sort("bucket", maintain_order=True)
        for some in ordered.iter_slices(self.batch_rows(self.outgoing)):
            yield self._ancestors(children.gather(some["row"]), some["row"])

    def _ancestors(self, children: pl.Series, rows: pl.Series) -> Batch:
        level = pl.DataFrame({"child": pl.int_range(len(rows), eager=True), "id": children, "row": rows})
        levels: list[pl.DataFrame] = []
        while level.height:
            if len(levels) == _DEEPEST:
                raise KettleError(f"{children[level['child'][0]]!r} has {_DEEPEST} ancestors or more; is it its own?")
            levels.append(level.with_columns(distance=pl.lit(len(levels), pl.Int64)))
            above = {"id": self._parents.gather(level["row"]), "row": self._row_above.gather(level["row"])}
            level = level.with_columns(**above).drop_nulls("id")
        found = pl.concat(levels)
        sizes = found.select(pl.len().over("child")).to_series()
        buckets = hash_map_bucket(java_hash(found["id"], self._type), sizes)
        found = found.with_columns(bucket=buckets).sort("child", "bucket", "distance")
        ids = convert(found["id"], Field(self.parent_field, self._type), self.outgoing[0].type)
        return Batch.of(self.outgoing, [ids, children.gather(found["child"]), found["distance"]])
