// Package demo is the embedded cluster: three kfake brokers on loopback, and a small delivery company that uses them.
package demo

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/demo/conform"
	"batchscope/kafka"
	"batchscope/kafka/task"
)

const (
	brokerCount = 3
	// What a partition keeps unless its topic says otherwise.
	retainedBytes = 64 << 20
	tidyEvery     = 5 * time.Second
)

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

	// host is where the brokers listen.
	host      string
	corrector *conform.Corrector
	tap       tap
	failure   storageFailure
	// deletions is nil unless the data has a folder.
	deletions *deletions
}

// StartBrokers starts them with no company.
func StartBrokers(serve Options, options ...kfake.Opt) (_ *Brokers, err error) {
	b := &Brokers{ReplicationSimulator: &ReplicationSimulator{absences: map[[16]byte]*absence{}}, lock: io.NopCloser(nil), loaded: make(chan struct{})}
	b.tap.journal, b.tap.decoder.Content = serve.Journal, serve.Journal != nil && serve.Journal.Content
	b.host, b.corrector = serve.host(), conform.New(clusterView{b})
	b.failure.happened = make(chan struct{})
	serveClients := sync.OnceFunc(func() { close(b.loaded) })
	defer serveClients()
	base := []kfake.Opt{
		kfake.NumBrokers(brokerCount), kfake.ListenFn(serve.listen(b)), kfake.ClusterID(kafka.DemoClusterID), kfake.DefaultNumPartitions(brokerCount),
		kfake.BrokerConfigs(map[string]string{
			"log.retention.bytes": strconv.Itoa(retainedBytes),
			"log.segment.bytes":   strconv.Itoa(retainedBytes / 16),
			// By age, kfake would delete all that lies before one backdated record.
			"log.retention.ms": "-1",
			// Quick enough to watch.
			"group.min.session.timeout.ms": "1000", "group.consumer.heartbeat.interval.ms": "1000", "group.consumer.session.timeout.ms": "10000",
		}),
	}
	if serve.Dir != "" {
		if b.lock, err = lockDir(serve.Dir); err != nil {
			return nil, err
		}
		if b.deletions, err = loadDeletions(serve.Dir); err != nil {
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
	fake.ControlKey(kmsg.Produce.Int16(), b.ReplicationSimulator.controlProduce)
	if err := b.prepare(ctx, serveClients); err != nil {
		b.Close()
		return nil, cmp.Or(b.Err(), err)
	}
	b.work(func() {
		// kfake frees nothing unless it is told to. Its compaction applies retention too.
		for task.Pause(ctx, tidyEvery) {
			fake.Compact()
			b.saveDeletions()
		}
	})
	return b, nil
}

func (b *Brokers) prepare(ctx context.Context, serveClients func()) error {
	if b.deletions != nil {
		if err := cmp.Or(b.deletions.deleteRecordsAgain(b.Fake), b.Err()); err != nil {
			return err
		}
	}
	serveClients()
	if b.deletions == nil {
		return nil
	}
	cluster, err := kafka.Open(kafka.Config{Brokers: b.Addresses[:1], Dialed: b.LeaveUntapped})
	if err != nil {
		return err
	}
	defer cluster.Close()
	client, err := cluster.NewWriter()
	if err != nil {
		return err
	}
	defer client.Close()
	if err := b.deletions.deleteGroupsAgain(ctx, b.Fake, kadm.NewClient(client)); err != nil {
		return fmt.Errorf("the embedded cluster did not answer: %w", err)
	}
	return nil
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
