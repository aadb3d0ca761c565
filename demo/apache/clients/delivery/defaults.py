"""Takes a payment for each order, with the defaults of confluent-kafka. It can lose orders."""

import json
import os
import signal
import sys
import threading

from confluent_kafka import Consumer, Producer

bootstrap, prefix = sys.argv[1], os.getenv("PREFIX", "")
stopping = threading.Event()
signal.signal(signal.SIGTERM, lambda *_: stopping.set())

producer = Producer({
    "bootstrap.servers": bootstrap,
})
consumer = Consumer({
    "bootstrap.servers": bootstrap,
    "group.id": prefix + "billing",
})


def check(error, _):
    if error:
        print("could not send a payment:", error)


def pay(message):
    order = json.loads(message.value())
    payment = json.dumps({"order": order["id"], "status": "paid"})
    producer.produce(prefix + "payments", payment, message.key(), on_delivery=check)


consumer.subscribe([prefix + "orders"])
while not stopping.is_set():
    messages = [message for message in consumer.consume(100, 0.2) if not message.error()]
    for message in messages:
        pay(message)
    producer.poll(0)

producer.flush()
consumer.close()
