"""The program for librdkafka, through confluent-kafka. demo/cluster/compare_test.go describes its arguments and its output."""

import sys

from confluent_kafka import Consumer, ConsumerGroupTopicPartitions, KafkaException, Producer, TopicCollection
from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient, ConfigResource, NewPartitions, NewTopic, OffsetSpec

bootstrap, prefix = sys.argv[1:3]
FIRST_TIMESTAMP = 1_700_000_000_000
RECORDS, TRANSACTIONS, COMPACTED = (f"{prefix}-{name}" for name in ("records", "transactions", "compacted"))
admin = AdminClient({"bootstrap.servers": bootstrap})


def producer(settings):
    return Producer({"bootstrap.servers": bootstrap, **settings})


def consumer(group, settings=None):
    return Consumer({
        "bootstrap.servers": bootstrap, "group.id": f"{prefix}-{group}", "client.id": "reader",
        "auto.offset.reset": "earliest", "enable.auto.commit": False, "fetch.wait.max.ms": 50, **(settings or {}),
    })


def attempt(step, action):
    try:
        action()
        print(f"{step}: accepted")
    except KafkaException as failure:
        print(f"{step}: {failure.args[0].name()}")


def send(sender, topic, **record):
    reports = []
    sender.produce(topic, on_delivery=lambda error, message: reports.append((error, message.offset())), **record)
    sender.flush()
    error, offset = reports[0]
    if error:
        raise KafkaException(error)
    return offset


def read(reader, count):
    records = []
    while len(records) < count:
        message = reader.poll(0.05)
        if message is not None and message.error():
            raise KafkaException(message.error())
        if message is not None:
            records.append((message.partition(), message.offset(), message.key(), message.value(), message.headers()))
    return sorted(records)


def only(futures):
    (future,) = futures.values()
    return future.result()


def send_records():
    for i, codec in enumerate(["none", "gzip", "snappy", "lz4", "zstd"], 1):
        offset = send(producer({"compression.type": codec}), RECORDS, partition=0, key=codec, value=codec * 20,
                      headers=[("trace", b"1"), ("null", None)], timestamp=FIRST_TIMESTAMP + i * 1000)
        print(f"sent with {codec}:", offset)
    idempotent = producer({"enable.idempotence": True})
    print("null key:", send(idempotent, RECORDS, partition=1, value="v"))
    print("null value:", send(idempotent, RECORDS, partition=2, key="k"))
    print("new topic:", send(idempotent, f"{prefix}-new", partition=0, value="v"))
    plain = producer({"message.max.bytes": 3_000_000})
    attempt("too large", lambda: send(plain, COMPACTED, key="k", value="x" * 2_000_000))
    attempt("no key for a compacted topic", lambda: send(plain, COMPACTED, value="v"))


def read_in_group(protocol):
    reader = consumer(protocol, {"group.protocol": protocol})
    reader.subscribe([RECORDS])
    print("read:", read(reader, 7))
    reader.commit(offsets=[TopicPartition(RECORDS, p, at) for p, at in enumerate([3, 1, 1])], asynchronous=False)
    group = only(admin.describe_consumer_groups([f"{prefix}-{protocol}"]))
    print("members:", group.type, [(m.client_id, m.host, len(m.assignment.topic_partitions)) for m in group.members])
    reader.close()
    reader = consumer(protocol, {"group.protocol": protocol})
    reader.subscribe([RECORDS])
    print("resumed:", read(reader, 2))
    reader.close()


def seek():
    reader = consumer("assigned")
    print("committed by a new group:", reader.committed([TopicPartition(RECORDS, 0)]))
    print("bounds:", reader.get_watermark_offsets(TopicPartition(RECORDS, 0)))
    found = reader.offsets_for_times([TopicPartition(RECORDS, 0, FIRST_TIMESTAMP + 3500)])
    reader.assign(found)
    print("from a time:", read(reader, 2))
    reader.close()


def transact():
    settings = {"transactional.id": f"{prefix}-writer"}
    writer, processor = producer(settings), consumer("processor")
    writer.init_transactions()
    writer.begin_transaction()
    send(writer, TRANSACTIONS, value="aborted")
    writer.abort_transaction()
    writer.begin_transaction()
    send(writer, TRANSACTIONS, value="committed")
    writer.send_offsets_to_transaction([TopicPartition(RECORDS, 0, 4)], processor.consumer_group_metadata())
    writer.commit_transaction()
    print("offset of the transaction:", processor.committed([TopicPartition(RECORDS, 0)])[0].offset)
    processor.close()
    writer.begin_transaction()
    send(writer, TRANSACTIONS, value="fenced")
    successor = producer(settings)
    successor.init_transactions()
    attempt("commit when fenced", writer.commit_transaction)
    successor.begin_transaction()
    send(successor, TRANSACTIONS, value="last")
    successor.commit_transaction()
    for isolation, count in ("read_committed", 2), ("read_uncommitted", 4):
        reader = consumer(isolation, {"isolation.level": isolation})
        reader.assign([TopicPartition(TRANSACTIONS, 0)])
        print(f"{isolation}:", read(reader, count))
        reader.close()


def administer():
    made, missing = f"{prefix}-made", f"{prefix}-missing"
    print("brokers:", len(admin.describe_cluster().result().nodes))
    described = only(admin.describe_topics(TopicCollection([RECORDS])))
    print("partitions:", [(p.id, len(p.replicas)) for p in described.partitions])
    attempt("describe a missing topic", lambda: only(admin.describe_topics(TopicCollection([missing]))))
    for step in "create", "create again":
        attempt(step, lambda: only(admin.create_topics([NewTopic(made, 2)])))
    attempt("grow", lambda: only(admin.create_partitions([NewPartitions(made, 3)])))
    for step in "delete", "delete again":
        attempt(step, lambda: only(admin.delete_topics([made])))
    configs = only(admin.describe_configs([ConfigResource("topic", COMPACTED)]))
    print("configs:", sorted(configs), configs["cleanup.policy"].value, configs["cleanup.policy"].is_default)
    print("end:", only(admin.list_offsets({TopicPartition(RECORDS, 0): OffsetSpec.latest()})).offset)
    listed = admin.list_consumer_groups().result().valid
    print("groups:", sorted((g.group_id, g.type.name) for g in listed if g.group_id.startswith(prefix)))
    for group in f"{prefix}-classic", missing:
        offsets = only(admin.list_consumer_group_offsets([ConsumerGroupTopicPartitions(group)])).topic_partitions
        print("offsets:", sorted((p.partition, p.offset) for p in offsets))
        attempt("delete a group", lambda: only(admin.delete_consumer_groups([group])))


send_records()
read_in_group("classic")
read_in_group("consumer")
seek()
transact()
administer()
