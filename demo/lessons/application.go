package lessons

import (
	"context"
	"errors"
	"slices"
	"syscall"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/producer"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
	"batchscope/kafka/traffic/proxy"
)

// application is where the student's own program connects. It lasts for the whole lesson, so that the program is set up once.
type application struct {
	proxy *proxy.Proxy
	topic string
	// made means that the topic exists.
	made bool
}

func (r *Run) startApplication() (err error) {
	const usualPort = 19192
	app := &application{topic: r.newName()}
	app.proxy, err = proxy.Start(r.clients.Cluster, proxy.Options{Port: usualPort, Emit: r.clients.Journal.Append})
	if errors.Is(err, syscall.EADDRINUSE) {
		app.proxy, err = proxy.Start(r.clients.Cluster, proxy.Options{Emit: r.clients.Journal.Append})
	}
	if err == nil {
		r.app = app
	}
	return err
}

// runStandIn is an ordinary client, which knows only the proxy's address.
func (s *stage) runStandIn(ctx context.Context, a *Action) error {
	options := []kgo.Opt{kgo.SeedBrokers(s.app.proxy.Address()), kgo.ClientID("stand-in"), kgo.ProducerBatchCompression(kgo.NoCompression())}
	if !a.Idempotent {
		options = append(options, kgo.DisableIdempotentWrite())
	}
	source, err := producer.NewSource(a.Draft, 0)
	if err != nil {
		return err
	}
	m, err := source.Next()
	if err != nil {
		return err
	}
	client, err := kgo.NewClient(options...)
	if err != nil {
		return err
	}
	defer client.Close()
	// An idempotent client waits for a batch in flight whatever its context.
	defer context.AfterFunc(ctx, client.Close)()
	return client.ProduceSync(ctx, &kgo.Record{Topic: s.topic, Key: m.Key, Value: m.Value}).FirstErr()
}

// application finds the client that last wrote to the topic through the proxy, and its batches since a time.
func (s *stage) application(since event.Time) (client event.Client, batches []*ledger.Batch) {
	var latest event.Time
	for _, c := range s.Journal.Snapshot().Clients {
		sent := slices.DeleteFunc(slices.Clone(c.Batches), func(b *ledger.Batch) bool { return b.Topic != s.topic || b.Attempts[0].Sent < since })
		if c.Usage.Connections.Proxied && len(sent) > 0 && c.LastSeen > latest {
			client, batches, latest = c.Client, sent, c.LastSeen
		}
	}
	return client, batches
}

func ofApplication(of func(*ledger.Batch) int) func(*look) string {
	return func(l *look) string { return number(sum(l.appBatches, of)) }
}

// retried counts a retry once it has been answered, since only then is it known what the broker made of it.
func retried(b *ledger.Batch) int {
	if b.Outcome != event.Stored {
		return 0
	}
	return b.Retries() + min(1, len(b.Resent))
}

func extraCopies(b *ledger.Batch) int { return b.Affected(ledger.Duplicated) }
