"""Takes a payment for each order. See checkout.py.

An order in CHF succeeds at its second try. One in XXX is tried three times, and becomes a dead letter.
"""

import json
import sys
import time
import uuid

from confluent_kafka import Consumer, Producer

BACKOFF_SECONDS = 0.3

bootstrap, prefix = sys.argv[1:]
producer = Producer({"bootstrap.servers": bootstrap})
consumer = Consumer(
    {
        "bootstrap.servers": bootstrap,
        "group.id": prefix + "billing",
        "auto.offset.reset": "earliest",
        "auto.commit.interval.ms": 200,
        "heartbeat.interval.ms": 300,
    }
)


def handle(message):
    order = json.loads(message.value())
    retries = int(dict(message.headers() or []).get("retry-count", 0))
    if order["currency"] == "XXX" or order["currency"] == "CHF" and retries == 0:
        headers = {"original-topic": prefix + "orders", "error": "unknown currency " + order["currency"]}
        headers["retry-count"] = str(min(retries + 1, 2))
        topic = "orders.retry" if retries < 2 else "orders.dlq"
        producer.produce(prefix + topic, key=message.key(), value=message.value(), headers=headers)
    else:
        payment = {"payment_id": "pay-" + uuid.uuid4().hex[:12], "order_id": order["order_id"], "amount": order["total"]}
        producer.produce(prefix + "payments", key=payment["payment_id"], value=json.dumps(payment))
    producer.flush()


consumer.subscribe([prefix + "orders", prefix + "orders.retry"])
waiting = []
while True:
    message = consumer.poll(0.05)
    if message is not None and message.error() is None:
        if message.topic().endswith(".retry"):
            waiting.append((time.monotonic() + BACKOFF_SECONDS, message))
        else:
            handle(message)
    while waiting and waiting[0][0] <= time.monotonic():
        handle(waiting.pop(0)[1])
