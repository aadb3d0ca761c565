// Package kafka is batchscope's connection to a cluster: metadata, offsets,
// raw fetches, the guard on writing, and errors that say what to do.
package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/plugin/kslog"

	"batchscope/kafka/config/security"
	"batchscope/kafka/config/settings"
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
	// Log, if set, hears of all that the clients do.
	Log *slog.Logger
	// Dialed, if set, is told the local address of each connection before anything is written to it.
	Dialed func(local net.Addr)
	// Route, if set, gives the address to dial for a broker's advertised address.
	Route func(address string) string
	// Throttled, if set, hears of each reply that names a throttle time. It must not block.
	Throttled func(Throttle)
}

// Cluster is a connection to a cluster. It dials when first used.
type Cluster struct {
	config    Config
	access    security.Access
	client    *kgo.Client
	diagnosis diagnosis
	throttles *throttles
	contacts  *contacts
	// reliableEpochs means that the metadata's leader epochs can be named in requests.
	reliableEpochs atomic.Bool

	mu sync.Mutex
	// brokers is from the last metadata reply, and nil before the first.
	brokers   []Broker
	alteredAt time.Time
}

// Open prepares a connection. An error is a fault in the settings, or in a file that they name.
func Open(config Config) (*Cluster, error) {
	access, err := security.Load(config.Settings)
	if err != nil {
		return nil, err
	}
	return open(config, access, &throttles{notify: config.Throttled}, &contacts{answered: map[string]bool{}})
}

func open(config Config, access security.Access, throttles *throttles, contacts *contacts) (*Cluster, error) {
	c := &Cluster{config: config, access: access, throttles: throttles, contacts: contacts}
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
	fork, err := open(c.config, c.access, c.throttles, c.contacts)
	fork.brokers = c.knownBrokers()
	return fork, err
}

// Close ends the connection.
func (c *Cluster) Close() { c.client.Close() }

// Config is what the cluster was opened with.
func (c *Cluster) Config() Config { return c.config }

// Address is the bootstrap list as the user gave it.
func (c *Cluster) Address() string { return strings.Join(c.config.Brokers, ",") }

// Unverified says which check of the brokers' certificates is off, and is "" if none is.
func (c *Cluster) Unverified() string { return c.access.Unverified() }

// Login is how to log in on a connection that Dial has opened, or nil if there is no login.
func (c *Cluster) Login() sasl.Mechanism { return c.access.Login }

// HasIdentity reports whether the brokers are shown a login or a client certificate.
func (c *Cluster) HasIdentity() bool {
	return c.access.Login != nil || c.access.TLS != nil && c.access.TLS.HasCertificate()
}

// Dial opens a connection to one broker, ready for Kafka's protocol.
func (c *Cluster) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	address = c.routed(address)
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
	if err == nil && c.config.Dialed != nil {
		c.config.Dialed(conn.LocalAddr())
	}
	if err != nil || c.access.TLS == nil {
		return conn, err
	}
	host, _, _ := net.SplitHostPort(address)
	secured, err := handshake(ctx, conn, c.access.TLS.Config(host))
	if err != nil {
		conn.Close()
		return nil, err
	}
	return secured, nil
}

// routed is the address to connect to in place of one that was given or advertised.
func (c *Cluster) routed(address string) string {
	if c.config.Route == nil {
		return address
	}
	return c.config.Route(address)
}

func handshake(ctx context.Context, conn net.Conn, config *tls.Config) (*tls.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	secured := tls.Client(conn, config)
	return secured, secured.HandshakeContext(ctx)
}

// NewReader makes a client for a package of this layer that writes nothing.
// No client asks for topics to be created, so a mistyped name never makes one.
func (c *Cluster) NewReader(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(c.options(options)...)
}

func (c *Cluster) options(more []kgo.Opt) []kgo.Opt {
	options := []kgo.Opt{
		kgo.SeedBrokers(c.config.Brokers...), kgo.ClientID(c.config.Settings.Value(settings.ClientID)),
		kgo.Dialer(c.dialForClient), kgo.DisableClientMetrics(), kgo.WithHooks(c.throttles, c.contacts),
	}
	if c.access.Login != nil {
		options = append(options, kgo.SASL(c.access.Login))
	}
	if c.config.Log != nil {
		options = append(options, kgo.WithLogger(kslog.New(c.config.Log)))
	}
	return append(options, more...)
}

// CheckWritable is the guard that every write passes. It returns ErrReadOnly if the connection is read-only.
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
	ctx, cancel := c.withTimeout(ctx, 2*slowAnswerTimeout)
	defer cancel()
	err = change(ctx, kadm.NewClient(client))
	c.mu.Lock()
	c.alteredAt = time.Now()
	c.mu.Unlock()
	if _, refused := errors.AsType[*kerr.Error](err); err != nil && !refused && ctx.Err() != nil {
		what := "the cluster did not respond, so the change may or may not have been made"
		if problem := c.Misadvertised(err); problem != nil {
			what += "; " + Brief(problem)
		}
		return &Problem{What: what, Try: "Check whether it was made before you try again", Cause: err}
	}
	return c.Unanswered(ctx, err)
}

// AlteredAt is when Alter last ended, or zero. What was read of the cluster before then may be out of date.
func (c *Cluster) AlteredAt() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.alteredAt
}

// Describe runs ask, which must write nothing, against the admin client with a deadline.
func (c *Cluster) Describe(ctx context.Context, ask func(context.Context, *kadm.Client)) {
	ctx, cancel := c.withTimeout(ctx, answerTimeout)
	defer cancel()
	ask(ctx, kadm.NewClient(c.client))
}

// AskEach sends every live broker a request of its own, which must write nothing. It gives the replies that come.
func (c *Cluster) AskEach(ctx context.Context, request func() kmsg.Request) []kmsg.Response {
	replies := task.Map(c.knownBrokers(), func(b Broker) kmsg.Response {
		reply, _ := c.client.Broker(int(b.ID)).Request(ctx, request())
		return reply
	})
	return slices.DeleteFunc(replies, func(reply kmsg.Response) bool { return reply == nil })
}

func (c *Cluster) knownBrokers() []Broker {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.brokers
}
