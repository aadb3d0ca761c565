"""The program for aiokafka. demo/cluster/compare_test.go describes its arguments and its output."""

import asyncio
import sys

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewPartitions, NewTopic, RecordsToDelete
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import KafkaError

bootstrap, prefix = sys.argv[1:3]
FIRST_TIMESTAMP = 1_700_000_000_000
RECORDS, TRANSACTIONS, COMPACTED = (f"{prefix}-{name}" for name in ("records", "transactions", "compacted"))
FIRST = TopicPartition(RECORDS, 0)


def producer(**settings):
    return AIOKafkaProducer(bootstrap_servers=bootstrap, acks="all", **settings)


def consumer(*topics, **settings):
    return AIOKafkaConsumer(*topics, bootstrap_servers=bootstrap, auto_offset_reset="earliest",
                            enable_auto_commit=False, fetch_max_wait_ms=50, **settings)


async def attempt(step, action):
    try:
        await action
        print(f"{step}: accepted")
    except KafkaError as failure:
        print(f"{step}: {type(failure).__name__}")


async def read(reader, count):
    records = [await reader.getone() for _ in range(count)]
    return sorted((r.partition, r.offset, r.key, r.value, r.headers) for r in records)


async def send_records():
    for i, codec in enumerate([None, "gzip", "snappy", "lz4", "zstd"], 1):
        async with producer(compression_type=codec) as sender:
            name = str(codec).encode()
            sent = await sender.send_and_wait(
                RECORDS, name * 20, name, 0, FIRST_TIMESTAMP + i * 1000, [("trace", b"1")])
            print(f"sent with {codec}:", sent.offset, sent.timestamp, sent.timestamp_type)
    async with producer(enable_idempotence=True) as sender:
        print("null key:", (await sender.send_and_wait(RECORDS, b"v", partition=1)).offset)
        print("null value:", (await sender.send_and_wait(RECORDS, None, b"k", partition=2)).offset)
        print("new topic:", (await sender.send_and_wait(f"{prefix}-new", b"v", partition=0)).offset)
    async with producer(max_request_size=3_000_000) as sender:
        await attempt("too large", sender.send_and_wait(COMPACTED, b"x" * 2_000_000, b"k"))
        await attempt("no key for a compacted topic", sender.send_and_wait(COMPACTED, b"v"))


async def read_in_group():
    async with consumer(RECORDS, group_id=f"{prefix}-group") as reader:
        print("read:", await read(reader, 7))
        await reader.commit()
        await reader.commit({FIRST: 3})
    async with consumer(RECORDS, group_id=f"{prefix}-group") as reader:
        print("resumed:", await read(reader, 2))


async def seek():
    async with consumer(group_id=f"{prefix}-assigned") as reader:
        reader.assign([FIRST])
        print("committed by a new group:", await reader.committed(FIRST))
        print("bounds:", await reader.beginning_offsets([FIRST]), await reader.end_offsets([FIRST]))
        found = (await reader.offsets_for_times({FIRST: FIRST_TIMESTAMP + 3500}))[FIRST]
        reader.seek(FIRST, found.offset)
        print("from a time:", found, await read(reader, 2))


async def transact():
    async with producer(transactional_id=f"{prefix}-writer") as writer:
        await writer.begin_transaction()
        await writer.send_and_wait(TRANSACTIONS, b"aborted")
        await writer.abort_transaction()
        async with writer.transaction():
            await writer.send_and_wait(TRANSACTIONS, b"committed")
            await writer.send_offsets_to_transaction({FIRST: 4}, f"{prefix}-processor")
        await writer.begin_transaction()
        await writer.send_and_wait(TRANSACTIONS, b"fenced")
        async with producer(transactional_id=f"{prefix}-writer") as successor:
            await attempt("commit when fenced", writer.commit_transaction())
            async with successor.transaction():
                await successor.send_and_wait(TRANSACTIONS, b"last")
    for isolation, count in ("read_committed", 2), ("read_uncommitted", 4):
        async with consumer(TRANSACTIONS, isolation_level=isolation) as reader:
            print(f"{isolation}:", await read(reader, count))


async def administer(admin):
    made, missing = f"{prefix}-made", f"{prefix}-missing"
    print("brokers:", len((await admin.describe_cluster())["brokers"]))
    print("listed:", RECORDS in await admin.list_topics())
    (described,) = await admin.describe_topics([RECORDS])
    print("partitions:", sorted((p["partition"], len(p["replicas"])) for p in described["partitions"]))
    for step in "create", "create again":
        print(f"{step}:", (await admin.create_topics([NewTopic(made, 2, 3)])).topic_errors)
    await attempt("grow", admin.create_partitions({made: NewPartitions(3)}))
    for step in "delete", "delete again":
        print(f"{step}:", (await admin.delete_topics([made])).topic_error_codes)
    (reply,) = await admin.describe_configs(
        [ConfigResource(ConfigResourceType.TOPIC, COMPACTED, {"cleanup.policy": ""})])
    print("configs:", reply.resources[0][4])
    print("delete records:", await admin.delete_records({FIRST: RecordsToDelete(1)}))
    for group in f"{prefix}-group", missing:
        print("offsets:", sorted((await admin.list_consumer_group_offsets(group)).items()))


async def main():
    await send_records()
    await read_in_group()
    await seek()
    await transact()
    admin = AIOKafkaAdminClient(bootstrap_servers=bootstrap)
    await admin.start()
    await administer(admin)
    await admin.close()


asyncio.run(main())
