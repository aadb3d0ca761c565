package cli_test

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"batchscope/kafka/kafkatest"
)

func TestASendWithAnApplicationsFileLeavesItsTransactionAlone(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, folder := b.Topic(1), kafkatest.NewFolder(t)
	application := b.Begin(topic, kafkatest.Values(0, "theirs")...)
	file := folder.Write("app.properties", "bootstrap.servers="+b.Bootstrap(), "transactional.id="+application.ID)
	config := []string{"BATCHSCOPE_CONFIG", folder.Write("config.toml", "[profiles.app]", `file = "app.properties"`)}

	shell{t: t}.run("produce", topic, "-F", file, "--value", "ours").exits(0, application.ID+"-batchscope-", "committed")
	withVariables(t, config, "produce", topic, "--profile", "app", "--value", "ours").exits(0, "committed")
	shell{t: t}.run("compare", topic, "-F", file, "--a", "linger.ms=0", "--records", "2").exits(0)
	application.Commit()
}

func TestAKeyedSendFollowsTheFilesPartitionerOrIsRefused(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	sh, topic, folder := on(t, b), b.Topic(12), kafkatest.NewFolder(t)
	kcat := folder.Write("kcat.conf", "linger.ms=0")
	custom := folder.Write("app.properties", "partitioner.class=com.acme.Mine")
	send := func(flags ...string) result {
		return sh.run(append([]string{"produce", topic, "--key", "foobar", "--value", "v", "--json"}, flags...)...)
	}
	send("-F", kcat).exits(0).objects()[0].has(t, "partition=5")
	send("-F", kcat, "--preset", "safe").exits(0).objects()[0].has(t, "partition=5")
	send("-F", custom).exits(1, "com.acme.Mine", "-X partitioner=")
	send("-F", custom, "--dry-run").exits(1, "com.acme.Mine")
	sh.run("code", topic, "--as", "java", "--key", "k", "-F", custom).exits(2, "com.acme.Mine")
	sh.run("consume", topic).exits(0).prints("v\nv\n")

	send("-F", custom, "-X", "partitioner=murmur2").exits(0).objects()[0].has(t, "partition=6")
	send("-F", custom, "--partition", "3").exits(0).objects()[0].has(t, "partition=3")
	sh.run("produce", topic, "--value", "no key", "-F", custom).exits(0)
}

func TestTheEnvironmentDoesNotMoveALoginToAnotherCluster(t *testing.T) {
	t.Parallel()
	guarded := kafkatest.Guarded(t, kfake.EnableSASL(), kfake.Superuser("PLAIN", "ann", "secret"))
	open, folder := kafkatest.Guarded(t), kafkatest.NewFolder(t)
	file := folder.Write(".env", "KAFKA_BROKERS="+guarded, "KAFKA_SASL_MECHANISM=PLAIN", "KAFKA_USERNAME=ann",
		"KAFKA_PASSWORD=secret")
	shell{t, open}.run("topics", "-F", file).exits(2, guarded, "$BATCHSCOPE_BROKERS is "+open)
	shell{t, open}.run("topics", "-F", file, "-b", guarded).exits(0)
	shell{t, guarded}.run("topics", "-F", file).exits(0)

	// The open cluster takes no login, so the command would fail if it were lent one.
	withVariables(t, []string{
		"BATCHSCOPE_CONFIG", folder.Write("config.toml", "[profiles.open]", `brokers = "`+open+`"`),
		"BATCHSCOPE_BROKERS", guarded, "BATCHSCOPE_SECURITY_PROTOCOL", "sasl_plaintext",
		"BATCHSCOPE_SASL_MECHANISM", "plain",
		"BATCHSCOPE_SASL_USERNAME", "ann", "BATCHSCOPE_SASL_PASSWORD", "secret",
	}, "topics", "--profile", "open").exits(0)
}
