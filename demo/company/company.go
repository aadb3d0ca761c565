// Package company is a small delivery company that gives the embedded cluster its sample traffic: its topics, its
// Schema Registry, and the services that produce and consume. Its orders pass through a pipeline, from the shop
// through billing to shipping.
package company

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"sync"
	"time"

	"batchscope/demo/cluster"
	"batchscope/kafka"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/fleet"
	"batchscope/kafka/format/schema"
	"batchscope/kafka/task"
)

// The company's topics.
const (
	// CourierGPS is where the UI opens.
	CourierGPS  = "courier-gps"
	orders      = "orders"
	retries     = "orders.retry"
	deadLetters = "orders.dlq"
	payments    = "payments"
	shipments   = "shipments"
	customers   = "customers"
	playground  = "playground"
	deliveries  = "deliveries"
	scooters    = "scooters"
)

const (
	orderPartitions   = 6
	paymentPartitions = 3
)

const (
	// The company never stops writing, so its partitions keep little.
	companyRetainedBytes = 2 << 20
	// Sample traffic and load tests go to the playground, and may run for as long as they like.
	playgroundRetainedBytes = 64 << 20
)

// Company is the services together with the embedded brokers that they use.
type Company struct {
	*cluster.Brokers
	// Fleet has the services' producers and consumers, so that a UI in this process can act on them.
	Fleet *fleet.Fleet

	registry   *registry
	connection *kafka.Cluster
	stop       context.CancelFunc
	running    sync.WaitGroup
	// settled gets one result from each of the company's services, once its first work is done.
	settled  chan error
	services int
}

// Start starts the brokers, and returns once the topics exist. The services fill them in the background.
func Start(options cluster.Options) (*Company, error) {
	brokers, err := cluster.StartBrokers(options)
	if err != nil {
		return nil, err
	}
	c := &Company{Brokers: brokers}
	var ids *numbering
	if err = cmp.Or(createTopics(brokers), brokers.Err()); err == nil {
		ids, err = openNumbering(options.Dir, brokers)
	}
	if err == nil {
		c.registry, err = startRegistry(options)
	}
	if err != nil {
		brokers.Close()
		return nil, err
	}
	// None of these calls can fail, since the settings are our own.
	chosen, _ := settings.Settings{}.With(c.Settings()...)
	library, _ := schema.NewLibrary(chosen)
	c.connection, _ = kafka.Open(c.ClientConfig())
	c.Fleet = fleet.New(c.connection, c.Journal(), nil)

	ctx, stop := context.WithCancel(context.Background())
	c.stop = stop
	first := newOpening(ids.start)
	writers, readers := newWriters(library, ids), newReaders(first)
	c.services = len(writers) + len(readers) + 1
	c.settled = make(chan error, c.services)
	for _, w := range writers {
		c.start(w.Name, func() error { return w.start(c.Fleet) })
	}
	for _, r := range readers {
		c.start(r.group, func() error { return r.start(ctx, c.connection, c.Fleet) })
	}
	c.start("pipeline", func() error { return first.await(ctx, c.Fleet) })
	c.running.Go(func() {
		defer task.Guard()
		c.closeClients(ctx)
	})
	return c, nil
}

func createTopics(brokers *cluster.Brokers) error {
	bounded := map[string]string{
		"retention.bytes": strconv.Itoa(companyRetainedBytes),
		"segment.bytes":   strconv.Itoa(companyRetainedBytes / 16),
	}
	var failures []error
	for _, topic := range []struct {
		name       string
		partitions int32
		configs    map[string]string
	}{
		{CourierGPS, 3, bounded},
		{orders, orderPartitions, bounded},
		{retries, 1, bounded},
		{deadLetters, 1, bounded},
		{payments, paymentPartitions, bounded},
		{shipments, 3, bounded},
		{customers, 3, map[string]string{"cleanup.policy": "compact"}},
		{deliveries, 3, bounded},
		{scooters, 3, bounded},
		{playground, 3, map[string]string{"retention.bytes": strconv.Itoa(playgroundRetainedBytes)}},
	} {
		if brokers.Fake.TopicInfo(topic.name) != nil {
			continue
		}
		// As on most real clusters, acks=all goes on with one broker down and stops with two.
		configs := map[string]string{"min.insync.replicas": "2"}
		maps.Copy(configs, topic.configs)
		failures = append(failures, brokers.Fake.CreateTopic(topic.name, topic.partitions, configs))
		// kfake draws leaders at random, and a class should see every broker at work.
		for p := range topic.partitions {
			failures = append(failures, brokers.MoveLeader(topic.name, p, p%cluster.BrokerCount))
		}
	}
	return errors.Join(failures...)
}

// start runs the beginning of a service, which ends when its first work is done.
func (c *Company) start(name string, begin func() error) {
	c.running.Go(func() {
		defer task.Guard()
		err := begin()
		if err != nil {
			err = fmt.Errorf("the demo's service %s failed to start: %w", name, err)
		}
		c.settled <- err
	})
}

// closeClients ends the services when ctx ends or the brokers fail.
func (c *Company) closeClients(ctx context.Context) {
	// The members leave their groups, or a cluster that starts again from its folder would wait for them.
	leaving := 2 * time.Second
	select {
	case <-ctx.Done():
	case <-c.Failed():
		leaving = 0
		c.stop()
	}
	closing, cancel := context.WithTimeout(context.Background(), leaving)
	defer cancel()
	c.Fleet.Abandon(closing)
}

// AwaitTraffic waits until every topic has its first records, every group has its first commit, and the first orders
// have been shipped or given up. It does not wait long for an order that a user's own consumer has taken.
// Call it once.
func (c *Company) AwaitTraffic(ctx context.Context) error {
	for range c.services {
		select {
		case err := <-c.settled:
			if err != nil {
				return cmp.Or(c.Err(), err)
			}
		case <-c.Failed():
			return c.Err()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// Close stops the company, then the brokers.
func (c *Company) Close() {
	c.stop()
	c.running.Wait()
	c.connection.Close()
	c.registry.close()
	c.Brokers.Close()
}

// Settings are those that a client in this process needs, as name=value.
func (c *Company) Settings() []string {
	return []string{"security.protocol=plaintext", settings.RegistryURL + "=" + c.registry.localURL}
}

// Registry is the advertised URL of its Schema Registry.
func (c *Company) Registry() string { return c.registry.url }
