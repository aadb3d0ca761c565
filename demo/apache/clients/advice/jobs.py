"""Runs jobs with the Python library that the argument names. kafka/traffic/findings/jobs_test.go describes them."""

import ast
import asyncio
import contextlib
import sys
import threading
import time

BATCH = 20


class Job(dict):
    def __init__(self, line):
        super().__init__(field.split("=", 1) for field in line.split("\t"))
        self.stopped = threading.Event()

    def say(self, words):
        sys.stdout.write(f"{self['id']} {words}\n")

    def pause(self):
        time.sleep(int(self["pause"]) / 1000)

    def settings(self, prefix):
        return {name.removeprefix(prefix): value for name, value in self.items() if name.startswith(prefix)}

    def arguments(self, prefix, partitioner=None):
        """Returns the settings as keyword arguments. The value custom stands for the given partitioner."""
        arguments = {
            name: partitioner if value == "custom" else ast.literal_eval(value)
            for name, value in self.settings(prefix).items()
        }
        if prefix == "consumer:":
            arguments.update(group_id=self["id"], auto_offset_reset="earliest")
        elif self["role"] == "transact":
            arguments.update(transactional_id=self["id"])
        return {"bootstrap_servers": self["bootstrap"], **arguments}

    def key(self, value):
        return b"key-" + value.split()[0] if self["keyed"] == "true" else None


class ConfluentProducer:
    def __init__(self, job):
        from confluent_kafka import Producer

        settings = {"bootstrap.servers": job["bootstrap"], **job.settings("producer:")}
        if job["role"] == "transact":
            settings["transactional.id"] = job["id"]
        self.job, self.client, self.failures = job, Producer(settings), []

    def send(self, value):
        self.client.produce(self.job["output"], value, self.job.key(value), on_delivery=self.delivered)
        self.client.poll(0)

    def delivered(self, failure, _):
        if failure:
            self.failures.append(failure)

    def flush(self):
        self.client.flush()
        if self.failures:
            raise RuntimeError(self.failures[0])

    def call(self, name):
        getattr(self.client, name)()

    def begin(self, first):
        if first:
            self.client.init_transactions()
        self.client.begin_transaction()

    def close(self):
        self.client.close()


class ConfluentConsumer:
    def __init__(self, job):
        from confluent_kafka import Consumer, KafkaException

        settings = {"bootstrap.servers": job["bootstrap"], "group.id": job["id"], "auto.offset.reset": "earliest"}
        self.client, self.commit_failure = Consumer({**settings, **job.settings("consumer:")}), KafkaException
        self.client.subscribe([job["input"]])

    def poll(self):
        return [(message.value(), message) for message in self.client.consume(30, 0.2) if not message.error()]

    def store(self, message):
        self.client.store_offsets(message)

    def commit(self, message):
        self.client.commit(message, asynchronous=False)

    def commit_all(self):
        self.client.commit(asynchronous=False)

    def close(self):
        self.client.close()


class KafkaPythonProducer:
    def __init__(self, job):
        from kafka import KafkaProducer
        from kafka.partitioner import DefaultPartitioner

        class ByLastByte(DefaultPartitioner):
            def partition(self, topic, key, serialized_key, value, serialized_value, cluster):
                return serialized_key[-1] % len(cluster.partitions_for_topic(topic))

        self.job, self.client, self.futures = job, KafkaProducer(**job.arguments("producer:", ByLastByte())), []

    def send(self, value):
        self.futures.append(self.client.send(self.job["output"], value, self.job.key(value)))

    def flush(self):
        self.client.flush()
        while self.futures:
            self.futures.pop().get()

    call, begin, close = ConfluentProducer.call, ConfluentProducer.begin, ConfluentProducer.close


class KafkaPythonConsumer:
    def __init__(self, job):
        from kafka import KafkaConsumer, errors

        self.client = KafkaConsumer(**job.arguments("consumer:"))
        # A consumer that joins before it has the topic's metadata sometimes never gets a partition.
        self.client.partitions_for_topic(job["input"])
        self.client.subscribe([job["input"]])
        self.commit_failure = errors.KafkaError

    def poll(self):
        # It can stop sending heartbeats if a poll times out while it joins its group.
        return [(record.value, record) for records in self.client.poll(3000).values() for record in records]

    def commit(self, record):
        from kafka import OffsetAndMetadata, TopicPartition

        partition = TopicPartition(record.topic, record.partition)
        self.client.commit({partition: OffsetAndMetadata(record.offset + 1, "", -1)})

    def commit_all(self):
        self.client.commit()

    def close(self):
        self.client.close()


loop = asyncio.new_event_loop()


def wait(awaitable):
    """Awaits something in aiokafka's event loop, for a job's thread."""

    async def result():
        return await awaitable

    return asyncio.run_coroutine_threadsafe(result(), loop).result()


async def start(client_class, *topics, **arguments):
    client = client_class(*topics, **arguments)
    await client.start()
    return client


class AiokafkaProducer:
    def __init__(self, job):
        from aiokafka import AIOKafkaProducer

        arguments = job.arguments("producer:", lambda key, partitions, _: sorted(partitions)[key[-1] % len(partitions)])
        self.job, self.client, self.futures = job, wait(start(AIOKafkaProducer, **arguments)), []

    def send(self, value):
        self.futures.append(wait(self.client.send(self.job["output"], value, self.job.key(value))))

    def flush(self):
        wait(self.client.flush())
        while self.futures:
            wait(self.futures.pop())

    def call(self, name):
        wait(getattr(self.client, name)())

    def begin(self, _):
        wait(self.client.begin_transaction())

    def close(self):
        wait(self.client.stop())


class AiokafkaConsumer:
    def __init__(self, job):
        from aiokafka import AIOKafkaConsumer, errors

        self.client = wait(start(AIOKafkaConsumer, job["input"], **job.arguments("consumer:")))
        self.commit_failure = errors.KafkaError

    def poll(self):
        batches = wait(self.client.getmany(timeout_ms=200))
        return [(record.value, record) for records in batches.values() for record in records]

    def commit(self, record):
        from aiokafka import TopicPartition

        wait(self.client.commit({TopicPartition(record.topic, record.partition): record.offset + 1}))

    def commit_all(self):
        wait(self.client.commit())

    def close(self):
        wait(self.client.stop())


Producer, Consumer = {
    "confluent-kafka": (ConfluentProducer, ConfluentConsumer),
    "kafka-python": (KafkaPythonProducer, KafkaPythonConsumer),
    "aiokafka": (AiokafkaProducer, AiokafkaConsumer),
}[sys.argv[1]]


def values(job, first):
    return [b"%d %s" % (n, b"x" * int(job["padding"])) for n in range(first, first + BATCH)]


def send(job, producer, batch):
    for value in batch:
        producer.send(value)
        if job["wait"] == "record":
            producer.flush()
        job.pause()
    if job["wait"] == "batch":
        producer.flush()


def produce(job, clients):
    producer = clients.enter_context(contextlib.closing(Producer(job)))
    for first in range(0, int(job["records"]), BATCH):
        send(job, producer, values(job, first))
    producer.flush()
    job.say("done")


def transact(job, clients):
    producer = clients.enter_context(contextlib.closing(Producer(job)))
    for first, end in (0, job["onSuccess"]), (BATCH, job["onFailure"]):
        producer.begin(first == 0)
        send(job, producer, values(job, first))
        if end:
            producer.call(end)
    job.say("done")


def consume(job, clients):
    consumer = clients.enter_context(contextlib.closing(Consumer(job)))
    producer = clients.enter_context(contextlib.closing(Producer(job))) if job["role"] == "relay" else None
    while not job.stopped.is_set():
        records = consumer.poll()
        for value, record in records:
            job.pause()
            job.say("processed " + value.decode())
            if job["commit"] == "record":
                consumer.commit(record)
            elif job["commit"] == "store":
                consumer.store(record)
        if producer:
            send(job, producer, [value for value, _ in records])
        if records and job["commit"] == "batch":
            # A member that has lost its place in the group joins again in the next poll.
            with contextlib.suppress(consumer.commit_failure):
                consumer.commit_all()


def run(job):
    try:
        with contextlib.ExitStack() as clients:
            {"produce": produce, "transact": transact}.get(job["role"], consume)(job, clients)
            job.stopped.wait()
        job.say("closed")
    except Exception as failure:
        job.say(f"failed {failure!r}")


threading.Thread(target=loop.run_forever, daemon=True).start()
# Two threads that import one library at once can each see it half loaded.
__import__({"confluent-kafka": "confluent_kafka", "kafka-python": "kafka"}.get(sys.argv[1], sys.argv[1]))
jobs = {}
for line in map(lambda line: line.rstrip("\n"), sys.stdin):
    if line in jobs:
        jobs[line].stopped.set()
    else:
        job = Job(line)
        jobs[job["id"]] = job
        threading.Thread(target=run, args=[job], daemon=True).start()
