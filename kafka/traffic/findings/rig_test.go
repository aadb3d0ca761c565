package findings_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/findings"
)

var must = kafkatest.Must

// rig is real clients behind the proxy. Findings are looked for in the client "app".
type rig struct {
	*kafkatest.Proxied
	t       *testing.T
	broker  *kafkatest.Broker
	topic   string
	id      findings.ID
	clients []*kgo.Client
}

// pair is a client that has a flaw, and ones that look like it and do not. says is in the evidence or the advice.
type pair struct {
	partitions int32
	flawed     func(*rig)
	says       []string
	sound      []func(*rig)
}

func check(t *testing.T, id findings.ID, p pair) {
	t.Parallel()
	run := func(name string, work func(*rig), judge func(*rig, *findings.Finding)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := kafkatest.New(t)
			r := &rig{kafkatest.Proxy(t, b.Cluster()), t, b, b.Topic(max(1, p.partitions)), id, nil}
			work(r)
			for _, client := range r.clients {
				client.Close()
			}
			r.Finish()
			if len(r.Seen("app").Requests) == 0 {
				t.Fatal("the client was not seen")
			}
			judge(r, r.finding())
		})
	}
	run("flawed", p.flawed, func(r *rig, found *findings.Finding) {
		if found == nil {
			r.t.Fatalf("there is no finding: %+v", r.Seen("app").Usage)
		}
		kafkatest.Says(r.t, fmt.Errorf("%s %s", found.Evidence, found.Advice), p.says...)
	})
	for _, work := range p.sound {
		run("sound", work, func(r *rig, found *findings.Finding) {
			if found != nil {
				r.t.Fatalf("a false finding: %s", found.Evidence)
			}
		})
	}
}

func (r *rig) finding() *findings.Finding {
	for _, f := range findings.Of(text.English, r.Journal.Snapshot(), r.Seen("app")) {
		if f.ID == r.id {
			return &f
		}
	}
	return nil
}

// until repeats work whose evidence needs some speed, which a busy machine may not give at once.
func (r *rig) until(work func()) {
	kafkatest.Eventually(r.t, func() error {
		work()
		if r.finding() == nil {
			return fmt.Errorf("there is no finding: %+v", r.Seen("app").Usage)
		}
		return nil
	})
}

func (r *rig) named(id string, options ...kgo.Opt) *kgo.Client {
	client := r.Client(id, append([]kgo.Opt{kgo.DefaultProduceTopic(r.topic), kgo.ProducerLinger(0)}, options...)...)
	r.clients = append(r.clients, client)
	return client
}

func (r *rig) app(options ...kgo.Opt) *kgo.Client { return r.named("app", options...) }

func (r *rig) member(options ...kgo.Opt) *kgo.Client {
	return r.app(append(options, kgo.ConsumerGroup(r.topic), kgo.ConsumeTopics(r.topic), kgo.DisableAutoCommit())...)
}

func orders(count, keys int) (records []*kgo.Record) {
	for n := range count {
		records = append(records, &kgo.Record{Key: fmt.Appendf(nil, "key-%d", n%keys), Value: kafkatest.Order(n)})
	}
	return records
}

func (r *rig) together(client *kgo.Client, records []*kgo.Record) {
	must(r.t, client.ProduceSync(r.t.Context(), records...).FirstErr())
}

func (r *rig) oneByOne(client *kgo.Client, records []*kgo.Record) {
	for _, record := range records {
		r.together(client, []*kgo.Record{record})
	}
}

// overlapping sends each record once the proxy has seen the one before, whether that is acked or not.
func (r *rig) overlapping(client *kgo.Client, records []*kgo.Record) {
	for _, record := range records {
		before := r.Seen("app").Usage.Sent.Records
		client.Produce(r.t.Context(), record, nil)
		r.await(func() bool { return r.Seen("app").Usage.Sent.Records > before })
	}
	must(r.t, client.Flush(r.t.Context()))
}

func (r *rig) await(holds func() bool) {
	r.t.Helper()
	kafkatest.Eventually(r.t, func() error {
		if !holds() {
			return fmt.Errorf("the state never came: %+v", r.Seen("app").Usage)
		}
		return nil
	})
}

func (r *rig) poll(client *kgo.Client, count int) (records []*kgo.Record) {
	ctx, cancel := context.WithTimeout(r.t.Context(), kafkatest.Patience)
	defer cancel()
	for len(records) < count {
		records = append(records, client.PollFetches(ctx).Records()...)
		must(r.t, ctx.Err())
	}
	return records
}
