"""Takes a payment for each order, at least once. This is the cure for defaults.py."""

import json
import os
import signal
import sys
import threading

from confluent_kafka import Consumer, KafkaException, Producer

bootstrap, prefix = sys.argv[1], os.getenv("PREFIX", "")
stopping = threading.Event()
signal.signal(signal.SIGTERM, lambda *_: stopping.set())

producer = Producer({
    "bootstrap.servers": bootstrap,
    "enable.idempotence": True,
})
consumer = Consumer({
    "bootstrap.servers": bootstrap,
    "group.id": prefix + "billing",
    "auto.offset.reset": "earliest",
    "enable.auto.commit": False,
})


def check(error, _):
    if error:
        raise KafkaException(error)


def pay(message):
    try:
        order = json.loads(message.value())
    except ValueError as error:
        print("skipping an order that cannot be parsed:", error)
        return
    payment = json.dumps({"order": order["id"], "status": "paid"})
    producer.produce(prefix + "payments", payment, message.key(), on_delivery=check)


consumer.subscribe([prefix + "orders"])
while not stopping.is_set():
    messages = [message for message in consumer.consume(100, 0.2) if not message.error()]
    for message in messages:
        pay(message)
    if messages:
        producer.flush()
        consumer.commit(asynchronous=False)

consumer.close()
