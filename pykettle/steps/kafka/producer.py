import re
import struct
from collections.abc import Iterable, Iterator
from typing import Any

from pykettle.engine import Settings, SinkStep, setting, step
from pykettle.errors import KettleError, import_extra
from pykettle.model.xml import Element
from pykettle.values import Batch, Layout, Type

_POLL_SECONDS = 0.1
_PACKING = {Type.INTEGER: ">q", Type.NUMBER: ">d"}
# The Java client's options that librdkafka has too, under the same name or another.
_OPTIONS = {
    **{name: name for name in ("acks", "batch.size", "compression.type", "delivery.timeout.ms", "enable.idempotence")},
    **{name: name for name in ("linger.ms", "request.timeout.ms", "retries", "retry.backoff.ms", "sasl.mechanism")},
    **{name: name for name in ("security.protocol", "max.in.flight.requests.per.connection", "client.id")},
    "max.request.size": "message.max.bytes",
}
_PLAIN_LOGIN = re.compile(r'(?:Plain|Scram)LoginModule.*username\s*=\s*"(.*?)".*password\s*=\s*"(.*?)"', re.DOTALL)


class ProducerOption(Settings):
    name: str = setting(inject="NAMES")
    value: str = setting(variables=True, inject="VALUES")


def _read_options(element: Element) -> list[ProducerOption]:
    found = element.iterfind("advancedconfig/option")
    return [ProducerOption(name=each.get("property", ""), value=each.get("value", "")) for each in found]


@step("KafkaProducerOutput")
class KafkaProducer(SinkStep):
    """Sends a field of each row to a Kafka topic. Rows go on once the brokers have taken them."""

    connection_type: str = setting("connectionType", default="DIRECT", inject="CONNECTION_TYPE")
    cluster: str = setting("clusterName", inject="CLUSTER_NAME")
    servers: str = setting("directBootstrapServers", variables=True, inject="DIRECT_BOOTSTRAP_SERVERS")
    client_id: str = setting("clientId", variables=True, inject="CLIENT_ID")
    topic: str = setting("topic", variables=True, inject="TOPIC")
    key_field: str = setting("keyField", variables=True, inject="KEY_FIELD")
    message_field: str = setting("messageField", variables=True, role="input_field", inject="MESSAGE_FIELD")
    options: list[ProducerOption] = setting("advancedConfig", read=_read_options, inject="CONFIGURATION_PROPERTIES")

    def unsupported(self) -> Iterable[str]:
        if self.connection_type != "DIRECT":
            yield "Kafka through a named Hadoop cluster"
        for option in self.options:
            is_login = option.name == "sasl.jaas.config" and _PLAIN_LOGIN.search(option.value)
            if option.value and option.name not in _OPTIONS and not is_login:
                yield f"the Kafka option {option.name}"

    def prepare(self, incoming: Layout) -> None:
        self._kafka = import_extra("confluent_kafka", "kafka")
        self.run.permit("transfer", self.servers)
        self._failure: object = None
        self._cause = ""
        try:
            self._producer = self._kafka.Producer(dict(self._configuration()))
        except self._kafka.KafkaException as error:
            raise KettleError(f"Kafka's options are wrong: {error.args[0].str()}") from None
        self.cleanup.callback(self._producer.purge)

    def _configuration(self) -> Iterator[tuple[str, Any]]:
        yield from (("bootstrap.servers", self.servers), ("client.id", self.client_id or "pykettle"))
        # As Java's client does: the same partition for a key, and two minutes for a message to arrive.
        yield from (("partitioner", "murmur2_random"), ("delivery.timeout.ms", 120_000))
        yield from (("log_level", 0), ("error_cb", lambda error: setattr(self, "_cause", f" ({error.str()})")))
        for option in self.options:
            if option.value and option.name in _OPTIONS:
                yield _OPTIONS[option.name], option.value
            elif login := _PLAIN_LOGIN.search(option.value):
                self.log.secrets.add(login[2])
                yield from (("sasl.username", login[1]), ("sasl.password", login[2]))

    def write(self, batch: Batch) -> None:
        messages = _serialised(batch, self.message_field)
        keys = _serialised(batch, self.key_field) if self.key_field in batch.layout else [None] * batch.size
        try:
            for key, message in zip(keys, messages, strict=True):
                self._produce(key or None, message)
        except self._kafka.KafkaException as error:
            self._failure = error.args[0].str()
        while self._producer.flush(_POLL_SECONDS):
            self.stop.check()
        if self._failure:
            raise KettleError(
                f"cannot send to the topic {self.topic!r} at {self.servers}: {self._failure}{self._cause}"
            )
        self.counters.output += batch.size

    def _produce(self, key: bytes | None, message: bytes | None) -> None:
        while True:
            try:
                self._producer.produce(self.topic, message, key, on_delivery=self._delivered)
                return
            except BufferError:  # its queue is full
                self.stop.check()
                self._producer.poll(_POLL_SECONDS)

    def _delivered(self, error: Any, _: object) -> None:
        if error:
            self._failure = error.str()


def _serialised(batch: Batch, name: str) -> list[bytes | None]:
    column, type = batch.column(name), batch.layout[name].type
    if type in _PACKING:
        return [None if value is None else struct.pack(_PACKING[type], value) for value in column]
    if type not in (Type.STRING, Type.BINARY):
        raise KettleError(f"field {name!r} is a {type.value}; Kafka takes a String, Integer, Number or Binary")
    return column.cast(Type.BINARY.dtype).to_list()
