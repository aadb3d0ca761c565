//go:build apache

package cli_test

import (
	"slices"
	"strings"
	"testing"

	"batchscope/kafka/kafkatest"
)

func TestMapHasTheTopologyOfAStreamsApplication(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, group, sh := b.Topic(1), kafkatest.Name("g"), on(t, b)
	sh.run("topics", "create", topic+"-counts").exits(0)
	b.Write(topic, kafkatest.Values(0, "a", "b", "a")...)
	application := kafkatest.StartClient(t, "java", "streams", b.Bootstrap(), topic, group, "state.dir="+t.TempDir())
	repartition, changelog := group+"-counts-repartition", group+"-counts-changelog"
	defer func() {
		application.Stop()
		for _, made := range []string{topic + "-counts", repartition, changelog} {
			b.DeleteTopic(made)
		}
	}()
	awaitEqual(t, func() []string {
		// Other tests' groups may be hard to describe just now, so the exit code says nothing.
		arrows := sh.run("map", "--for", "0", "--json").mapArrows()
		return slices.Sorted(slices.Values(slices.DeleteFunc(arrows, func(a string) bool { return !strings.Contains(a, group) })))
	}, slices.Sorted(slices.Values([]string{
		topic + " > " + group + " polled", repartition + " > " + group + " polled", group + " > " + repartition + " polled",
		group + " > " + changelog + " polled", group + " > " + topic + "-counts polled",
	})))
}
