import datetime
import os
import shutil
import subprocess
import uuid

import bson
import pymongo
import pytest

from tests.kit import error_hop, grid, rows, step
from tests.servers import _free_port, _program
from tests.transfer.servers import listening, relay

PASSWORD = "s3cr:t@pw"
DAY = datetime.datetime(2020, 3, 4, 5, 6, 7, 8000)


@pytest.fixture(scope="session")
def client(tmp_path_factory):
    mongod = os.environ.get("PYKETTLE_TEST_MONGOD") or _program("mongod", "none; conda-forge has mongodb")
    folder, port = tmp_path_factory.mktemp("mongodb"), _free_port()
    command = [mongod, "--dbpath", folder, "--port", str(port), "--bind_ip", "127.0.0.1", "--nounixsocket", "--auth"]
    with subprocess.Popen([*command, "--logpath", folder / "log"]) as process:
        try:
            with pymongo.MongoClient("127.0.0.1", port, serverSelectionTimeoutMS=120_000) as first:
                first.admin.command("createUser", "ann", pwd=PASSWORD, roles=["root"])
            with pymongo.MongoClient("127.0.0.1", port, username="ann", password=PASSWORD) as client:
                yield client
        finally:
            process.kill()
    shutil.rmtree(folder)


@pytest.fixture
def orders(client):
    return client.shop[uuid.uuid4().hex]


@pytest.fixture
def login(client, orders):
    where = {"hostname": "127.0.0.1", "port": client.address[1], "db_name": "shop", "collection": orders.name}
    return where | {"auth_database": "admin", "auth_user": "ann", "auth_password": PASSWORD}


@pytest.fixture
def read(login):
    def make(*paths, **settings):
        """Paths are "$.a Integer"."""
        lines = [{"field_name": path, "field_path": path, "field_type": type} for path, type in map(str.split, paths)]
        fields = {"output_json": not paths, "json_field_name": "json", "mongo_fields": {"mongo_field": lines}}
        return step("read", "MongoDbInput", **login | fields | settings)

    return make


@pytest.fixture
def write(login):
    return lambda *lines, **more: step("write", "MongoDbOutput", **login | more, mongo_fields={"mongo_field": [*lines]})


def line(name, path=None, named=True, match=False, modifier=None, **more):
    where = {"incoming_field_name": name, "mongo_doc_path": path, "use_incoming_field_name_as_mongo_field_name": named}
    return where | {"update_match_field": match, "modifier_update_operation": modifier, **more}


def stored(orders):
    return list(orders.find({}, {"_id": 0}))


def test_reads_json_in_the_java_drivers_form(plain_lab, read, orders):
    values = {"t": '订"\n', "n": [1, bson.Int64(2), 1e7, None, True], "d": DAY, "e": {}, "l": [], "b": b"x"}
    orders.insert_one({"_id": bson.ObjectId("0" * 24), **values})
    assert plain_lab.rows(read()) == [
        (
            '{ "_id" : { "$oid" : "000000000000000000000000"} , "t" : "订\\"\\n"'
            ' , "n" : [ 1 , 2 , 1.0E7 ,  null  , true]'
            ' , "d" : { "$date" : "2020-03-04T05:06:07.008Z"} , "e" : { } , "l" : [ ] , "b" : <Binary Data>}',
        )
    ]


@pytest.mark.parametrize(
    ("type", "values", "expected"),
    [
        ("String", [1, 2.5, True, DAY, [1, "a"]], ["1", "2.5", "true", "Wed Mar 04 05:06:07 UTC 2020", '[ 1 , "a"]']),
        ("Integer", [2**40, -2.9, "7", None], [2**40, -2, 7, None]),
        ("Number", [1, "2.5", bson.Decimal128("0.25")], [1.0, 2.5, 0.25]),
        ("BigNumber", [5, "1.50", 2**60 + 1, bson.Decimal128("1.10")], ["5.0", "1.50", str(2**60 + 1), "1.10"]),
        ("Boolean", [True, 0, 2, "y", "true"], [True, False, True, True, False]),
        ("Date", [DAY, 1000], ["2020-03-04 05:06:07.008", "1970-01-01 00:00:01"]),
        ("Timestamp", [DAY], ["2020-03-04 05:06:07.008000000"]),
        ("Binary", [b"\0", "a"], [b"\0", b"a"]),
    ],
)
def test_converts_values(plain_lab, read, orders, type, values, expected):
    orders.insert_many({"v": value} for value in values)
    assert plain_lab.rows(read(f"$.v {type}")) == [(value,) for value in expected]


def test_follows_paths_and_expands_an_array(lab, read, orders):
    orders.insert_many(
        [{"a": {"b": [0, 1]}, "l": [{"x": "p"}, {}, "q"]}, {"a": 5, "l": []}, {"a": {"b": [2, 3]}}, {"l": [None]}]
    )
    found = lab.rows(read("$.a.b[1] Integer", "l[*].x String"))
    assert found == [(1, "p"), (1, None), (1, "q"), (3, None), (None, None)]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"json_query": "{n: {$gt: 1}, t: {'$regex': '^B', $options: 'i'},}"}, [2]),
        ({"json_query": '{d: {$lt: {$date: "2020-03-05T00:00:00Z"}}}'}, [1]),
        ({"json_query": "{$query: {}, $orderby: {n: -1}}"}, [3, 2, 1]),
        ({"fields_name": "{t: 1}"}, [None] * 3),
        ({"json_query": "{$sort: {n: -1}}, {$limit: 2}", "query_is_pipeline": True}, [3, 2]),
        ({"json_query": "{$sort: {n: -1}}\n{$limit: 1}", "query_is_pipeline": True}, [3]),
        ({"json_query": "[{$match: {t: '}{'}}]", "query_is_pipeline": True, "allow_disk_use": True}, [3]),
        ({"read_preference": "nearest", "tag_sets": '"dc": "a"#@#{}'}, [1, 2, 3]),
    ],
)
def test_queries(plain_lab, read, orders, settings, expected):
    orders.insert_many([{"n": 1, "t": "b", "d": DAY}, {"n": 2, "t": "b"}, {"n": 3, "t": "}{"}])
    assert plain_lab.rows(read("$.n Integer", **settings)) == [(n,) for n in expected]


def test_queries_for_each_row(lab, read, orders):
    orders.insert_many({"k": n % 2, "n": n} for n in range(2500))
    each = read("$.n Integer", json_query="{k: ?{k}}", execute_for_each_row=True)
    found = lab.rows(grid("in", "k Integer", 1, 7, 0), each)
    assert found == [(k, n) for k in (1, 0) for n in range(k, 2500, 2)]


@pytest.mark.parametrize(
    ("paths", "settings", "message"),
    [
        (["$.t Integer"], {}, "field $.t: cannot read 'x' as Integer"),
        (["a[*] String", "b[*] String"], {}, "only one array"),
        ([], {"json_query": "{d: ISODate('2020')}"}, "$date"),
        ([], {"json_query": "{t: {$nope: 1}}"}, "unknown operator"),
        ([], {"auth_password": "wr0ng"}, "Authentication failed"),
        ([], {"auth_kerberos": True}, "does not support Kerberos"),
    ],
)
def test_failures_say_why(plain_lab, read, orders, paths, settings, message):
    orders.insert_one({"t": "x"})
    assert message in (error := plain_lab.failure(read(*paths, **settings))) and "wr0ng" not in error


def test_connects_by_a_connection_string(plain_lab, read, orders, login):
    orders.insert_one({"n": 1})
    url = f"mongodb://ann:s3cr%3At%40pw@127.0.0.1:{login['port']}/admin"
    assert plain_lab.rows(read("n Integer", use_connection_string=True, connection_string=url, port=1)) == [(1,)]


def test_inserts_documents(lab, write, orders):
    orders.insert_one({"old": 1})
    columns = "n Integer, t, d Date yyyy-MM-dd, b BigNumber, j, z"
    source = grid("in", columns, (1, "订", "2020-03-04", "1.50", "{a: [1]}", None), (2, *[None] * 5))
    lines = [line("n"), line("t", "x.y"), line("d", "l[1]", named=False), line("b", "m[0]"), line("j", json_field=True)]
    indexes = {"mongo_index": {"path_to_fields": "n:-1, x.y.t", "unique": True}}
    target = write(*lines, line("z", allow_null=True), truncate=True, mongo_indexes=indexes, journaled_writes=True)
    assert len(lab.rows(source, target)) == 2
    day = datetime.datetime(2020, 3, 4)
    assert stored(orders) == [
        {"n": 1, "x": {"y": {"t": "订"}}, "l": [None, day], "m": [{"b": "1.5"}], "j": {"a": [1]}, "z": None},
        {"n": 2, "x": {"y": {}}, "l": [], "m": [{}], "z": None},
    ]
    assert type(stored(orders)[0]["n"]) is bson.Int64 and orders.index_information()["n_-1_x.y.t_1"]["unique"]


def test_a_repeated_id_replaces_and_another_repeated_key_is_rejected(lab, write, orders):
    orders.create_index("u", unique=True)
    source = grid("in", "_id Integer, u", (1, "a"), (1, "b"), (2, "b"), (3, "c"))
    steps = source, write(line("_id"), line("u")), step("bad", "Dummy")
    outcome = lab.run(lab.transformation(*steps, step_error_handling=error_hop("write", "bad"))).check()
    assert (list(orders.find()), rows(outcome, "bad")) == ([{"_id": 1, "u": "b"}, {"_id": 3, "u": "c"}], [(2, "b")])
    orders.delete_many({})
    assert "duplicate key" in lab.failure(*steps[:2])
    assert stored(orders) == [{"u": "b"}]


@pytest.mark.parametrize("upsert", [False, True])
def test_replaces_documents(lab, write, orders, upsert):
    orders.insert_one({"k": "a", "old": 1})
    source = grid("in", "k, v", ("a", "1"), ("b", "2"), (None, "3"))
    lab.rows(source, write(line("k", match=True), line("v"), update=True, upsert=upsert))
    assert stored(orders) == [{"k": "a", "v": "1"}, {"k": "b", "v": "2"}][: 1 + upsert]


def test_modifies_documents(lab, write, orders):
    lines = [
        line("k", match=True),
        line("n", "sum", named=False, modifier="$inc"),
        line("n", "first", named=False, modifier="$set", modifier_policy="Insert"),
        line("n", "again", named=False, modifier="$set", modifier_policy="Update"),
        line("n", "all[0]", named=False, modifier="$push"),
        line("n", "parts[0].in", modifier="$push"),
        line("n", "last[1]", modifier="$set"),
    ]
    lab.rows(
        grid("in", "k, n Integer", ("a", 1), ("a", 2), ("a", None)), write(*lines, upsert=True, modifier_update=True)
    )
    parts = [{"in": {"n": 1}}, {"in": {"n": 2}}]
    assert stored(orders) == [
        {"k": "a", "sum": 3, "first": 1, "again": 2, "all": [1, 2], "parts": parts, "last": [None, {"n": 2}]}
    ]


def test_takes_whole_queries_and_updates_as_json(plain_lab, write, orders):
    orders.insert_many({"n": n} for n in range(3))
    lines = line("q", named=False, match=True, json_field=True), line("u", named=False, json_field=True)
    plain_lab.rows(grid("in", "q, u", ("{n: {$gt: 0}}", "{$inc: {n: 10}}")), write(*lines, multi=True))
    assert stored(orders) == [{"n": 0}, {"n": 11}, {"n": 12}]


def test_faulty_settings_truncate_nothing(plain_lab, write, orders):
    orders.insert_one({"old": 1})
    lines = line("a", "x", named=False), line("a", "x.y")
    assert "paths disagree" in plain_lab.failure(grid("in", "a", "1"), write(*lines, truncate=True))
    assert stored(orders) == [{"old": 1}]


def test_an_insert_whose_answer_was_lost_is_not_doubled(plain_lab, write, orders, login):
    class Forgetful:
        """A client's connection that drops the answer to the first insert."""

        def __init__(self, connection):
            self.connection, self.fileno, self.doomed = connection, connection.fileno, False

        def recv(self, size):
            data = self.connection.recv(size)
            if b"insert\0" in data and not lost:
                self.doomed = True
                lost.append(data)
            return data

        def sendall(self, data):
            if self.doomed:
                raise OSError
            self.connection.sendall(data)

    lost = []
    with listening(lambda connection: relay(Forgetful(connection), login["port"])) as port:
        plain_lab.rows(grid("in", "a", "1", "2"), write(line("a"), port=port, write_retry_delay=0))
    assert lost and stored(orders) == [{"a": "1"}, {"a": "2"}]
