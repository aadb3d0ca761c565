"""Variants of cured.py and transactional.py: ones with a single flaw, and correct ones that are hard to test.

usage: variants.py BOOTSTRAP VARIANT

Each class is a variant, and states only how it differs from its base class.
"""

import io
import json
import os
import signal
import socket
import sqlite3
import sys
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from confluent_kafka import OFFSET_BEGINNING, OFFSET_STORED, Consumer, KafkaException, Producer, TopicPartition

bootstrap, variant = sys.argv[1:]
prefix = os.getenv("PREFIX", "")
ORDERS, PAYMENTS = prefix + "orders", prefix + "payments"


class Correct:
    """Does each order at least once, and commits after each batch."""

    reading, writing = {}, {}
    batch = 10

    def run(self):
        stopping = threading.Event()
        signal.signal(signal.SIGTERM, lambda *_: stopping.set())
        self.producer = Producer({"bootstrap.servers": bootstrap, "enable.idempotence": True} | self.writing)
        group = {"group.id": prefix + "billing", "auto.offset.reset": "earliest", "enable.auto.commit": False}
        self.consumer = Consumer({"bootstrap.servers": bootstrap} | group | self.reading)
        self.start()
        while not stopping.is_set():
            messages = [message for message in self.consumer.consume(self.batch, 0.2) if not message.error()]
            if messages:
                self.handle_all(messages)
            self.after_poll()
        self.stop()
        self.consumer.close()

    def start(self):
        self.consumer.subscribe([ORDERS])

    def handle_all(self, messages):
        for message in messages:
            self.handle(message)
        self.commit()

    def handle(self, message):
        try:
            order = self.parse(message.value())
        except (ValueError, EOFError) as error:
            print("skipping an order that cannot be parsed:", error)
            return
        self.pay(order, message)

    def parse(self, value):
        return json.loads(value)

    def pay(self, order, message):
        self.send(PAYMENTS, json.dumps({"order": order["id"], "status": "paid"}), message.key())

    def send(self, topic, value, key):
        self.producer.produce(topic, value, key, on_delivery=self.check)

    def check(self, error, _):
        if error:
            raise KafkaException(error)

    def commit(self):
        # A delivery callback may send another record.
        while len(self.producer) > 0:
            self.producer.flush()
        try:
            self.consumer.commit(asynchronous=False)
        except KafkaException as error:
            print("could not commit:", error)

    def after_poll(self):
        pass

    def stop(self):
        pass


# These are correct.


class Filters(Correct):
    def pay(self, order, message):
        if int(order["id"]) % 3 != 0:
            super().pay(order, message)


class FansOut(Correct):
    def pay(self, order, message):
        super().pay(order, message)
        self.send(prefix + "receipts", message.value(), message.key())


class Avro(Correct):
    """Reads and writes order.avsc, in which the id is a number. Its outputs have no key."""

    def start(self):
        import fastavro

        self.avro, self.schema = fastavro, json.loads(Path(__file__).with_name("order.avsc").read_text())
        super().start()

    def parse(self, value):
        source = io.BytesIO(value)
        order = self.avro.schemaless_reader(source, self.schema)
        if source.read():
            raise ValueError("there are bytes after the order")
        return order

    def pay(self, order, _):
        payment = io.BytesIO()
        self.avro.schemaless_writer(payment, self.schema, order)
        self.send(PAYMENTS, payment.getvalue(), None)


class DeadLetters(Correct):
    def check(self, error, message):
        if error and message.topic() == PAYMENTS:
            self.send(PAYMENTS + ".dlq", message.value(), message.key())
        else:
            super().check(error, message)


class RetryTopic(Correct):
    """Every fourth order fails at first, and is paid when it comes back from the retry topic."""

    def start(self):
        # Asking for the topic creates it. The consumer would take minutes to notice a topic that comes later.
        while not self.producer.list_topics(ORDERS + ".retry").topics[ORDERS + ".retry"].partitions:
            time.sleep(0.1)
        self.consumer.subscribe([ORDERS, ORDERS + ".retry"])

    def pay(self, order, message):
        if message.topic() == ORDERS and int(order["id"]) % 4 == 0:
            self.send(ORDERS + ".retry", message.value(), message.key())
        else:
            super().pay(order, message)


class Assigns(Correct):
    """Commits for a group, but does not join it."""

    offset = OFFSET_STORED

    def start(self):
        partitions = self.consumer.list_topics(ORDERS).topics[ORDERS].partitions
        self.consumer.assign([TopicPartition(ORDERS, partition, self.offset) for partition in partitions])


class NoGroup(Assigns):
    """Never commits, and reads the whole topic at each start."""

    offset = OFFSET_BEGINNING

    def commit(self):
        self.producer.flush()


class BindsPort(Correct):
    """Cannot run twice at once."""

    def start(self):
        self.health = socket.create_server(("127.0.0.1", int(os.environ["PORT"])))
        super().start()


class NewProtocol(Correct):
    reading = {"group.protocol": "consumer"}


class Cooperative(Correct):
    reading = {"partition.assignment.strategy": "cooperative-sticky"}


class Static(Correct):
    reading = {"group.instance.id": "billing-1"}


class Slow(Correct):
    def pay(self, order, message):
        time.sleep(0.2)
        super().pay(order, message)


class Every25(Correct):
    """Commits when 25 records are uncommitted, when it loses its partitions, and when it stops."""

    batch, every, uncommitted = 5, 25, 0

    def start(self):
        self.consumer.subscribe([ORDERS], on_revoke=lambda *_: self.commit())

    def handle_all(self, messages):
        for message in messages:
            self.handle(message)
        self.uncommitted += len(messages)
        if self.uncommitted >= self.every:
            self.commit()

    def commit(self):
        if self.uncommitted > 0:
            self.uncommitted = 0
            super().commit()

    def stop(self):
        self.commit()


def execute(statement, *values):
    """Runs a statement in the SQLite file that $DATABASE names, which paid.py prints."""
    database = sqlite3.connect(os.environ["DATABASE"], timeout=60, isolation_level=None)
    try:
        database.executescript("pragma journal_mode=wal; pragma synchronous=off")
        database.execute("create table if not exists paid (id, partition, offset, unique (partition, offset))")
        return database.execute(statement, values).fetchall()
    finally:
        database.close()


class Deduplicates(Correct):
    """Remembers each order whose payment has been acknowledged, and does not pay it again."""

    def pay(self, order, message):
        if not execute("select id from paid where id = ?", order["id"]):
            super().pay(order, message)
            self.producer.flush()
            execute("insert into paid (id) values (?)", order["id"])


class Inserts(Correct):
    statement = "insert into paid (id) values (?1)"

    def pay(self, order, _):
        time.sleep(0.05)
        execute(self.statement, order["id"])


class Upserts(Inserts):
    statement = "insert into paid (id) select ?1 where not exists (select id from paid where id = ?1)"


class KeepsOffsets(Inserts):
    """Stores each input's offset in the row of its payment, and commits nothing to Kafka."""

    def start(self):
        self.consumer.subscribe([ORDERS], on_assign=self.resume)

    def resume(self, consumer, partitions):
        stored = dict(execute("select partition, max(offset) + 1 from paid group by partition"))
        for assigned in partitions:
            assigned.offset = stored.get(assigned.partition, OFFSET_BEGINNING)
        consumer.assign(partitions)

    def pay(self, order, message):
        time.sleep(0.05)
        execute("insert or ignore into paid values (?, ?, ?)", order["id"], message.partition(), message.offset())

    def commit(self):
        pass


class RandomId(Correct):
    """Has a new transactional id at each start. That is safe, since the group fences a member that it has dropped."""

    writing = {"transactional.id": f"{prefix}billing-{uuid.uuid4()}"}

    def start(self):
        self.producer.init_transactions()
        super().start()

    def handle_all(self, messages):
        self.producer.begin_transaction()
        super().handle_all(messages)

    def commit(self):
        offsets = self.consumer.position(self.consumer.assignment())
        self.producer.send_offsets_to_transaction(offsets, self.consumer.consumer_group_metadata())
        self.producer.commit_transaction()


# Each of these has one flaw.


class CommitsFirst(Correct):
    def handle_all(self, messages):
        self.commit()
        for message in messages:
            self.handle(message)
        self.producer.flush()


class Pool(Correct):
    """Hands its records to workers, and commits automatically."""

    reading = {"enable.auto.commit": True}
    workers = ThreadPoolExecutor(2)

    def handle_all(self, messages):
        for message in messages:
            self.workers.submit(self.handle, message)

    def stop(self):
        self.workers.shutdown()
        self.producer.flush()


class PoolInserts(Pool, Inserts):
    pass


class NoFlush(Correct):
    """Flushes and commits two seconds after a record comes. When it stops, it only commits."""

    due = None

    def handle_all(self, messages):
        for message in messages:
            self.handle(message)
        self.due = self.due or time.monotonic() + 2

    def after_poll(self):
        if self.due and self.due < time.monotonic():
            self.due = None
            self.commit()

    def stop(self):
        if self.due:
            self.consumer.commit(asynchronous=False)


class IgnoresErrors(Correct):
    def check(self, error, _):
        pass


class LeaderAcks(Correct):
    writing = {"enable.idempotence": False, "acks": 1}


class DropsBatch(Correct):
    def handle_all(self, messages):
        try:
            orders = [self.parse(message.value()) for message in messages]
        except ValueError as error:
            print("skipping a batch that cannot be parsed:", error)
            orders = []
        for order, message in zip(orders, messages):
            self.pay(order, message)
        self.commit()


class NoCommitOnRevoke(Every25):
    """Commits so seldom that a rebalance always finds uncommitted records."""

    every = 100

    def start(self):
        self.consumer.subscribe([ORDERS])


class CooperativeNoCommit(NoCommitOnRevoke, Cooperative):
    pass


class CommitsOutside(RandomId):
    """Writes in a transaction, but commits its offsets after it."""

    def commit(self):
        self.producer.commit_transaction()
        Correct.commit(self)


class Unfenced(RandomId):
    """Has a new transactional id at each start, and its commits do not say which member makes them."""

    def start(self):
        outsider = Consumer({"group.id": prefix + "billing"})
        self.group = outsider.consumer_group_metadata()
        super().start()

    def commit(self):
        self.producer.send_offsets_to_transaction(self.consumer.position(self.consumer.assignment()), self.group)
        self.producer.commit_transaction()


globals()[variant]().run()
