package company_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/sr"

	"batchscope/demo/cluster"
	"batchscope/demo/company"
	"batchscope/kafka/kafkatest"
)

func TestAFolderKeepsItsDataAndServesOneProcess(t *testing.T) {
	t.Parallel()
	takeTurn(t)
	options := cluster.Options{Dir: t.TempDir(), Listen: "127.0.0.1", Advertise: "localhost"}
	kafkatest.Must(t, os.CopyFS(options.Dir, os.DirFS("testdata/dir-1")))
	want := []string{"kept"}
	for run := range 2 {
		started, err := company.Start(options)
		kafkatest.Must(t, err)
		kafkatest.Must(t, started.AwaitTraffic(t.Context()))
		_, err = company.Start(options)
		kafkatest.Says(t, err, "in use by another")
		b := kafkatest.At(t, started.Addresses)
		kafkatest.Equal(t, "advertised", strings.HasPrefix(started.Addresses[0], "localhost:"), true)
		kafkatest.Equal(t, "records", kafkatest.ValuesOf(b.Log("mine")), want)
		commits, err := b.Admin.FetchOffsets(t.Context(), "readers")
		kafkatest.Must(t, err)
		kafkatest.Equal(t, "commit", commits["mine"][0].At, int64(run+1))
		registry, err := sr.NewClient(sr.URLs(started.Registry()))
		kafkatest.Must(t, err)
		registered, err := registry.SchemaByVersion(t.Context(), "mine-value", 1)
		kafkatest.Must(t, err)
		kafkatest.Equal(t, "schema", registered.Schema.Schema, `"string"`)
		b.Write("mine", kafkatest.Values(0, "more")...)
		b.Commit("readers", "mine", map[int32]int64{0: 2})
		want = append(want, "more")
		started.Close()
	}
	foreign := kafkatest.NewFolder(t)
	foreign.Write("thesis.txt")
	_, err := company.Start(cluster.Options{Dir: foreign.Dir})
	kafkatest.Says(t, err, "choose an empty folder")
}

func TestTheCompanyStopsWhenItsRecordsCannotBeStored(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	brokers, err := cluster.StartBrokers(cluster.Options{Dir: dir})
	kafkatest.Must(t, err)
	brokers.Close()
	partitions := filepath.Join(dir, "kafka", "partitions")
	kafkatest.Must(t, errors.Join(os.RemoveAll(partitions), os.WriteFile(partitions, nil, 0o600)))
	started, err := company.Start(cluster.Options{Dir: dir})
	kafkatest.Must(t, err)
	defer started.Close()
	kafkatest.Says(t, started.AwaitTraffic(t.Context()), "failed to store", partitions)
}

func TestAnOlderFolderBecomesAPipelineAndNoIDRepeats(t *testing.T) {
	t.Parallel()
	takeTurn(t)
	options := cluster.Options{Dir: t.TempDir()}
	brokers, err := cluster.StartBrokers(options)
	kafkatest.Must(t, err)
	kafkatest.Must(t, brokers.Fake.CreateTopic("orders", 6, nil))
	b := kafkatest.At(t, brokers.Addresses)
	const earlier = 1200
	var values []string
	for n := 1; n <= earlier; n++ {
		values = append(values, fmt.Sprintf(`{"id":"order-%d","item":"pizza","total":9.50}`, n))
	}
	b.Write("orders", kafkatest.Values(0, values...)...)
	b.Commit("billing", "orders", map[int32]int64{0: 2})
	brokers.Close()

	for _, firstNew := range []string{"order-2001", "order-3001"} {
		started, err := company.Start(options)
		kafkatest.Must(t, err)
		kafkatest.Must(t, started.AwaitTraffic(t.Context()))
		b = kafkatest.At(t, started.Addresses)
		ends := awaitEnds(t, b, "order-3", fmt.Sprint("order-", earlier), firstNew)
		kafkatest.Equal(t, "ends of an order that billing had committed", len(ends["order-2"]), 0)
		// An order may end twice across a restart, since the services process it at least once.
		taken := map[string]int{}
		for _, record := range b.Log("orders") {
			var order struct{ ID string }
			kafkatest.Must(t, json.Unmarshal(record.Value, &order))
			taken[order.ID]++
		}
		for id, count := range taken {
			if count > 1 {
				t.Errorf("%d orders have the id %s", count, id)
			}
		}
		started.Close()
	}
}
