// Package kafka is batchscope's connection to a cluster: metadata, offsets,
// raw fetches, the guard on writing, and errors that say what to do.
package kafka

import (
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/settings"
	"batchscope/kafka/task"
)

const (
	// A broker that is down must be named within five seconds, start-up included.
	dialTimeout   = 3 * time.Second
	answerTimeout = 4 * time.Second
	// A cluster that has answered once may be large, and so slow.
	slowAnswerTimeout = 15 * time.Second
)

// Config says how to reach a cluster.
type Config struct {
	Brokers  []string
	Settings settings.Settings
	ReadOnly bool
}

// Cluster is a connection to a cluster. It dials when first used.
type Cluster struct {
	config Config
	client *kgo.Client

	mu sync.Mutex
	// brokers is from the last metadata reply, and nil before the first.
	brokers []Broker
}

// Open prepares a connection.
func Open(config Config) (*Cluster, error) {
	c := &Cluster{config: config}
	var err error
	c.client, err = c.NewReader(
		kgo.RetryTimeout(2*time.Second),
		kgo.RetryBackoffFn(func(int) time.Duration { return 100 * time.Millisecond }),
		kgo.MetadataMinAge(250*time.Millisecond),
		kgo.BrokerMaxReadBytes(1<<30),
	)
	return c, err
}

// Fork opens a second connection to the same cluster. A fetch that waits for
// records needs one, since a broker answers a connection's requests in turn.
func (c *Cluster) Fork() (*Cluster, error) {
	fork, err := Open(c.config)
	fork.brokers = c.knownBrokers()
	return fork, err
}

// Close ends the connection.
func (c *Cluster) Close() { c.client.Close() }

// Config is what the cluster was opened with.
func (c *Cluster) Config() Config { return c.config }

// Address is the bootstrap list as the user gave it.
func (c *Cluster) Address() string { return strings.Join(c.config.Brokers, ",") }

// Dial opens a connection to one broker, ready for Kafka's protocol.
func (c *Cluster) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	return (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
}

// NewReader makes a client for a package of this layer that writes nothing.
// No client asks for topics to be created, so a mistyped name never makes one.
func (c *Cluster) NewReader(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(c.options(options)...)
}

func (c *Cluster) options(more []kgo.Opt) []kgo.Opt {
	return slices.Concat([]kgo.Opt{
		kgo.SeedBrokers(c.config.Brokers...),
		kgo.ClientID(c.config.Settings.Value(settings.ClientID)),
		kgo.Dialer(c.Dial),
		kgo.DisableClientMetrics(),
	}, more)
}

// CheckWritable is the guard that every write passes. It returns ErrReadOnly if writing is off.
func (c *Cluster) CheckWritable() error {
	if c.config.ReadOnly {
		return ErrReadOnly
	}
	return nil
}

// NewWriter makes a client that may write, if the guard allows it.
func (c *Cluster) NewWriter(options ...kgo.Opt) (*kgo.Client, error) {
	if err := c.CheckWritable(); err != nil {
		return nil, err
	}
	return c.NewReader(options...)
}

// NewTransactSession is NewWriter for a group member that commits in transactions.
func (c *Cluster) NewTransactSession(options ...kgo.Opt) (*kgo.GroupTransactSession, error) {
	if err := c.CheckWritable(); err != nil {
		return nil, err
	}
	return kgo.NewGroupTransactSession(c.options(options)...)
}

// Alter runs change against an admin client, if the guard allows it.
func (c *Cluster) Alter(ctx context.Context, change func(context.Context, *kadm.Client) error) error {
	// A connection of its own, since a view that closes cuts off the requests on the shared one.
	client, err := c.NewWriter(kgo.RetryTimeout(answerTimeout))
	if err != nil {
		return err
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(ctx, 2*slowAnswerTimeout)
	defer cancel()
	err = change(ctx, kadm.NewClient(client))
	if _, refused := errors.AsType[*kerr.Error](err); err != nil && !refused && ctx.Err() != nil {
		return &Problem{What: "no answer came, so the change may or may not have been made", Try: "Look before you try again", Cause: err}
	}
	return err
}

// Describe runs ask, which must write nothing, against the admin client with a deadline.
func (c *Cluster) Describe(ctx context.Context, ask func(context.Context, *kadm.Client)) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	ask(ctx, kadm.NewClient(c.client))
}

func (c *Cluster) knownBrokers() []Broker {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.brokers
}

// ReachAnyLeader fails if none of a topic's leaders takes a connection, as when
// the brokers advertise the wrong addresses. A producer would retry that for minutes.
func (c *Cluster) ReachAnyLeader(ctx context.Context, topic Topic) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	leaders := slices.DeleteFunc(slices.Clone(c.knownBrokers()), func(b Broker) bool {
		return !slices.ContainsFunc(topic.Partitions, func(p Partition) bool { return p.Leader == b.ID })
	})
	failures := task.Map(leaders, func(leader Broker) error {
		conn, err := c.Dial(ctx, "tcp", leader.Address)
		if err != nil {
			return c.BrokerProblem(leader.ID, err)
		}
		cancel()
		return conn.Close()
	})
	if len(failures) == 0 || slices.Contains(failures, nil) {
		return nil
	}
	return failures[0]
}
