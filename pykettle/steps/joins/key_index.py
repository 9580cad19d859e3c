import itertools
from functools import reduce
from operator import and_

import polars as pl


class KeyIndex:
    """Finds rows by their keys. A Polars join would go through all of them again for each batch."""

    def __init__(self, keys: pl.DataFrame) -> None:
        """Of rows with equal keys, the last counts."""
        self.keys = keys
        distinct = keys.with_row_index("row").unique(keys.columns, keep="last")
        for self._seed in itertools.count():  # until no two keys share a hash, which is all but always at once
            table = pl.DataFrame({"hash": distinct.drop("row").hash_rows(self._seed), "row": distinct["row"]})
            self._hashes, self._rows = table.sort("hash").rechunk()
            if self._hashes.n_unique() == len(self._hashes):
                break

    def find(self, keys: pl.DataFrame) -> pl.Series:
        """The row that has each of these keys, or null."""
        places = self._hashes.search_sorted(keys.hash_rows(self._seed))
        rows = self._rows.gather(places.clip(upper_bound=len(self._rows) - 1))
        same = reduce(
            and_, (ours.gather(rows).eq_missing(theirs) for ours, theirs in zip(self.keys, keys, strict=True))
        )
        return rows if same.all() else rows.set(~same, None)
