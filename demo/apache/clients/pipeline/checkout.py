"""The start of a pipeline whose services use three client libraries, with their default client ids.

    checkout.py -> orders -> billing.py -> payments -> Shipping.java -> shipments
                      |          |-> orders.retry, which billing.py reads too
                      |          '-> orders.dlq
                      '-> mailer.js -> emails

Each service takes BOOTSTRAP and a PREFIX for the names of its topics and its group. This one places an order for
each line of its input, which is an order's id and a currency.
"""

import json
import random
import sys
import time

from confluent_kafka import Producer

bootstrap, prefix = sys.argv[1:]
producer = Producer({"bootstrap.servers": bootstrap})
for line in sys.stdin:
    order_id, currency = line.split()
    customer_id = f"customer-{random.randint(1, 9)}"
    order = {
        "order_id": order_id,
        "customer_id": customer_id,
        "store_id": "store-central",
        "total": random.randint(500, 90000) / 100,
        "currency": currency,
    }
    producer.produce(prefix + "orders", key=customer_id, value=json.dumps(order))
    producer.poll(0)
    time.sleep(0.03)
sys.exit(producer.flush())
