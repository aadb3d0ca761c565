package company

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/producer"
	"batchscope/kafka/task"
)

// The gateway is the producer that the UI opens on. It is one of batchscope's own, so its accumulator can be seen,
// and it works at a pace that the eye can follow.
var gatewaySettings = []string{"client.id=gps-gateway", "compression.type=lz4", "linger.ms=2500", "batch.size=1024"}

func (c *Company) runGateway(ctx context.Context, settled func()) error {
	// The backlog is written at once, so that no screen opens empty.
	const backlog, inABatch, every = 48, 8, 500 * time.Millisecond
	chosen, err := settings.Settings{}.With(gatewaySettings...)
	if err != nil {
		return err
	}
	config := c.ClientConfig()
	config.Settings = chosen
	cluster, err := kafka.Open(config)
	if err != nil {
		return err
	}
	defer cluster.Close()
	sender := producer.New(cluster, chosen, c.Journal())
	defer sender.Close()
	couriers := newCourierPositions()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	task.Go(func() {
		select {
		case <-c.Failed():
			cancel()
		case <-ctx.Done():
		}
	})
	send := func() error { return sender.Send(ctx, couriers.report(), func(producer.Receipt) {}) }
	for i := 1; i <= backlog && err == nil; i++ {
		if err = send(); err == nil && i%inABatch == 0 {
			err = sender.Flush(ctx)
		}
	}
	if err != nil {
		return err
	}
	settled()
	for task.Pause(ctx, every) {
		// A user may have deleted the topic. The company carries on where it can.
		_ = send()
	}
	return nil
}

type position struct{ lat, lon float64 }

var depot = position{56.838, 60.597}

type courierPositions struct {
	couriers [20]position
	next     int
}

func newCourierPositions() *courierPositions {
	f := &courierPositions{}
	for i := range f.couriers {
		f.couriers[i] = position{depot.lat + rand.NormFloat64()/60, depot.lon + rand.NormFloat64()/40}
	}
	return f
}

func (f *courierPositions) report() *producer.Message {
	// The pull towards the depot keeps the couriers in town however long they ride.
	const pull, step = 0.002, 0.0004
	at := &f.couriers[f.next]
	key := fmt.Appendf(nil, "courier-%d", f.next+1)
	at.lat += (depot.lat-at.lat)*pull + rand.NormFloat64()*step
	at.lon += (depot.lon-at.lon)*pull + rand.NormFloat64()*step
	f.next = (f.next + 1) % len(f.couriers)
	return &producer.Message{
		Topic:   CourierGPS,
		Key:     key,
		Value:   fmt.Appendf(nil, `{"lat":%.5f,"lon":%.5f,"speed_kmh":%d}`, at.lat, at.lon, rand.IntN(35)),
		Headers: []batch.Header{{Key: "content-type", Value: []byte("application/json")}},
	}
}
