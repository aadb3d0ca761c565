package company_test

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/goleak"

	"batchscope/demo/cluster"
	"batchscope/demo/company"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/reader"
	"batchscope/kafka/traffic/ledger"
)

// Closing must end every goroutine of the brokers and the company.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A company is three brokers and a dozen clients. With many at once, a busy machine misses their timeouts.
var running = make(chan struct{}, 5)

// takeTurn waits until the test may run a company.
func takeTurn(t *testing.T) {
	running <- struct{}{}
	t.Cleanup(func() { <-running })
}

func startWhole(t *testing.T) *company.Company {
	t.Helper()
	takeTurn(t)
	started, err := company.Start(cluster.Options{})
	kafkatest.Must(t, err)
	t.Cleanup(started.Close)
	kafkatest.Must(t, started.AwaitTraffic(t.Context()))
	return started
}

func startCompany(t *testing.T) *kafkatest.Broker {
	t.Helper()
	started := startWhole(t)
	b := kafkatest.At(t, started.Addresses)
	b.Fake = started.Fake
	return b
}

func batchesOf(t *testing.T, b *kafkatest.Broker, topic string) (all []*reader.Batch) {
	t.Helper()
	_, err := reader.Batches(t.Context(), b.Cluster(), reader.Read[*reader.Batch]{
		Query: reader.Query{Topics: []string{topic}},
		Emit: func(lot []*reader.Batch, _ reader.Progress) error {
			all = append(all, lot...)
			return nil
		},
	})
	kafkatest.Must(t, err)
	return all
}

func TestTheCompanyHasItsTopicsOnAllThreeBrokers(t *testing.T) {
	t.Parallel()
	b := startCompany(t)
	metadata, err := b.Cluster().AllMetadata(t.Context())
	kafkatest.Must(t, err)
	partitions := map[string]int32{}
	for _, topic := range metadata.Topics {
		leaders := map[int32]bool{}
		for _, p := range topic.Partitions {
			leaders[p.Leader] = true
		}
		partitions[topic.Name] = topic.Count()
		kafkatest.Equal(t, "leaders of "+topic.Name, len(leaders), min(3, len(topic.Partitions)))
	}
	kafkatest.Equal(t, "topics", partitions, map[string]int32{
		"courier-gps": 3, "orders": 6, "payments": 3, "customers": 3, "playground": 3, "deliveries": 3, "scooters": 3,
		"orders.retry": 1, "orders.dlq": 1, "shipments": 3,
	})
	kafkatest.Equal(t, "records in the playground", len(b.Log("playground")), 0)

	positions := b.Log(company.CourierGPS)
	at := slices.IndexFunc(positions, func(r *kgo.Record) bool { return string(r.Key) == "courier-15" })
	kafkatest.Equal(t, "courier-15's partition", positions[at].Partition, 1)
	kafkatest.Equal(t, "headers", positions[at].Headers,
		[]kgo.RecordHeader{{Key: "content-type", Value: []byte("application/json")}})
}

func TestOrdersHaveAHotKeyAndSomePaymentsAreAborted(t *testing.T) {
	t.Parallel()
	b := startCompany(t)
	byKey := map[string]int{}
	for _, record := range b.Log("orders") {
		byKey[string(record.Key)]++
	}
	if hot := byKey["store-central"]; hot != slices.Max(slices.Collect(maps.Values(byKey))) || len(byKey) < 2 {
		t.Errorf("orders by key: %v", byKey)
	}
	outcomes := map[reader.Outcome]int{}
	for _, stored := range batchesOf(t, b, "payments") {
		outcomes[stored.Outcome()]++
	}
	if outcomes[reader.Aborted] == 0 || outcomes[reader.Committed] <= outcomes[reader.Aborted] {
		t.Errorf("payments' batches by outcome: %v", outcomes)
	}
}

func TestCustomersAreCompactedUnaskedIntoIntactBatchesWithTombstones(t *testing.T) {
	t.Parallel()
	b := startCompany(t)
	kafkatest.Eventually(t, func() error {
		var offsets, records, tombstones int64
		for _, end := range b.Ends("customers") {
			offsets += end
		}
		for _, stored := range batchesOf(t, b, "customers") {
			rows, err := stored.Rows()
			kafkatest.Must(t, err)
			for _, row := range rows {
				records++
				if row.Value == nil {
					tombstones++
				}
			}
		}
		if records >= offsets || tombstones == 0 {
			return fmt.Errorf("%d records, %d of them tombstones, over %d offsets", records, tombstones, offsets)
		}
		return nil
	})
}

func TestThreeGroupsAreHealthyOneFallsBehindAndOneHasStopped(t *testing.T) {
	t.Parallel()
	observer := groups.NewObserver(startCompany(t).Cluster(), groups.Scope{})
	var history ledger.State
	want := map[string]string{
		"dispatch": "ok with 2 members",
		"billing":  "ok with 1 members",
		"shipping": "ok with 1 members",
		"loyalty":  "falling behind with 1 members",
		"audit":    "stopped with 0 members",
	}
	kafkatest.Eventually(t, func() error {
		listing, err := observer.Observe(t.Context())
		kafkatest.Must(t, err)
		history.Apply(listing.Event())
		got := map[string]string{}
		for _, g := range listing.Groups {
			got[g.Name] = fmt.Sprintf("%s with %d members", history.Cluster().Group(g.Name).Judge().Status, len(g.Members))
		}
		if !maps.Equal(got, want) {
			return fmt.Errorf("the groups are %v", got)
		}
		return nil
	})
}

func TestTheCompanysPartitionsDropTheirOldestDataUnasked(t *testing.T) {
	t.Parallel()
	b := startCompany(t)
	b.Flood("scooters", 0, 40, 10_000)
	kafkatest.Eventually(t, func() error {
		kept := 0
		for _, stored := range batchesOf(t, b, "scooters") {
			if stored.Partition == 0 {
				kept += len(stored.Bytes)
			}
		}
		if kept > 3<<20 {
			return fmt.Errorf("the partition keeps %d bytes", kept)
		}
		return nil
	})
}

func TestTheClusterClosesWhileTheCompanyIsStillStarting(t *testing.T) {
	t.Parallel()
	started, err := company.Start(cluster.Options{})
	kafkatest.Must(t, err)
	// Connected first, since another test's broker may take a port as soon as it is free.
	var conns []net.Conn
	for _, address := range started.Addresses {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		kafkatest.Must(t, err)
		defer conn.Close()
		conns = append(conns, conn)
	}
	started.Close()
	for _, conn := range conns {
		kafkatest.Must(t, conn.SetReadDeadline(time.Now().Add(kafkatest.Patience)))
		if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, io.EOF) && !errors.Is(err, syscall.ECONNRESET) {
			t.Errorf("the broker at %s kept its connection: %v", conn.RemoteAddr(), err)
		}
	}
}
