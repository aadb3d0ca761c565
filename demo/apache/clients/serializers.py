"""Confluent's own serializers, against a real registry.

usage: serializers.py write URL TOPIC          print a line for each kind: the kind, and its bytes in hex
       serializers.py read URL TOPIC KIND HEX  fail unless the bytes hold the value that write writes

Each schema has a reference, a map, nested types and a logical type. Its subject is TOPIC-KIND-value.
"""
import datetime
import decimal
import importlib
import json
import pathlib
import sys
import tempfile

import grpc_tools
from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from grpc_tools import protoc

role, url, topic = sys.argv[1:4]
registry = SchemaRegistryClient({"url": url})
noon = datetime.datetime(2026, 3, 1, 12, tzinfo=datetime.timezone.utc)


def referring(kind, name, inner, outer):
    subject = f"{topic}-{kind}-address"
    registry.register_schema(subject, Schema(json.dumps(inner), kind))
    return Schema(json.dumps(outer), kind, [SchemaReference(name, subject, 1)])


def avro():
    address = {"type": "record", "name": "Address", "namespace": "shop", "fields": [{"name": "city", "type": "string"}]}
    schema = referring("AVRO", "shop.Address", address, {"type": "record", "name": "Order", "namespace": "shop", "fields": [
        {"name": "to", "type": "shop.Address"},
        {"name": "counts", "type": {"type": "map", "values": "int"}},
        {"name": "price", "type": {"type": "bytes", "logicalType": "decimal", "precision": 6, "scale": 2}},
        {"name": "at", "type": ["null", {"type": "long", "logicalType": "timestamp-millis"}]},
    ]})
    value = {"to": {"city": "Казань"}, "counts": {"a": 1}, "price": decimal.Decimal("40.58"), "at": noon}
    return value, AvroSerializer(registry, schema), AvroDeserializer(registry)


def json_schema():
    address = {"type": "object", "properties": {"city": {"type": "string", "pattern": "^(?!x)"}}}
    schema = referring("JSON", "address.json", address, {"title": "Order", "type": "object", "properties": {
        "to": {"$ref": "address.json"},
        "counts": {"type": "object", "additionalProperties": {"type": "integer"}},
        "at": {"type": "string", "format": "date-time"},
    }})
    value = {"to": {"city": "Казань"}, "counts": {"a": 1}, "at": "2026-03-01T12:00:00Z"}
    return value, JSONSerializer(schema, registry), JSONDeserializer(None, schema_registry_client=registry)


def protobuf():
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        (folder / "address.proto").write_text('syntax = "proto3"; package shop; message Address { string city = 1; }')
        (folder / "order.proto").write_text("""syntax = "proto3"; package shop;
            import "address.proto"; import "google/protobuf/timestamp.proto";
            message Basket {
              map<string, string> tags = 1;
              message Order { Address to = 1; map<string, int32> counts = 2; google.protobuf.Timestamp at = 3; }
            }""")
        standard = pathlib.Path(grpc_tools.__file__).parent / "_proto"
        assert protoc.main(["protoc", f"-I{folder}", f"-I{standard}", f"--python_out={folder}", "address.proto", "order.proto"]) == 0
        sys.path.append(name)
        order = importlib.import_module("order_pb2").Basket.Order
    value = order(to={"city": "Казань"}, counts={"a": 1}, at=noon)
    return value, ProtobufSerializer(order, registry), ProtobufDeserializer(order)


kinds = {"avro": avro, "json": json_schema, "protobuf": protobuf}
for kind in kinds if role == "write" else [sys.argv[4]]:
    value, serialize, deserialize = kinds[kind]()
    context = SerializationContext(f"{topic}-{kind}", MessageField.VALUE)
    if role == "write":
        print(kind, serialize(value, context).hex())
    else:
        read = deserialize(bytes.fromhex(sys.argv[5]), context)
        assert read == value, read
