//go:build apache

package cli_test

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"batchscope/kafka/batch/batchtest"
	"batchscope/kafka/kafkatest"
)

// toolRows runs one of Kafka's tools, and gives some columns of its rows that begin with a text.
func toolRows(b *kafkatest.Broker, start string, columns []int, args ...string) (rows []string) {
	for line := range strings.Lines(b.Run("", append([]string{"tool"}, args...)...)) {
		var cells []string
		for _, column := range columns {
			if fields := strings.Fields(line); strings.HasPrefix(line, start) && column < len(fields) {
				cells = append(cells, fields[column])
			}
		}
		if cells != nil {
			rows = append(rows, strings.Join(cells, " "))
		}
	}
	return slices.Sorted(slices.Values(rows))
}

// rows gives some fields of the objects whose first such field begins with a text.
func (r result) rows(start string, fields ...string) (rows []string) {
	for _, o := range r.objects() {
		var cells []string
		for _, field := range fields {
			cells = append(cells, strings.Trim(string(o[field]), `"`))
		}
		if strings.HasPrefix(cells[0], start) {
			rows = append(rows, strings.Join(cells, " "))
		}
	}
	return slices.Sorted(slices.Values(rows))
}

type listedGroup struct {
	Group, Type string
	Writes      []string
	Members     []struct {
		Member     string
		Tasks      json.RawMessage
		Partitions []struct{ Partition int }
	}
}

// awaitGroup waits until a group's members have two partitions in all.
func awaitGroup(t *testing.T, sh shell, name string, members int) (g listedGroup) {
	t.Helper()
	const partitions = 2
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); <-time.After(200 * time.Millisecond) {
		for line := range strings.Lines(sh.run("groups", "--json").out) {
			var listed listedGroup
			kafkatest.Must(t, json.Unmarshal([]byte(line), &listed))
			assigned := 0
			for _, m := range listed.Members {
				assigned += len(m.Partitions)
			}
			if listed.Group == name && len(listed.Members) == members && assigned == partitions {
				return listed
			}
		}
	}
	t.Fatalf("%s never had %d members with %d partitions", name, members, partitions)
	return g
}

func (g listedGroup) memberIDs() (ids []string) {
	for _, m := range g.Members {
		ids = append(ids, m.Member)
	}
	return slices.Sorted(slices.Values(ids))
}

func awaitEqual[T any](t *testing.T, got func() T, want T) {
	t.Helper()
	kafkatest.Eventually(t, func() error {
		if now := got(); !reflect.DeepEqual(now, want) {
			return fmt.Errorf("got %v, want %v", now, want)
		}
		return nil
	})
}

func TestJavaShareConsumersAreAsKafkasToolHasThem(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, group, sh := b.Topic(1), kafkatest.Name("g"), on(t, b)
	b.ShareFromStart(group)
	b.Write(topic, kafkatest.Values(0, "a", "b")...)
	var members []*kafkatest.OtherClient
	for range 2 {
		members = append(members, kafkatest.StartClient(t, "java", "share", b.Bootstrap(), topic, group))
	}
	g := awaitGroup(t, sh, group, 2)
	lag := func() []string { return sh.run("lag", group, "--json").rows("", "lag") }
	awaitEqual(t, lag, []string{"0"})
	for held := range 2 {
		b.Write(topic, kafkatest.Values(0, "hold")...)
		awaitEqual(t, func() int { return len(members[0].Printed()) + len(members[1].Printed()) }, 3+held)
	}
	b.Write(topic, kafkatest.Values(0, "c", "d", "e")...)

	kafkatest.Equal(t, "the lag", lag(), []string{"5"})
	ours := sh.run("lag", group, "--json").rows("", "topic", "partition", "committed", "lag")
	kafkatest.Equal(t, "the tool's", toolRows(b, group, []int{1, 2, 3, 4}, "share-groups", "--describe", "--group", group), ours)
	kafkatest.Equal(t, "members", toolRows(b, group, []int{1}, "share-groups", "--describe", "--members", "--group", group), g.memberIDs())
	storedAbout(sh, "__consumer_offsets", group, `"kind":"share member"`, `"topics":["`+topic+`"]`, `"kind":"share current assignment"`, `"initialized":[{`)
	storedAbout(sh, "__share_group_state", group, `"kind":"share snapshot"`, `"start_offset":`)
}

func TestAStreamsApplicationIsAsKafkasToolHasIt(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, group, sh := b.Topic(1), kafkatest.Name("g"), on(t, b)
	sh.run("topics", "create", topic+"-counts").exits(0)
	b.Write(topic, kafkatest.Values(0, "a", "b", "a")...)
	application := kafkatest.StartClient(t, "java", "streams", b.Bootstrap(), topic, group, "state.dir="+t.TempDir(), "statestore.cache.max.bytes=0")
	awaitGroup(t, sh, group, 1)
	lag := func() []string { return sh.run("lag", group, "--json").rows("", "topic", "partition", "lag") }
	awaitEqual(t, lag, []string{group + "-counts-repartition 0 0", topic + " 0 0"})
	awaitEqual(t, func() []string { return awaitGroup(t, sh, group, 1).Writes }, []string{topic + "-counts", group + "-counts-changelog", group + "-counts-repartition"})
	g := awaitGroup(t, sh, group, 1)
	kafkatest.Equal(t, "its type and tasks", g.Type+" "+string(g.Members[0].Tasks), `streams {"active":["0_0","1_0"]}`)
	kafkatest.Equal(t, "members", toolRows(b, group, []int{1}, "streams-groups", "--describe", "--members", "--group", group), g.memberIDs())
	sh.run("groups", "reset", group, "--topic", topic, "--to", "start", "--yes").exits(1, "member")

	application.Stop()
	b.Write(topic, kafkatest.Values(0, "c", "d")...)
	kafkatest.Equal(t, "the lag", lag(), []string{group + "-counts-repartition 0 0", topic + " 0 2"})
	kafkatest.Equal(t, "the tool's", toolRows(b, group, []int{1, 2, 3}, "streams-groups", "--describe", "--group", group), lag())
	storedAbout(sh, "__consumer_offsets", group, `"kind":"streams member"`, `"source_topics":["`+topic+`"]`, `"state":"stable","active":[{"subtopology":`)
}

func TestOpenTransactionsAreThoseOfKafkasTool(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, prefix := b.Topic(1), kafkatest.Name("txn")
	for n := range 3 {
		client := b.Client(kgo.TransactionalID(fmt.Sprint(prefix, n)), kgo.TransactionTimeout(5*time.Minute))
		kafkatest.Must(t, client.BeginTransaction())
		kafkatest.Must(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: topic}).FirstErr())
		if n == 1 {
			kafkatest.Must(t, client.EndTransaction(t.Context(), kgo.TryCommit))
		}
	}
	theirs := slices.DeleteFunc(toolRows(b, prefix, []int{0, 1, 2, 3}, "transactions", "list"), func(row string) bool { return !strings.HasSuffix(row, "Ongoing") })
	kafkatest.Equal(t, "how many are open", len(theirs), 2)
	kafkatest.Equal(t, "ours", on(t, b).run("transactions", "--json").rows(prefix, "transactional_id", "coordinator", "producer_id", "state"), theirs)
	storedAbout(on(t, b), "__transaction_state", prefix+"0", `"transactional_id":"`+prefix+`0"`, `"state":"Ongoing"`, `"timeout_ms":300000,"partitions":{"`+topic+`":[0]}`)
}

// storedAbout checks what the records of a name decode to in one of Kafka's own topics.
func storedAbout(sh shell, topic, name string, want ...string) {
	sh.t.Helper()
	got := sh.run("consume", topic, "--grep", name, "--json", "-X", "isolation.level=read_uncommitted").exits(0).out
	kafkatest.Says(sh.t, errors.New(got), want...)
	if strings.Contains(got, `"error":`) || strings.Contains(got, `"tag_`) {
		sh.t.Errorf("not all was decoded:\n%s", got)
	}
}

// It turns off the check that keeps a transaction from hanging, so it runs alone.
func TestOutageOfACoordinatorsRecordLeavesAHangingTransactionToAbort(t *testing.T) {
	b := kafkatest.New(t)
	topic, client, sh := b.Topic(1), b.Client(), on(t, b)
	configure := func(op kadm.IncrementalOp) {
		_, err := b.Admin.AlterBrokerConfigs(t.Context(), []kadm.AlterConfig{{Op: op, Name: "transaction.partition.verification.enable", Value: new("false")}})
		kafkatest.Must(t, err)
	}
	configure(kadm.SetConfig)
	defer configure(kadm.DeleteConfig)
	producer, _, err := client.ProducerID(t.Context())
	kafkatest.Must(t, err)
	var batch kmsg.RecordBatch
	kafkatest.Must(t, batch.ReadFrom(batchtest.Encode(time.Now().Add(-time.Hour), kmsg.Record{Value: []byte("hangs")})))
	const transactional, crcAt, checkedFrom, beforeTransactionsV2 = 0x10, 17, 21, 11
	batch.Attributes, batch.ProducerID, batch.ProducerEpoch, batch.FirstSequence = transactional, producer, 0, 0
	stored := batch.AppendTo(nil)
	binary.BigEndian.PutUint32(stored[crcAt:], crc32.Checksum(stored[checkedFrom:], crc32.MakeTable(crc32.Castagnoli)))
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(kmsg.Produce.Int16(), beforeTransactionsV2)
	leader := b.Client(kgo.MaxVersions(versions), kgo.TransactionalID("unknown")).Broker(int(b.Leader(topic, 0)))
	kafkatest.Eventually(t, func() error {
		reply, err := (&kmsg.ProduceRequest{TransactionID: new("unknown"), Acks: -1, TimeoutMillis: 10_000, Topics: []kmsg.ProduceRequestTopic{
			{Topic: topic, Partitions: []kmsg.ProduceRequestTopicPartition{{Records: stored}}},
		}}).RequestWith(t.Context(), leader)
		if err != nil {
			return err
		}
		return kerr.ErrorForCode(reply.Topics[0].Partitions[0].ErrorCode)
	})
	b.Write(topic, kafkatest.Values(0, "behind")...)

	name := fmt.Sprint(producer)
	kafkatest.Equal(t, "what is listed", sh.run("transactions", "--json").rows("Hanging", "state", "producer_id", "transactional_id"), []string{"Hanging " + name + " null"})
	sh.run("consume", topic).prints("")
	sh.run("transactions", "abort", name, "--yes").exits(0)
	awaitEqual(t, func() string { return sh.run("consume", topic).out }, "behind\n")
}

func TestFormatsAndKeySeparatorsAreKcats(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	ours, theirs, sh := b.Topic(1), b.Topic(1), on(t, b)
	const lines, layout = "a::1\nno key\n::2\nb::\nc::3::4\n", `%p %o %k %K %s %S %R %h %% \t\x41\n`
	sh.pipe(lines, "produce", ours, "-K", "::", "-H", "h=1", "-H", "null", "-H", "empty=").exits(0)
	b.Kcat(lines, "-P", "-t", theirs, "-K", "::", "-H", "h=1", "-H", "null", "-H", "empty=")
	sh.run("consume", ours, "-f", layout).exits(0).prints(b.Kcat("", "-C", "-e", "-q", "-t", theirs, "-f", layout))
	sh.run("consume", ours, "-f", `%t %T\n`).exits(0).prints(b.Kcat("", "-C", "-e", "-q", "-t", ours, "-f", `%t %T\n`))
}
