"""Consumers in confluent-kafka that each have one flaw, and correct ones that look like them.

usage: consumer.py BOOTSTRAP GROUP INPUT OUTPUT WAY COUNT [SETTING=VALUE...]

Each handles orders in the way that WAY names, and prints the id of each order that it has handled.
It ends after COUNT orders, or when its standard input is closed. With COUNT 0 it only waits for that.
"""

import json
import os
import queue
import sys
import threading
import time

from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition

bootstrap, group, source, target, way, count = sys.argv[1:7]
count = int(count)
settings = {
    "bootstrap.servers": bootstrap,
    "client.id": "app",
    "group.id": group,
    "auto.offset.reset": "earliest",
    "enable.auto.commit": False,
    # These only make the runs short.
    "auto.commit.interval.ms": 100,
    "heartbeat.interval.ms": 200,
    "fetch.wait.max.ms": 50,
}
settings.update(pair.split("=", 1) for pair in sys.argv[7:])
consumer = Consumer(settings)
producer = Producer({"bootstrap.servers": bootstrap, "client.id": "writer"})
closed = threading.Event()


def messages(before_poll=lambda: None, **callbacks):
    consumer.subscribe([source], **callbacks)
    seen = 0
    while not closed.is_set() and (count == 0 or seen < count):
        before_poll()
        message = consumer.poll(0.05)
        if message is not None and message.error() is None:
            seen += 1
            yield message


def handle(message):
    order = json.loads(message.value())
    if order["total"] > 0:
        producer.produce(target, json.dumps({"order_id": order["order_id"], "paid": order["total"]}))
        producer.flush()
    print(order["order_id"])


def after(message):
    return TopicPartition(source, message.partition(), message.offset() + 1)


def commit(offsets):
    try:
        consumer.commit(offsets=list(offsets), asynchronous=False)
    except KafkaException as refusal:
        print(refusal, file=sys.stderr)


def pool(store_when_done):
    """Hands the orders to a worker, and crashes when that has done 18 of them."""
    work, done = queue.Queue(), queue.Queue()

    def worker():
        for _ in range(18):
            message = work.get()
            time.sleep(0.05)
            handle(message)
            done.put(message)
        os._exit(1)

    def store():
        while store_when_done and not done.empty():
            consumer.store_offsets(done.get())

    threading.Thread(target=worker).start()
    for message in messages(before_poll=store):
        work.put(message)


def commit_each():
    for message in messages():
        handle(message)
        commit([after(message)])


def commit_first():
    for message in messages():
        commit([after(message)])
        handle(message)


def commit_own_offset():
    for message in messages():
        handle(message)
        commit([TopicPartition(source, message.partition(), message.offset())])


def on_bad_order(react):
    for message in messages():
        try:
            handle(message)
        except ValueError:
            if not react(message):
                continue
        commit([after(message)])


def seek_back(message):
    consumer.seek(TopicPartition(source, message.partition(), message.offset()))
    return False


def dead_letter(message):
    producer.produce(target, message.value())
    producer.flush()
    return True


def commit_seldom(when_revoked):
    """Commits after every 50 orders."""
    done = {}

    def revoked(*_):
        if when_revoked and done:
            commit(done.values())
        done.clear()

    for n, message in enumerate(messages(on_revoke=revoked), 1):
        handle(message)
        done[message.partition()] = after(message)
        if n % 50 == 0:
            commit(done.values())


def commit_all(forget_revoked):
    """Commits all the offsets that it has saved, after each order and when it ends."""
    done = {}

    def revoked(*_):
        if forget_revoked:
            done.clear()

    for message in messages(on_revoke=revoked):
        handle(message)
        done[message.partition()] = after(message)
        commit(done.values())
    if done:
        commit(done.values())


def rewind():
    """Goes back to the start on purpose, once, after five orders."""
    for n, message in enumerate(messages(), 1):
        print(message.offset())
        commit([after(message)])
        if n == 5:
            consumer.seek(TopicPartition(source, message.partition(), 0))


ways = {
    "pool": lambda: pool(store_when_done=False),
    "pool-that-stores": lambda: pool(store_when_done=True),
    "commit-each": commit_each,
    "commit-first": commit_first,
    "commit-own-offset": commit_own_offset,
    "seek-back": lambda: on_bad_order(seek_back),
    "dead-letter": lambda: on_bad_order(dead_letter),
    "commit-seldom": lambda: commit_seldom(when_revoked=False),
    "commit-when-revoked": lambda: commit_seldom(when_revoked=True),
    "keep-revoked": lambda: commit_all(forget_revoked=False),
    "forget-revoked": lambda: commit_all(forget_revoked=True),
    "rewind": rewind,
}


def await_end_of_input():
    while os.read(0, 1):
        pass
    closed.set()


if count == 0:
    threading.Thread(target=await_end_of_input, daemon=True).start()
try:
    ways[way]()
finally:
    consumer.close()
