package connfile_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"batchscope/kafka/config/connfile"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/kafkatest"
)

// project is an application's files, each after a line "== name". The first is the one that is given to -F.
type project struct {
	name, files string
	// variables and typed are name=value pairs: the environment, and -X.
	variables, typed string
	// want lists the settings that result. refusal lists, between bars, what the error says if there is one.
	want, refusal string
}

func (p project) load(t *testing.T) (settings.Settings, error) {
	t.Helper()
	folder, first := t.TempDir(), ""
	for _, file := range strings.Split(strings.ReplaceAll(p.files, "\t", ""), "== ")[1:] {
		name, text, _ := strings.Cut(file, "\n")
		path := filepath.Join(folder, name)
		kafkatest.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		kafkatest.Must(t, os.WriteFile(path, []byte(text), 0o600))
		first = cmp.Or(first, path)
	}
	variables := map[string]string{}
	for pair := range strings.FieldsSeq(p.variables) {
		name, value, _ := strings.Cut(pair, "=")
		variables[name] = value
	}
	typed, err := settings.ParsePairs(strings.Fields(p.typed)...)
	kafkatest.Must(t, err)
	file, err := connfile.ReadFor(settings.BrokersIn(typed).Value, first,
		func(name string) string { return variables[name] })
	if err != nil {
		return settings.Settings{}, err
	}
	return settings.Settings{}.Apply(append(file.Entries, typed...)...)
}

func checkProjects(t *testing.T, projects []project) {
	t.Helper()
	for _, p := range projects {
		t.Run(p.name, func(t *testing.T) {
			chosen, err := p.load(t)
			if p.refusal != "" {
				err = cmp.Or(err, chosen.KeyRefusal())
				kafkatest.Says(t, err, strings.Split(p.refusal, "|")...)
				kafkatest.Equal(t, "a secret shows in "+err.Error(), strings.Contains(err.Error(), "hunter"), false)
				return
			}
			kafkatest.Must(t, err)
			for pair := range strings.FieldsSeq(p.want) {
				name, want, _ := strings.Cut(pair, "=")
				kafkatest.Equal(t, name, chosen.Value(name), want)
			}
		})
	}
}

func TestSpringsClientsKeepTheirOwnClusterAndLogin(t *testing.T) {
	const common = "== application.properties\nspring.kafka.bootstrap-servers=a:1\n"
	const elsewhere = common + `spring.kafka.consumer.bootstrap-servers=b:1
		spring.kafka.consumer.properties.sasl.password=hunter-b
		spring.kafka.consumer.properties.schema.registry.url=http://b
		spring.kafka.consumer.isolation-level=read-uncommitted`
	checkProjects(t, []project{
		{name: "a consumer elsewhere", files: elsewhere,
			want: "bootstrap.servers=a:1 sasl.password= schema.registry.url= isolation.level=read_uncommitted"},
		{name: "its brokers asked for", files: elsewhere, typed: "bootstrap.servers=B:1", want: "sasl.password=hunter-b"},
		{name: "a consumer's other login", files: common + `spring.kafka.properties.sasl.jaas.config=A
			spring.kafka.consumer.properties.sasl.jaas.config=B
			spring.kafka.consumer.properties.sasl.username=b`, want: "sasl.jaas.config=A sasl.username="},
		{name: "only the consumer logs in", files: common + `spring.kafka.security.protocol=SASL_PLAINTEXT
			spring.kafka.consumer.security.protocol=SASL_SSL
			spring.kafka.consumer.properties.sasl.jaas.config=B`, want: "sasl.jaas.config=B security.protocol=sasl_ssl"},
		{name: "only the consumer has brokers", files: `== application.properties
			spring.kafka.consumer.bootstrap-servers=b:1
			spring.kafka.producer.acks=1`, want: "bootstrap.servers=b:1 acks=1"},
		{name: "a producer elsewhere", files: common + "spring.kafka.producer.bootstrap-servers=p:1",
			want: "bootstrap.servers=p:1"},
		{name: "each has its own", files: elsewhere + "\nspring.kafka.producer.bootstrap-servers=p:1",
			refusal: "producer.bootstrap-servers: it is p:1|consumer.bootstrap-servers is b:1|-b"},
		{name: "a third address gets neither login", files: elsewhere + "\nspring.kafka.producer.bootstrap-servers=p:1",
			typed: "bootstrap.servers=c:1", refusal: "only some of the file's clusters"},
		{name: "properties beat typed keys", files: common + `spring.kafka.producer.properties.acks=1
			spring.kafka.producer.acks=0
			spring.kafka.properties.security.protocol=SSL
			spring.kafka.security.protocol=PLAINTEXT
			spring.kafka.producer.retries=7
			spring.kafka.properties.retries=8`, want: "acks=1 security.protocol=ssl retries=7"},
		{name: "brokers in properties", files: common + "spring.kafka.properties[bootstrap.servers]=b:1",
			refusal: "a:1|b:1"},
		{name: "the application's own key", files: common + "kafka.bootstrap-servers=b:1", refusal: "a:1|b:1"},
		{name: "its own key agrees", files: common + "kafka.brokers=${spring.kafka.bootstrap-servers}\nkafka.ssl=x",
			want: "bootstrap.servers=a:1 security.protocol=plaintext"},
	})
}

func TestSpringsFilesApplyInSpringsOrder(t *testing.T) {
	const key = "spring.kafka.bootstrap-servers"
	const yaml, properties = "== application.yml\n" + key + ": y:1\nspring.kafka.producer.acks: 1\n",
		"== application.properties\n" + key + "=p:1\n"
	checkProjects(t, []project{
		{name: "given the YAML", files: yaml + properties, want: "bootstrap.servers=p:1 acks=1"},
		{name: "given the properties", files: properties + yaml, want: "bootstrap.servers=p:1 acks=1"},
		{name: "the config folder", files: properties + "== config/application.yml\n" + key + ": c:1",
			want: "bootstrap.servers=c:1"},
		{name: "prod is not Spring's default", files: "== application.properties\nspring.application.name=a\n" +
			"kafka.bootstrap.servers=a:1\n== application-prod.properties\nkafka.bootstrap.servers=b:1",
			want: "bootstrap.servers=a:1"},
		{name: "imports", files: "== application.properties\nspring.config.import=classpath:one.yml,optional:absent.yml\n" +
			key + "=p:1\n== one.yml\nspring.config.import: two.yml\n" + key + ": one:1\n" +
			"== two.yml\nspring.config.import: one.yml\n" + key + ": two:1", want: "bootstrap.servers=two:1"},
		{name: "an import names the profile", files: properties + "spring.config.import=k.yml\n" +
			"== k.yml\nspring.profiles.active: eu\n== k-eu.yml\n" + key + ": eu:1", want: "bootstrap.servers=eu:1"},
		{name: "a profile's file beats an import", variables: "SPRING_PROFILES_ACTIVE=eu", want: "bootstrap.servers=eu:1",
			files: properties + "spring.config.import=k.yml\n== k.yml\n" + key + ": k:1\n== application-eu.yml\n" +
				key + ": eu:1"},
		{name: "a hint and a tree", want: "bootstrap.servers=e:1 sasl.password=s", files: "== application.properties\n" +
			"spring.config.import=optional:file:.env[.properties],configtree:secrets/\n" + key + "=${URL:p:1}\n" +
			"spring.kafka.properties.sasl.password=${kafka-secret}\n== .env\nURL=e:1\n== secrets/kafka-secret\ns\n"},
		{name: "a config server", files: properties + "spring.config.import=optional:configserver:http://u:hunter@c",
			refusal: "configserver:|-b p:1"},
		{name: "a config server and -b", files: properties + "spring.config.import=configserver:",
			typed: "bootstrap.servers=p:1", want: "bootstrap.servers=p:1"},
		{name: "a config server and a variable", files: properties + "spring.config.import=configserver:",
			variables: "SPRING_KAFKA_BOOTSTRAP_SERVERS=v:1", want: "bootstrap.servers=v:1"},
		{name: "a missing import", files: properties + "spring.config.import=gone.yml", refusal: "missing file|gone.yml"},
	})
}

func TestTheBinderComesBeforeSpringBoot(t *testing.T) {
	const producer = "== application.properties\nspring.kafka.producer.bootstrap-servers=p:1\n"
	const binder = "spring.cloud.stream.kafka.binder."
	const two = "== application.properties\nspring.kafka.bootstrap-servers=c:1\n" +
		"spring.cloud.stream.binders.a.environment." + binder + "brokers=a:1\n" +
		"spring.cloud.stream.binders.b.environment." + binder + "brokers=b:1\n" +
		"spring.cloud.stream.binders.b.environment." + binder + "configuration.sasl.password=hunter\n"
	checkProjects(t, []project{
		{name: "its brokers", files: producer + binder + "brokers=b:1", want: "bootstrap.servers=b:1"},
		{name: "its default", files: producer + binder + "brokers=localhost:9092", want: "bootstrap.servers=p:1"},
		{name: "its default host", files: producer + binder + "brokers=localhost", want: "bootstrap.servers=p:1"},
		{name: "another port", files: producer + binder + "brokers=localhost\n" + binder + "defaultBrokerPort=7",
			want: "bootstrap.servers=localhost:7"},
		{name: "its configuration", want: "acks=1 sasl.jaas.config=J sasl.username=", files: producer +
			"spring.kafka.producer.acks=0\n" + binder + "configuration.acks=1\n" + binder + "required-acks=all\n" +
			binder + "configuration.sasl.jaas.config=J\n" + binder + "jaas.options.username=u"},
		{name: "two binders", files: two, refusal: "a:1|b:1"},
		{name: "one asked for", files: two, typed: "bootstrap.servers=a:1", want: "sasl.password="},
		{name: "not the default one", files: two + "spring.cloud.stream.default-binder=a", typed: "bootstrap.servers=b:1",
			want: "sasl.password=hunter"},
	})
}

func TestQuarkusProfilesAndChannels(t *testing.T) {
	const main = "== application.properties\nkafka.bootstrap.servers=a:1\n"
	const prod = "== application-prod.properties\nkafka.bootstrap.servers=prod:1\n"
	const login = main + "kafka.security.protocol=SASL_SSL\nkafka.sasl.mechanism=PLAIN\n"
	const rabbit = "mp.messaging.incoming.r.username=u\nmp.messaging.incoming.r.password=hunter\n" +
		"mp.messaging.incoming.r.ssl.truststore.location=/r\n"
	const channel = main + "mp.messaging.incoming.k.bootstrap.servers=b:1\nmp.messaging.incoming.k.sasl.jaas.config=hunter\n"
	checkProjects(t, []project{
		{name: "prod by default", files: main + prod, want: "bootstrap.servers=prod:1"},
		{name: "another profile", files: main + prod, variables: "QUARKUS_PROFILE=dev", want: "bootstrap.servers=a:1"},
		{name: "the profile's file", variables: "QUARKUS_PROFILE=staging", want: "bootstrap.servers=file:1",
			files: main + "%staging.kafka.bootstrap.servers=key:1\n== application-staging.properties\nkafka.bootstrap.servers=file:1"},
		{name: "a variable", files: main + prod, variables: "KAFKA_BOOTSTRAP_SERVERS=v:1", want: "bootstrap.servers=v:1"},
		{name: "Micronaut has no default", files: main + "micronaut.application.name=m\n" + prod,
			want: "bootstrap.servers=a:1"},
		{name: "no sign of the framework", refusal: "a:1|prod:1|QUARKUS_PROFILE",
			files: "== application.yml\nkafka.bootstrap-servers: a:1\n== application-prod.yml\nkafka.bootstrap-servers: prod:1"},
		{name: "two formats", files: main + "== application.yaml\nkafka.bootstrap.servers: y:1", refusal: "a:1|y:1"},
		{name: "the project's .env", refusal: "a:1|e:1", files: "== src/main/resources/application.properties\n" +
			"kafka.bootstrap.servers=a:1\n== .env\nKAFKA_BOOTSTRAP_SERVERS=e:1"},
		{name: "other locations", files: main + "quarkus.config.locations=more.properties",
			refusal: "config.locations|-b a:1"},
		{name: "the connector", files: main + "mp.messaging.connector.smallrye-kafka.bootstrap.servers=c:1",
			want: "bootstrap.servers=c:1"},
		{name: "RabbitMQ", files: login + rabbit + "mp.messaging.incoming.r.connector=smallrye-rabbitmq",
			want: "sasl.username= sasl.password= ssl.truststore.location="},
		{name: "RabbitMQ unnamed", files: login + rabbit, want: "sasl.username= sasl.password= ssl.truststore.location="},
		{name: "a channel's login", files: login + "mp.messaging.outgoing.k.sasl.jaas.config=J", want: "sasl.jaas.config=J"},
		{name: "a channel elsewhere", files: channel, refusal: "a:1|b:1"},
		{name: "keeps its login", files: channel, typed: "bootstrap.servers=a:1", want: "sasl.jaas.config="},
		{name: "or is asked for", files: channel, typed: "bootstrap.servers=b:1", want: "sasl.jaas.config=hunter"},
		{name: "or is off", files: channel + "mp.messaging.incoming.k.enabled=false", want: "bootstrap.servers=a:1"},
	})
}

func TestCamelsOptionsAreUsed(t *testing.T) {
	const camel = "camel.component.kafka."
	const main = "== application.properties\n" + camel + "brokers=a:1\n" + camel + "security-protocol=SSL\n"
	checkProjects(t, []project{
		{name: "options", files: main + camel + "ssl-truststore-location=/t.jks\n" + camel + "request-required-acks=1\n" +
			camel + "sslKeystorePassword=k\n" + camel + "producer-batch-size=9\n" + camel + "ssl-truststore-type=JKS\n" +
			camel + "additional-properties[linger.ms]=7\n" + camel + "linger-ms=8\n" + camel +
			"schema-registry-u-r-l=http://r\n" +
			camel + "ssl-endpoint-algorithm=false",
			want: "ssl.truststore.location=/t.jks acks=1 ssl.keystore.password=k batch.size=9 linger.ms=7 " +
				"schema.registry.url=http://r ssl.endpoint.identification.algorithm=none"},
		{name: "unsupported", files: main + camel + "ssl-cipher-suites=A", refusal: "ssl.cipher.suites"},
		{name: "beside Spring", files: main + "spring.kafka.bootstrap-servers=b:1", refusal: "a:1|b:1"},
		{name: "with Spring", files: main + "spring.kafka.bootstrap-servers=a:1", want: "security.protocol=ssl"},
		{name: "variables", files: main, variables: "KAFKA_BOOTSTRAP_SERVERS=x:1 CAMEL_COMPONENT_KAFKA_BROKERS=v:1",
			want: "bootstrap.servers=v:1"},
	})
}

func TestAppsettingsIsReadAsDotNetReadsIt(t *testing.T) {
	const main = "== appsettings.json\n\ufeff" + `{ // A comment
		"Database": {"Password": "hunter"},
		"Messaging": {"Kafka": {"BootstrapServers": "a:1", "SecurityProtocol": "SaslSsl", "SaslMechanism": 3,
			"Sasl": {"Username": "u"}, "Producer": {"Acks": "Leader", "MessageTimeoutMs": 5000},
			"Consumer": {"GroupId": "g", "IsolationLevel": "ReadUncommitted"}, "SslEndpointIdentificationAlgorithm": ""}},
		"SchemaRegistry": {"Url": "http://r", "BasicAuthUserInfo": "r:s"},
	}
	`
	const production = "== appsettings.Production.json\n" + `{"messaging": {"kafka": {"bootstrapServers": "prod:1"}}}`
	const two = "== appsettings.json\n" + `{"Producer": {"BootstrapServers": "a:1", "SaslPassword": "hunter"},
		"Consumer": {"BootstrapServers": ["b:1"]}}`
	checkProjects(t, []project{
		{name: "sections", files: main, want: "bootstrap.servers=a:1 security.protocol=sasl_ssl sasl.mechanism=scram-sha-512 " +
			"sasl.username=u sasl.password= acks=1 delivery.timeout.ms=5000 isolation.level=read_uncommitted group.id= " +
			"partitioner=crc32 schema.registry.url=http://r basic.auth.user.info=r:s ssl.endpoint.identification.algorithm=https"},
		{name: "Production by default", files: main + production, want: "bootstrap.servers=prod:1 sasl.username=u"},
		{name: "another environment", files: main + production, variables: "ASPNETCORE_ENVIRONMENT=Development",
			want: "bootstrap.servers=a:1"},
		{name: "two environments", files: main, variables: "ASPNETCORE_ENVIRONMENT=A DOTNET_ENVIRONMENT=B",
			refusal: "is A|is B"},
		{name: "variables", files: main, variables: "Messaging__Kafka__SaslPassword=p MESSAGING__KAFKA__BOOTSTRAPSERVERS=v:1",
			want: "bootstrap.servers=v:1 sasl.password=p"},
		{name: "two clusters", files: two, refusal: "a:1|b:1"},
		{name: "one asked for", files: two, typed: "bootstrap.servers=b:1", want: "sasl.password="},
		{name: "a numbered partitioner", files: "== appsettings.json\n" + `{"BootstrapServers": "a:1", "Partitioner": 4}`,
			want: "partitioner=murmur2"},
		{name: "broken", files: "== appsettings.json\n{\n\"Password\": hunter}", refusal: "line 2: this is not valid JSON"},
	})
}

func TestDotenvGivesWayToTheEnvironment(t *testing.T) {
	const file = "== .env\nKAFKA_BROKERS=a:1\nKAFKA_SASL_PASSWORD=\n"
	checkProjects(t, []project{
		{name: "the same variables", files: file, variables: "KAFKA_BROKERS=v:1 KAFKA_SASL_PASSWORD=p${x}",
			want: "bootstrap.servers=v:1 sasl.password=p${x}"},
		{name: "other variables", files: file, variables: "KAFKA_BOOTSTRAP_SERVERS=v:1", want: "bootstrap.servers=a:1"},
		{name: "two names", files: file + "KAFKA_BOOTSTRAP_SERVERS=b:1", refusal: "a:1|b:1"},
		{name: "two names that agree", files: file + "SPRING_KAFKA_BOOTSTRAP_SERVERS=${KAFKA_BROKERS}",
			want: "bootstrap.servers=a:1"},
	})
}
