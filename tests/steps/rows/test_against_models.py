"""Each step against a plain model that takes a row at a time, on random rows, batch sizes and memory budgets."""

import itertools
import math
import random
from decimal import Decimal
from functools import cmp_to_key, reduce
from operator import add

import pytest

from tests.kit import Lab, fields, grid, step

COLUMNS = "k, n Integer, x Number 0.0###, b BigNumber 0.0###, id Integer"
K, N, X, B, ID = range(5)


class Trial:
    def __init__(self, folder, seed):
        self.random = random.Random(seed)
        self.lab = Lab(folder, self.random.choice([1, 2, 3, 7, 1000]))
        self.options = {"memory_mb": self.random.choice([0, 0.001, 256])}

    def some_rows(self, most=30, is_sorted=None, keys="aAbc"):
        pick = self.random.choice
        rows = [
            (
                pick([None, *keys]),
                pick([None, -7, 1, 2, 30]),
                pick([None, 0.1, 0.7, -2.5, 1e9 + 0.3]),
                pick([None, "1.5", "-0.25", "100", "3.125"]),
                number,
            )
            for number in range(self.random.randrange(most))
        ]
        is_sorted = self.random.random() < 0.6 if is_sorted is None else is_sorted
        return sorted(rows, key=lambda row: nulls_first(row[K])) if is_sorted else rows

    def through(self, rows, type, **settings):
        return self.lab.rows(grid("in", COLUMNS, *rows), step("it", type, **settings), options=self.options)

    def joining(self, streams, type, **settings):
        grids = [grid(f"in{at}", COLUMNS, *rows) for at, rows in enumerate(streams)]
        hops = [(each["name"], "it") for each in grids]
        return self.lab.rows(*grids, step("it", type, **settings), hops=hops, options=self.options)


@pytest.fixture(params=range(12))
def trial(tmp_path, request):
    return Trial(tmp_path, f"{request.node.originalname} {request.param}")


def nulls_first(value):
    return (value is not None, value or 0) if not isinstance(value, str) else (True, value)


def runs(rows, key=lambda row: row[K]):
    return [list(run) for _, run in itertools.groupby(rows, key)]


def present(rows, at):
    return [row[at] for row in rows if row[at] is not None]


def named(*names):
    return fields(*({"name": name} for name in names))


def test_sort(trial):
    rows = trial.some_rows(150)
    up, sensitive, unique, presorted = (trial.random.random() < 0.5 for _ in range(4))

    def key(row):
        return nulls_first(row[K] if sensitive or not row[K] else row[K].lower()), nulls_first(
            row[B] and Decimal(row[B])
        )

    def compare(left, right):
        (k1, b1), (k2, b2) = key(left), key(right)
        return ((k1 > k2) - (k1 < k2)) * (1 if up else -1) or (b1 < b2) - (b1 > b2)

    expected = []
    for part in runs(rows) if presorted else [rows]:
        ordered = sorted(part, key=cmp_to_key(compare))
        expected += [run[0] for run in runs(ordered, key)] if unique else ordered
    first = {"name": "k", "ascending": up, "case_sensitive": sensitive, "presorted": presorted}
    assert trial.through(rows, "SortRows", unique_rows=unique, fields=fields(first, {"name": "b"})) == expected


def total(values):
    return reduce(add, values) if values else None


def big_total(rows):
    return str(total([Decimal(text) for text in present(rows, B)])) if present(rows, B) else None


def deviation(values):
    mean = squares = 0
    for count, value in enumerate(values, 1):
        delta = value - mean
        mean += delta / count
        squares += delta * (value - mean)
    return math.sqrt(squares / len(values)) if values else None


def percentile(values, percent):
    values, rank = sorted(values), percent * (len(values) + 1) / 100
    if not 1 <= rank < len(values):
        return values[0 if rank < 1 else -1] if values else "NaN"
    return values[int(rank) - 1] + rank % 1 * (values[int(rank)] - values[int(rank) - 1])


AGGREGATES = {
    ("SUM", "x"): lambda rows: total(present(rows, X)),
    ("SUM", "b"): big_total,
    ("AVERAGE", "x"): lambda rows: total(present(rows, X)) / len(present(rows, X)) if present(rows, X) else None,
    ("AVERAGE", "n"): lambda rows: int(sum(present(rows, N)) / len(present(rows, N))) if present(rows, N) else None,
    ("MIN", "b"): lambda rows: min(present(rows, B), key=Decimal, default=None),
    ("MAX", "x"): lambda rows: max(present(rows, X), default=None),
    ("COUNT_ALL", "n"): lambda rows: len(present(rows, N)),
    ("COUNT_ANY", ""): len,
    ("FIRST", "n"): lambda rows: (present(rows, N) or [None])[0],
    ("LAST", "n"): lambda rows: (present(rows, N) or [None])[-1],
    ("FIRST_INCL_NULL", "n"): lambda rows: rows[0][N],
    ("LAST_INCL_NULL", "n"): lambda rows: rows[-1][N],
    ("CONCAT_COMMA", "k"): lambda rows: ", ".join(present(rows, K)),
    ("STD_DEV", "x"): lambda rows: deviation(present(rows, X)),
    ("PERCENTILE", "x"): lambda rows: percentile(present(rows, X), 35),
}


def aggregates(functions):
    lines = enumerate(functions)
    return fields(*({"aggregate": f"a{at}", "type": f, "subject": name, "valuefield": 35} for at, (f, name) in lines))


def aggregated(rows):
    return tuple(model(rows) for model in AGGREGATES.values())


def comparable(rows):
    return [tuple("NaN" if value != value else value for value in row) for row in rows]


def test_group_by(trial):
    rows = trial.some_rows()
    settings = {"group": named("k"), "fields": aggregates([*AGGREGATES, ("COUNT_DISTINCT", "n")])}
    expected = [(run[0][K], *aggregated(run), len(set(present(run, N))) or None) for run in runs(rows)]
    assert comparable(trial.through(rows, "GroupBy", give_back_row=False, **settings)) == expected


def test_group_by_with_all_rows(trial):
    rows, expected = trial.some_rows(), []
    for run in runs(rows):
        for line, row in enumerate(run, 1):
            numbers = present(run[:line], N)
            running = (
                total(present(run[:line], X)),
                big_total(run[:line]),
                sum(numbers) / len(numbers) if numbers else None,
            )
            expected.append((*row, len(run), total(present(run, X)), *running, line))
    functions = [("COUNT_ANY", ""), ("SUM", "x"), ("CUM_SUM", "x"), ("CUM_SUM", "b"), ("CUM_AVG", "n")]
    settings = {"all_rows": True, "add_linenr": True, "linenr_fieldname": "line", "group": named("k")}
    assert trial.through(rows, "GroupBy", fields=aggregates(functions), **settings) == expected


def test_memory_group_by(trial):
    rows, groups = trial.some_rows(is_sorted=False), {}
    for row in rows:
        groups.setdefault(row[K], []).append(row)
    expected = [(key, *aggregated(groups[key])) for key in sorted(groups, key=lambda key: ord(key or "\0"))]
    found = trial.through(rows, "MemoryGroupBy", group=named("k"), fields=aggregates(AGGREGATES), give_back_row=False)
    assert comparable(found) == expected


def test_denormaliser(trial):
    rows, expected = trial.some_rows(), []
    for run in runs(rows):
        ones, twos = ([row for row in run if row[N] == key] for key in (1, 2))
        last = ones[-1][X] if ones else None
        expected.append((run[0][K], *run[-1][B:], last, total(present(twos, X)), len(ones)))
    targets = [(1, "Number", "-"), (2, "Number", "SUM"), (1, "Integer", "COUNT_ALL")]
    lines = (
        {"field_name": "x", "key_value": key, "target_name": "t", "target_type": type, "target_aggregation_type": how}
        for key, type, how in targets
    )
    assert trial.through(rows, "Denormaliser", key_field="n", group=named("k"), fields=fields(*lines)) == expected


def test_analytic_query(trial):
    rows, lead, lag = trial.some_rows(), trial.random.randrange(4), trial.random.randrange(4)
    expected = [
        (*row, run[at + lead][ID] if at + lead < len(run) else None, run[at - lag][ID] if at >= lag else None)
        for run in runs(rows)
        for at, row in enumerate(run)
    ]
    lines = ({"aggregate": f, "subject": "id", "type": f, "valuefield": n} for f, n in (("LEAD", lead), ("LAG", lag)))
    assert trial.through(rows, "AnalyticQuery", group=named("k"), fields=fields(*lines)) == expected


def test_unique_and_change_sequence(trial):
    rows = trial.some_rows()
    expected = [(*run[0], len(run)) for run in runs(rows, lambda row: row[K] and row[K].lower())]
    assert trial.through(rows, "Unique", fields=named("k"), count_rows=True, count_field="c") == expected
    expected = [(*row, 5 + 2 * at) for run in runs(rows) for at, row in enumerate(run)]
    settings = {"fields": named("k"), "resultfieldName": "s", "start": 5, "increment": 2}
    assert trial.through(rows, "FieldsChangeSequence", **settings) == expected


def test_unique_by_hash_set(trial):
    rows, firsts = trial.some_rows(60, is_sorted=False), {}
    for row in rows:
        firsts.setdefault((row[K], row[X]), row)
    assert trial.through(rows, "UniqueRowsByHashSet", fields=named("k", "x")) == list(firsts.values())


def test_flattener(trial):
    rows = trial.some_rows()
    parts = [rows[at : at + 3] for at in range(0, len(rows), 3)]
    expected = [(*part[-1][:ID], *[row[ID] for row in part], *[None] * (3 - len(part))) for part in parts]
    assert trial.through(rows, "Flattener", field_name="id", fields=named("p", "q", "r")) == expected


def in_step(streams):
    """Of lists of units, those that move together."""
    streams = [list(units) for units in streams]
    while any(streams):
        least = min(nulls_first(units[0][0][K]) for units in streams if units)
        yield [units.pop(0) if units and nulls_first(units[0][0][K]) == least else None for units in streams]


NULLS = [(None,) * 5]


@pytest.mark.parametrize("join_type", ["INNER", "LEFT OUTER", "RIGHT OUTER", "FULL OUTER"])
def test_merge_join(trial, join_type):
    streams, expected = [trial.some_rows(20, keys="abcde"), trial.some_rows(20, keys="bcef")], []
    for left, right in in_step(map(runs, streams)):
        if (left or join_type[0] in "RF") and (right or join_type[0] in "LF"):
            expected += [ours + theirs for ours in left or NULLS for theirs in right or NULLS]
    settings = {"step1": "in0", "step2": "in1", "keys_1": {"key": "k"}, "keys_2": {"key": "k"}}
    assert trial.joining(streams, "MergeJoin", join_type=join_type, **settings) == expected


@pytest.mark.parametrize("join_type", ["INNER", "FULL OUTER"])
def test_multiway_merge_join(trial, join_type):
    streams, expected = [trial.some_rows(14) for _ in range(3)], []
    for units in in_step(map(runs, streams)):
        if all(units) or join_type != "INNER":
            expected += [a + b + c for c, b, a in itertools.product(*(unit or NULLS for unit in reversed(units)))]
    settings = {"step0": "in0", "step1": "in1", "step2": "in2", "number_input": 3, "keys": {"key": ["k"] * 3}}
    assert trial.joining(streams, "MultiwayMergeJoin", join_type=join_type, **settings) == expected


def test_merge_rows(trial):
    streams, expected = [trial.some_rows(), trial.some_rows()], []
    for old, new in in_step([[row] for row in rows] for rows in streams):
        flag = "new" if not old else "deleted" if not new else "identical" if old[0][N] == new[0][N] else "changed"
        expected.append((*(new or old)[0], flag))
    settings = {"reference": "in0", "compare": "in1", "keys": {"key": "k"}, "values": {"value": "n"}}
    assert trial.joining(streams, "MergeRows", flag_field="flag", **settings) == expected


@pytest.mark.parametrize("keys", [["abc"] * 3, ["adg", "beh", "cfi"]])
def test_sorted_merge(trial, keys):
    streams, expected = [[row for row in trial.some_rows(keys=its) if row[K]] for its in keys], []
    queue = sorted((list(rows) for rows in reversed(streams) if rows), key=lambda rows: nulls_first(rows[0][K]))
    while queue:
        expected.append(queue[0].pop(0))
        queue = sorted(filter(None, queue), key=lambda rows: nulls_first(rows[0][K]))
    assert trial.joining(streams, "SortedMerge", fields=fields({"name": "k", "ascending": True})) == expected


def test_stream_lookup(trial):
    rows, table = trial.some_rows(is_sorted=False), trial.some_rows(is_sorted=False)
    found = {(row[K], row[N]): row[X] for row in table}
    keys = [{"name": "k", "field": "k"}, {"name": "n", "field": "n"}]
    lookup = {"key": keys, "value": {"name": "x", "rename": "y", "default": "-1", "type": "Number"}}
    expected = [(*row, found.get((row[K], row[N]), -1)) for row in rows]
    assert trial.joining([rows, table], "StreamLookup", from_="in1", lookup=lookup) == expected


def test_join_rows(trial):
    a, b, c = streams = [trial.some_rows(8) for _ in range(3)]
    condition = {"condition": {"leftvalue": "k", "function": "<>", "rightvalue": "k_1"}}
    expected = [x + y + z for x, y, z in itertools.product(c, b, a) if x[K] != y[K]]
    assert trial.joining(streams, "JoinRows", main="in2", compare=condition) == expected


def java_doubles(seed):
    state = seed ^ 0x5DEECE66D
    while True:
        high = state = (state * 0x5DEECE66D + 11) % 2**48
        state = (state * 0x5DEECE66D + 11) % 2**48
        yield ((high >> 22 << 27) + (state >> 21)) / 2**53


def test_reservoir_sampling(trial):
    rows, size, seed = trial.some_rows(80), trial.random.randint(1, 8), trial.random.randrange(99)
    draws, expected = itertools.islice(java_doubles(seed), 100, None), rows[:size]
    for number, row in list(enumerate(rows))[size:]:
        if next(draws) < size / number:
            expected[int(size * next(draws))] = row
    assert trial.through(rows, "ReservoirSampling", reservoir_sampling={"sample_size": size, "seed": seed}) == expected
