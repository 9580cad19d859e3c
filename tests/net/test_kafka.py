import socket

import pytest
from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition

from pykettle import Status
from tests.kit import entry, grid, step


@pytest.fixture
def broker():
    """librdkafka's own broker for tests, which speaks Kafka's protocol on loopback."""
    owner = Producer({"test.mock.num.brokers": 1, "log_level": 0})
    [found] = owner.list_topics("orders", timeout=30).brokers.values()
    yield f"{found.host}:{found.port}"
    del owner


def producer(lab, servers, *rows, options=(), columns="key, message"):
    settings = {"directBootstrapServers": servers, "topic": "orders", "keyField": "key", "messageField": "message"}
    path = lab.transformation(
        grid("in", columns, *rows), step("send", "KafkaProducerOutput", advancedConfig=None, **settings)
    )
    listed = "".join(f'<option property="{name}" value="{value}"/>' for name, value in options)
    path.write_text(path.read_text("utf-8").replace("<advancedConfig>", f"<advancedConfig>{listed}"), "utf-8")
    return lab.run(path)


def received(broker, count):
    consumer = Consumer({"bootstrap.servers": broker, "group.id": "test", "log_level": 0})
    consumer.assign([TopicPartition("orders", number, OFFSET_BEGINNING) for number in range(4)])
    try:
        return {(each.key(), each.value()) for each in consumer.consume(count, timeout=30)}
    finally:
        consumer.close()


def test_messages_arrive_as_javas_serialisers_write_them(lab, broker):
    options = [("compression.type", "gzip"), ("ssl.keystore.location", "")]
    outcome = producer(
        lab, broker, ("北", 1), (None, -2), ("k", None), columns="key, message Integer", options=options
    ).check()
    assert outcome.counters["main", "send"].output == 3
    assert received(broker, 3) == {("北".encode(), bytes(7) + b"\1"), (None, b"\xff" * 7 + b"\xfe"), (b"k", None)}


def test_messages_that_do_not_arrive_fail_the_step(plain_lab):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        outcome = producer(
            plain_lab, f"127.0.0.1:{silent.getsockname()[1]}", ("k", "m"), options=[("delivery.timeout.ms", 200)]
        )
    assert "cannot send to the topic 'orders'" in outcome.errors[0] and "timed out" in outcome.errors[0]


def test_a_java_key_store_is_refused(plain_lab):
    outcome = producer(plain_lab, "127.0.0.1:1", ("k", "m"), options=[("ssl.truststore.location", "a.jks")])
    assert outcome.status is Status.UNSUPPORTED and "ssl.truststore.location" in outcome.errors[0]


def test_telnet_tells_whether_a_port_is_open(plain_lab):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        job = plain_lab.job(entry("up", "TELNET", hostname="127.0.0.1", port=listener.getsockname()[1], timeout=3000))
        assert plain_lab.run(job).ok
    assert "Connection refused" in plain_lab.run(job).errors[0]
