package connfile_test

import (
	"strings"
	"testing"

	"batchscope/kafka/config/settings"
	"batchscope/kafka/kafkatest"
)

func TestALoginLeavesTheMachineWithoutTLSOnlyWhenAskedTo(t *testing.T) {
	const login = "== .env\nKAFKA_SASL_MECHANISM=PLAIN\nKAFKA_USERNAME=u\nKAFKA_PASSWORD=hunter\nKAFKA_BROKERS="
	const asks, plaintext = "without TLS|security.protocol=SASL_SSL", "security.protocol=sasl_plaintext"
	checkProjects(t, []project{
		{name: "remote", files: login + "remote.test:1", refusal: asks},
		{name: "one of several", files: login + "localhost:1,remote.test:1", refusal: asks},
		{name: "a scheme that is no protocol", files: login + "kafka+ssl://remote.test:1", refusal: asks},
		{name: "by -b", files: login + "localhost:1", typed: "bootstrap.servers=remote.test:1", refusal: asks},
		{name: "loopback", files: login + "localhost:1,127.0.0.2:1,[::1]:1", want: plaintext},
		{name: "by -X", files: login + "remote.test:1", typed: plaintext, want: plaintext},
		{name: "by a switch", files: login + "remote.test:1\nKAFKA_SSL=false", want: plaintext},
		{name: "by a prefix", files: login + "localhost:1", typed: "bootstrap.servers=SASL_SSL://remote.test:1",
			want: "security.protocol=sasl_ssl"},
		{name: "mixed prefixes", files: login + "SASL_PLAINTEXT://a:1,SASL_SSL://b:1", refusal: "SASL_SSL://"},
		{name: "switches that differ", files: login + "a:1\nKAFKA_SSL=true\nKAFKA_TLS=false",
			refusal: "KAFKA_SSL|KAFKA_TLS"},
		{name: "Quarkus", files: "== a.properties\nkafka.bootstrap.servers=remote.test:1\nkafka.sasl.mechanism=PLAIN", refusal: asks},
		{name: ".NET", files: "== appsettings.json\n" +
			`{"BootstrapServers": "remote.test:1", "SaslMechanism": "Plain"}`, refusal: asks},
	})
}

func TestKeysGoWhereTheFilesOwnClientPutsThem(t *testing.T) {
	const crc32, murmur2 = "partitioner=crc32", "partitioner=murmur2"
	const kcat, java = "== kcat.conf\nbootstrap.servers=a:1\n", "== client.properties\nbootstrap.servers=a:1\n"
	const custom = java + "partitioner.class=com.acme.Mine"
	checkProjects(t, []project{
		{name: "kcat", files: kcat, want: crc32},
		{name: "kcat's choice", files: kcat + "partitioner=murmur2_random", want: murmur2},
		{name: "consistent", files: kcat + "topic.partitioner=consistent", want: crc32},
		{name: "cleared by a preset", files: kcat, typed: "partitioner=", want: crc32},
		{name: "Java's names in a .conf", files: kcat + "sasl.jaas.config=J", want: murmur2},
		{name: "librdkafka's names", files: java + "sasl.mechanisms=PLAIN", want: crc32},
		{name: "both families' names", files: java + "sasl.mechanisms=PLAIN\nmax.block.ms=1", refusal: "CRC-32|murmur2"},
		{name: "only a login's name", files: java + "sasl.username=u", want: murmur2},
		{name: "librdkafka's names in .env", files: "== .env\nKAFKA_SSL_CA_LOCATION=/ca", refusal: "CRC-32|murmur2"},
		{name: "Java", files: java, want: murmur2},
		{name: "Java's old default", want: murmur2,
			files: java + "partitioner.class=org.apache.kafka.clients.producer.internals.DefaultPartitioner"},
		{name: "keys ignored", files: java + "partitioner.ignore.keys=true", want: "partitioner=round-robin"},
		{name: "a class", files: custom, refusal: "partitioner.class|com.acme.Mine"},
		{name: "a class and a preset", files: custom, typed: "partitioner=", refusal: "com.acme.Mine"},
		{name: "a class replaced", files: custom, typed: crc32, want: crc32},
		{name: "unset", files: "== a.yml\nspring.kafka.producer.properties.partitioner.class: ${P}",
			refusal: "P is not set"},
		{name: "Camel's", files: "== a.yml\ncamel.component.kafka.partitioner: com.acme.Mine", refusal: "com.acme.Mine"},
		{name: "a channel's", refusal: "outgoing.o.partitioner.class",
			files: "== a.properties\nkafka.bootstrap.servers=a:1\nmp.messaging.outgoing.o.partitioner.class=com.acme.Mine"},
		{name: "a binding's", refusal: "partition-key-expression",
			files: "== a.properties\nspring.kafka.bootstrap-servers=a:1\n" +
				"spring.cloud.stream.bindings.out.producer.partition-key-expression=payload.id"},
	})
}

func TestAnApplicationsIdentityIsNotBorrowed(t *testing.T) {
	const file = "== app.properties\ntransactional.id=orders\nclient.id=orders\ngroup.id=orders\noutput.topic=orders"
	checkProjects(t, []project{
		{name: "an application", files: file, want: "client.id=batchscope group.id= output.topic="},
		{name: "typed", files: file, typed: "transactional.id=orders group.id=g",
			want: "transactional.id=orders group.id=g"},
		{name: "a framework", files: "== a.yml\nspring.kafka.client-id: orders", want: "client.id=batchscope"},
		{name: "a tool's file", files: "== client.properties\nclient.id=mine", want: "client.id=mine"},
	})
	for files, prefix := range map[string]string{
		file: "orders-batchscope-", "== .env\nKAFKA_TRANSACTIONAL_ID=orders": "orders-batchscope-",
		"== a.yml\nspring.kafka.producer.properties.transactional.id: ${POD}": "batchscope-",
	} {
		ids := map[string]bool{}
		for range 2 {
			chosen, err := project{files: files}.load(t)
			kafkatest.Must(t, err)
			id := chosen.Value(settings.TransactionalID)
			kafkatest.Equal(t, id+" begins with "+prefix, strings.HasPrefix(id, prefix), true)
			ids[id] = true
		}
		kafkatest.Equal(t, "different ids", len(ids), 2)
	}
}
