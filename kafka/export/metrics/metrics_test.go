package metrics_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/export/metrics"
	"batchscope/kafka/kafkatest"
)

func scrape(t *testing.T, handler http.Handler) string {
	t.Helper()
	reply := httptest.NewRecorder()
	handler.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	kafkatest.Equal(t, "status", reply.Code, http.StatusOK)
	return reply.Body.String()
}

func TestThePageHasKafkaExportersFigures(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, suffix := b.Topic(2), kafkatest.Name("")
	b.Flood(topic, 0, 1, 10)
	b.DeleteBefore(topic, 0, 2)
	b.Commit("a\"}\nb"+suffix, topic, map[int32]int64{0: 3})
	page := scrape(t, metrics.Handler(b.Cluster()))
	for line := range strings.Lines(strings.NewReplacer("T", `topic="`+topic+`"`, "G", `consumergroup="a\"}\nb`+suffix+`"`, "L", fmt.Sprint(b.Leader(topic, 0))).Replace(`kafka_brokers 3
		batchscope_cluster_up 1
		kafka_topic_partitions{T} 2
		kafka_topic_partition_current_offset{partition="0",T} 10
		kafka_topic_partition_oldest_offset{partition="0",T} 2
		kafka_topic_partition_leader{partition="0",T} L
		kafka_topic_partition_replicas{partition="0",T} 3
		kafka_topic_partition_in_sync_replica{partition="0",T} 3
		kafka_topic_partition_under_replicated_partition{partition="0",T} 0
		kafka_consumergroup_current_offset{G,partition="0",T} 3
		kafka_consumergroup_lag{G,partition="0",T} 7
		kafka_consumergroup_lag{G,partition="1",T} -1
		kafka_consumergroup_lag_sum{G,T} 7
		kafka_consumergroup_current_offset_sum{G,T} 3
		kafka_consumergroup_members{G} 0
`)) {
		if !strings.Contains(page, "\n"+strings.TrimLeft(line, "\t")) {
			t.Errorf("the page lacks %s", line)
		}
	}
	kafkatest.Equal(t, "brokers", len(regexp.MustCompile(`\nkafka_broker_info\{address="127\.0\.0\.1:\d+",id="\d+"\} 1`).FindAllString(page, -1)), 3)
	if b.Fake == nil {
		// Its only complaints are of names that the dashboards need.
		check := exec.Command("promtool", "check", "metrics")
		check.Stdin = strings.NewReader(page)
		said, _ := check.CombinedOutput()
		kafkatest.Equal(t, "promtool", strings.ReplaceAll(string(said), ` non-histogram and non-summary metrics should not have "_sum" suffix`, ""),
			"kafka_consumergroup_current_offset_sum\nkafka_consumergroup_lag_sum\n")
	}
}

func TestAClusterThatIsDownShowsNoOldNumbers(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic, handler := b.Topic(1), metrics.Handler(b.Cluster())
	kafkatest.Equal(t, "up", strings.Contains(scrape(t, handler), topic), true)
	b.Stop()
	kafkatest.Equal(t, "figures", regexp.MustCompile(`(?m)^\w.*`).FindAllString(scrape(t, handler), -1), []string{"batchscope_cluster_up 0", "kafka_brokers 0"})
}

func TestACommitPastTheEndHidesNoOtherPartitionsLag(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, group := b.Topic(2), kafkatest.Name("g")
	b.Flood(topic, 0, 1, 5)
	b.Flood(topic, 1, 1, 5)
	b.Commit(group, topic, map[int32]int64{0: 12, 1: 0})
	want := fmt.Sprintf("kafka_consumergroup_lag_sum{consumergroup=%q,topic=%q} 5\n", group, topic)
	kafkatest.Equal(t, want, strings.Contains(scrape(t, metrics.Handler(b.Cluster())), want), true)
}

func TestAShareGroupHasItsMembersAndLag(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic := b.Topic(1)
	b.ShareFromStart("workers")
	b.Write(topic, kafkatest.Values(0, "a", "b", "c")...)
	member := b.Client(kgo.ShareGroup("workers"), kgo.ConsumeTopics(topic), kgo.ShareMaxRecords(1), kgo.ShareMaxRecordsStrict())
	member.PollRecords(t.Context(), 1).Records()[0].Ack(kgo.AckAccept)
	kafkatest.Must(t, member.FlushAcks(t.Context()))
	kafkatest.Equal(t, "its lines", regexp.MustCompile(`(?m)^kafka_consumergroup_(lag_sum|members).*`).FindAllString(scrape(t, metrics.Handler(b.Cluster())), -1),
		[]string{`kafka_consumergroup_lag_sum{consumergroup="workers",topic="` + topic + `"} 2`, `kafka_consumergroup_members{consumergroup="workers"} 1`})
}
