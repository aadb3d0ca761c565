"""Takes a payment for each order, exactly once. It exits if a transaction fails, and expects to be restarted."""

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
    "transactional.id": prefix + "billing-1",
})
consumer = Consumer({
    "bootstrap.servers": bootstrap,
    "group.id": prefix + "billing",
    "auto.offset.reset": "earliest",
    "enable.auto.commit": False,
})


def pay(message):
    try:
        order = json.loads(message.value())
    except ValueError as error:
        print("skipping an order that cannot be parsed:", error)
        return
    payment = json.dumps({"order": order["id"], "status": "paid"})
    producer.produce(prefix + "payments", payment, message.key())


producer.init_transactions()
consumer.subscribe([prefix + "orders"])
while not stopping.is_set():
    messages = [message for message in consumer.consume(100, 0.2) if not message.error()]
    if not messages:
        continue
    producer.begin_transaction()
    for message in messages:
        pay(message)
    offsets = consumer.position(consumer.assignment())
    producer.send_offsets_to_transaction(offsets, consumer.consumer_group_metadata())
    producer.commit_transaction()

consumer.close()
