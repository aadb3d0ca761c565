"""Clients in confluent-kafka that stop reading or never send, and correct ones that look like them.

usage: confluent.py ROLE BOOTSTRAP TOPIC GROUP [NAME=VALUE...]

Each prints its role once it has done its part, and then lives until its input ends.
"""

import sys

from confluent_kafka import Consumer, Producer
from confluent_kafka.admin import AdminClient

role, bootstrap, topic, group = sys.argv[1:5]
settings = {"bootstrap.servers": bootstrap, **dict(word.split("=") for word in sys.argv[5:])}


def first_record():
    consumer = Consumer({"group.id": group, "auto.offset.reset": "earliest", **settings})
    consumer.subscribe([topic])
    while consumer.poll(0.2) is None:
        pass
    return consumer


def hang():
    consumer = first_record()
    print(role)
    sys.stdin.read()
    consumer.close()


def read():
    consumer = first_record()
    print(role)
    while True:
        consumer.poll(0.2)


def pause():
    consumer = first_record()
    consumer.pause(consumer.assignment())
    print(role)
    while True:
        consumer.poll(0.2)


def unsubscribe():
    consumer = first_record()
    consumer.unsubscribe()
    while consumer.assignment():
        consumer.poll(0.2)
    print(role)
    sys.stdin.read()


def close():
    first_record().close()
    print(role)
    sys.stdin.read()


def forget():
    producer = Producer({"linger.ms": 60000, **settings})
    producer.produce(topic, b"order")
    print(role)
    sys.stdin.read()
    return producer


def flush():
    forget().flush()


def describe():
    AdminClient(settings).list_topics(timeout=30)
    consumer = Consumer({"group.id": group, **settings})
    consumer.list_topics(topic, timeout=30)
    consumer.close()
    print(role)


roles = [hang, read, pause, unsubscribe, close, forget, flush, describe]
{function.__name__: function for function in roles}[role]()
