"""A producer and a consumer in each of the two Python libraries. See run."""

import sys


def lines():
    return (line.rstrip(b"\n").split(b":", 1) for line in sys.stdin.buffer)


def confluent_produce(bootstrap, topic, *settings):
    from confluent_kafka import Producer

    producer = Producer({"bootstrap.servers": bootstrap, **dict(s.split("=", 1) for s in settings)})
    for key, value in lines():
        producer.produce(topic, key=key, value=value)
        producer.poll(0)
    sys.exit(producer.flush())


def confluent_consume(bootstrap, topic, group, *settings):
    from confluent_kafka import Consumer

    defaults = {"bootstrap.servers": bootstrap, "group.id": group, "auto.offset.reset": "earliest"}
    consumer = Consumer({**defaults, **dict(s.split("=", 1) for s in settings)})
    consumer.subscribe([topic])
    while True:
        message = consumer.poll(1)
        if message is not None and message.error() is None:
            print(message.value().decode())


def python_produce(bootstrap, topic):
    from kafka import KafkaProducer

    producer = KafkaProducer(bootstrap_servers=bootstrap)
    for sent in [producer.send(topic, key=key, value=value) for key, value in lines()]:
        sent.get()
    producer.close()


def python_consume(bootstrap, topic, group):
    from kafka import KafkaConsumer

    for message in KafkaConsumer(topic, bootstrap_servers=bootstrap, group_id=group, auto_offset_reset="earliest"):
        print(message.value.decode())


{
    ("confluent-kafka", "produce"): confluent_produce,
    ("confluent-kafka", "consume"): confluent_consume,
    ("kafka-python", "produce"): python_produce,
    ("kafka-python", "consume"): python_consume,
}[sys.argv[1], sys.argv[2]](*sys.argv[3:])
