// Package cluster is the embedded cluster: three kfake brokers, corrected to behave as Apache Kafka does.
package cluster

import (
	"cmp"
	"context"
	"io"
	"net"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/demo/cluster/cleaner"
	"batchscope/demo/cluster/conform"
	"batchscope/kafka"
	"batchscope/kafka/task"
	"batchscope/kafka/traffic/journal"
)

// BrokerCount is the number of brokers. Their ids start at 0.
const BrokerCount = 3

// Brokers is three empty brokers.
type Brokers struct {
	// Fake lets a test move leaders and inject errors.
	Fake                 *kfake.Cluster
	Addresses            []string
	ReplicationSimulator *ReplicationSimulator

	lock    io.Closer
	stop    context.CancelFunc
	running sync.WaitGroup
	// loaded is closed once clients may connect.
	loaded chan struct{}
	// closing guards closed, for whileOpen.
	closing sync.RWMutex
	closed  bool

	// host is where this process reaches the brokers.
	host string
	// client is the cluster's own, for its housekeeping.
	client    *kgo.Client
	cleaner   *cleaner.Cleaner
	refused   func(message string)
	corrector *conform.Corrector
	tap       tap
	failure   storageFailure
	// These are nil unless the data has a folder.
	deletions   *deletions
	shareGroups *shareGroups
	// unended has the transactions that had no marker in the folder.
	unended map[kafka.TopicPartition][]transactionStart
}

// StartBrokers returns once clients can connect.
func StartBrokers(serve Options, options ...kfake.Opt) (_ *Brokers, err error) {
	b := &Brokers{ReplicationSimulator: &ReplicationSimulator{absences: map[[16]byte]*absence{}}, lock: io.NopCloser(nil), loaded: make(chan struct{})}
	b.tap.decoder.Unhashed = true
	b.tap.journal, b.tap.decoder.Content = serve.Journal, serve.Journal != nil && serve.Journal.Content
	b.host, b.corrector = serve.LocalHost(), conform.New(clusterView{b})
	b.refused = serve.Refused
	b.failure.happened = make(chan struct{})
	serveClients := sync.OnceFunc(func() { close(b.loaded) })
	defer serveClients()
	base := []kfake.Opt{
		kfake.NumBrokers(BrokerCount), kfake.ListenFn(serve.listen(b)),
		kfake.ClusterID(kafka.DemoClusterID), kfake.DefaultNumPartitions(BrokerCount),
		kfake.BrokerConfigs(cleaner.BrokerConfigs()),
		kfake.BrokerConfigs(map[string]string{
			// Quick enough to watch.
			"group.min.session.timeout.ms": "1000", "group.consumer.heartbeat.interval.ms": "1000", "group.consumer.session.timeout.ms": "10000",
		}),
	}
	if serve.Dir != "" {
		if b.lock, err = lockDir(serve.Dir); err != nil {
			return nil, err
		}
		if err = b.openFolder(serve.Dir); err != nil {
			b.lock.Close()
			return nil, err
		}
		base = append(base, kfake.DataDir(filepath.Join(serve.Dir, kfakeFolder)), kfake.WithLogger(&b.failure))
	}
	if serve.CreateTopics {
		base = append(base, kfake.AllowAutoTopicCreation())
	}
	if port := serve.Port; port != 0 {
		base = append(base, kfake.Ports(port, port+1, port+2))
	}
	fake, err := kfake.NewCluster(slices.Concat(base, options)...)
	if err != nil {
		b.lock.Close()
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	b.Fake, b.Addresses, b.stop, b.ReplicationSimulator.fake = fake, fake.ListenAddrs(), stop, fake
	if err := b.prepare(ctx, serveClients); err != nil {
		b.Close()
		return nil, cmp.Or(b.Err(), err)
	}
	b.work(func() { b.keepClean(ctx) })
	return b, nil
}

func (b *Brokers) prepare(ctx context.Context, serveClients func()) (err error) {
	b.client, err = kgo.NewClient(kgo.SeedBrokers(b.Addresses...), kgo.ClientID("batchscope"), kgo.DisableClientMetrics(),
		kgo.Dialer(b.dialUntapped), kgo.ConnIdleTimeout(15*time.Minute))
	if err != nil {
		return err
	}
	if b.deletions != nil {
		return b.resume(ctx, serveClients)
	}
	b.cleaner = cleaner.New(b.cleanerOptions(), nil)
	return nil
}

// ClientConfig is for a client in this process, which may not be able to reach the advertised host.
func (b *Brokers) ClientConfig() kafka.Config {
	return kafka.Config{Brokers: b.Addresses, Dialed: b.LeaveUntapped, Route: b.route}
}

// Journal is the one that the brokers were started with, and may be nil.
func (b *Brokers) Journal() *journal.Journal { return b.tap.journal }

func (b *Brokers) route(advertised string) string {
	_, port, _ := net.SplitHostPort(advertised)
	return net.JoinHostPort(b.host, port)
}

// Dial connects to an advertised address from this process. The connection is tapped as any client's is.
func (b *Brokers) Dial(ctx context.Context, network, advertised string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, network, b.route(advertised))
}

func (b *Brokers) dialUntapped(ctx context.Context, network, advertised string) (net.Conn, error) {
	conn, err := b.Dial(ctx, network, advertised)
	if err == nil {
		b.LeaveUntapped(conn.LocalAddr())
	}
	return conn, err
}

// whileOpen calls fn unless the brokers are closed, when kfake's methods would never return.
func (b *Brokers) whileOpen(fn func()) {
	b.closing.RLock()
	defer b.closing.RUnlock()
	if !b.closed {
		fn()
	}
}

func (b *Brokers) saveDeletions(deletedGroups ...string) {
	// After a failure, kfake's files may be behind its memory.
	if b.deletions == nil || b.failure.get() != nil {
		return
	}
	b.whileOpen(func() {
		if err := b.deletions.save(b.Fake, deletedGroups...); err != nil {
			b.failure.set(err)
		}
	})
}

// Close stops the brokers. Their data is gone, unless it has a folder.
func (b *Brokers) Close() {
	b.stop()
	b.running.Wait()
	if b.client != nil {
		b.client.Close()
	}
	b.closing.Lock()
	b.closed = true
	b.closing.Unlock()
	b.Fake.Close()
	b.lock.Close()
}

func (b *Brokers) work(fn func()) {
	b.running.Go(func() {
		defer task.Guard()
		fn()
	})
}
