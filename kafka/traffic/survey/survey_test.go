package survey_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/admin/connect"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/graph"
	"batchscope/kafka/traffic/journal"
	"batchscope/kafka/traffic/live"
	"batchscope/kafka/traffic/recording"
	"batchscope/kafka/traffic/survey"
)

func watch(t *testing.T, b *kafkatest.Broker, worker *connect.Worker) (*survey.Watcher, *live.Source) {
	cluster, events := b.Cluster(), &journal.Journal{}
	events.KeepRecent()
	source := live.New(cluster, events)
	sources := survey.Sources{Snapshots: source, Cluster: cluster, Polls: source.Polls, Connect: worker}
	return survey.Watch(t.Context(), sources), source
}

// await takes graphs until show gives the wanted text for one.
func await(t *testing.T, w *survey.Watcher, show func(*graph.Graph) string, want string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), kafkatest.Patience)
	defer cancel()
	for got := ""; ; {
		g, ok := w.Next(ctx)
		if !ok {
			t.Fatalf("the map has\n%s\nand not\n%s", got, want)
		}
		if got = show(g); got == want {
			return
		}
	}
}

// readersOf shows the arrows from some topics, each with its lag and the instances of its service.
func readersOf(topics ...string) func(*graph.Graph) string {
	return func(g *graph.Graph) string {
		var lines []string
		for _, topic := range topics {
			for _, a := range g.ArrowsFrom(graph.ID{Kind: graph.Topic, Name: topic}) {
				lines = append(lines, fmt.Sprint(topic, " > ", a.To.Name, " ×", g.Node(a.To).Instances, " ", a.Lag))
			}
		}
		return strings.Join(lines, ", ")
	}
}

func TestTheMapFollowsAClusterAndAReplayHasTheSame(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	orders, legacy := b.Topic(2), b.Topic(1)
	audit, billing := kafkatest.Name("audit"), kafkatest.Name("billing")
	b.Write(orders, kafkatest.Values(0, "a", "b", "c")...)
	b.Commit(audit, orders, map[int32]int64{0: 1})
	b.Commit(billing, orders, map[int32]int64{0: 3})
	b.Commit(billing, legacy, map[int32]int64{0: 0})
	w, source := watch(t, b, nil)
	show := readersOf(orders, legacy)
	await(t, w, show, fmt.Sprintf("%s > %s ×0 {2 true}, %[1]s > %[3]s ×0 {0 true}, %s > %[3]s ×0 {0 true}",
		orders, audit, billing, legacy))

	b.Client(kgo.ConsumerGroup(billing), kgo.ConsumeTopics(orders))
	want := fmt.Sprintf("%s > %s ×0 {2 true}, %[1]s > %[3]s ×1 {0 true}", orders, audit, billing)
	await(t, w, show, want)

	path := kafkatest.NewFolder(t).Path("run.jsonl")
	_, _, err := source.SaveRecent(path, recording.Header{})
	kafkatest.Must(t, err)
	file, err := recording.Open(t.Context(), path)
	kafkatest.Must(t, err)
	t.Cleanup(func() { kafkatest.Must(t, file.Close()) })
	player := recording.NewPlayer(t.Context(), file)
	player.Seek(file.Until.Sub(file.From))
	await(t, survey.Watch(t.Context(), survey.Sources{Snapshots: player}), show, want)
}

func TestOnALargeClusterOnlyTheFocusAndTheSuspectsAreWatched(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	quiet, busy, shown := b.Topic(1), b.Topic(1), b.Topic(1)
	for i := range 250 {
		b.Commit(fmt.Sprint("idle-", i), quiet, map[int32]int64{0: 0})
	}
	b.Write(busy, kafkatest.Values(0, "a", "b")...)
	b.Commit("slow", busy, map[int32]int64{0: 0})
	b.Commit("shown", shown, map[int32]int64{0: 0})
	b.Client(kgo.ConsumerGroup("slow"), kgo.ConsumeTopics(busy))
	w, _ := watch(t, b, nil)
	watched := func(g *graph.Graph) string {
		var groups []string
		for _, a := range g.Arrows {
			if a.Verdict.Status != "" {
				groups = append(groups, a.Group)
			}
		}
		return fmt.Sprint(len(g.Arrows), slices.Sorted(slices.Values(groups)))
	}
	await(t, w, watched, "252 [slow]")
	w.Focus([]graph.ID{{Kind: graph.Topic, Name: shown}})
	await(t, w, watched, "252 [shown slow]")
}

func TestConnectorsAreOnTheMapAndAFailingWorkerIsAGap(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	lines, routed := b.Topic(1), b.Topic(1)
	answers := map[string]string{
		"/connectors": fmt.Sprintf(`{
			"files": {"status": {"type": "source"}, "info": {"config": {"topic": %[1]q, "transforms": "route"}}},
			"new": {"status": {"type": "source"}, "info": {"config": {"topic": %[1]q, "transforms": "route"}}},
			"archive": {
				"status": {"type": "sink", "tasks": [{"state": "RUNNING"}, {"state": "FAILED"}]},
				"info": {"config": {"topics": %[1]q, "password": "secret"}}}}`, lines),
		"/connectors/files/topics": fmt.Sprintf(`{"files": {"topics": [%q]}}`, routed),
		"/connectors/new/topics":   `{"new": {"topics": []}}`,
	}
	var failing atomic.Bool
	failing.Store(true)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		if failing.Load() {
			out.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprint(out, answers[request.URL.Path])
	}))
	t.Cleanup(server.Close)
	worker, err := connect.New(kafkatest.Settings(t, "connect.url="+server.URL))
	kafkatest.Must(t, err)
	show := func(g *graph.Graph) string {
		shown := fmt.Sprint(len(g.Gaps), " gaps")
		for _, a := range g.Arrows {
			shown += fmt.Sprint(", ", a.From.Name, " > ", a.To.Name, " ×", g.Node(a.To).Instances)
		}
		return shown
	}
	w, _ := watch(t, b, worker)
	await(t, w, show, "1 gaps")

	failing.Store(false)
	w, _ = watch(t, b, worker)
	await(t, w, show, fmt.Sprintf("0 gaps, files > %s ×0, %s > archive ×1", routed, lines))
}
