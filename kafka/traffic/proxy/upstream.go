package proxy

import (
	"bufio"
	"context"
	"net"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/admin/topics"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

// dial connects to a port's broker, or to one in the bootstrap list that answers.
func (p *Proxy) dial(ctx context.Context, at *port) (conn net.Conn, address string, err error) {
	p.mu.Lock()
	address = at.upstream
	p.mu.Unlock()
	if at.broker < 0 {
		if address, err = p.answeringAddress(ctx); err != nil {
			return nil, address, err
		}
	}
	conn, err = p.cluster.Dial(ctx, "tcp", address)
	return conn, address, err
}

// answeringAddress chooses from the bootstrap list. A client would go through that list itself, but it has been given the
// proxy's one address instead. A frozen broker takes connections and answers nothing, so each one is asked a question.
func (p *Proxy) answeringAddress(ctx context.Context) (string, error) {
	const askNextAfter, answerWithin = 250 * time.Millisecond, 10 * time.Second
	addresses := p.cluster.Config().Brokers
	if len(addresses) == 1 {
		return addresses[0], nil
	}
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()

	type answer struct {
		place int
		err   error
	}
	answers := make(chan answer, len(addresses))
	next := time.NewTimer(0)
	defer next.Stop()
	first, asked, failed := int(p.lastAnswered.Load()), 0, 0
	for {
		select {
		case <-next.C:
			if asked == len(addresses) {
				continue
			}
			place := (first + asked) % len(addresses)
			asked++
			next.Reset(askNextAfter)
			task.Go(func() {
				_, err := p.askAlone(ctx, addresses[place], &kmsg.ApiVersionsRequest{})
				answers <- answer{place, err}
			})
		case got := <-answers:
			if got.err == nil {
				p.lastAnswered.Store(int32(got.place))
				return addresses[got.place], nil
			}
			if failed++; failed == len(addresses) {
				return addresses[got.place], got.err
			}
			next.Reset(0)
		}
	}
}

// askAlone makes one request on a new connection, with no login. The reply is nil if it cannot be read.
func (p *Proxy) askAlone(ctx context.Context, address string, request kmsg.Request) (kmsg.Response, error) {
	conn, err := p.cluster.Dial(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	id := kmsg.FormatterClientID(p.cluster.Config().Settings.Value(settings.ClientID))
	outgoing := kmsg.NewRequestFormatter(id).AppendRequest(nil, request, 0)
	if _, err := conn.Write(outgoing); err != nil {
		return nil, err
	}
	incoming, err := readFrame(bufio.NewReader(conn))
	if err != nil {
		return nil, err
	}
	header, _ := wire.ReadHeader(outgoing)
	reply, _ := wire.Await(header, 0).Decode(incoming.Bytes)
	return reply, nil
}

// Reach fails if no client could get through: no broker takes a connection, or the login is refused.
// On a fixed port it also opens the brokers' ports, for clients that know them from an earlier run.
func (p *Proxy) Reach(ctx context.Context) error {
	brokers, err := p.listBrokers(ctx)
	if err != nil || p.options.Port == 0 {
		return err
	}
	_, err = p.portsFor(brokers)
	return err
}

// listBrokers gives the brokers' addresses, or none if the cluster does not tell them without a login.
func (p *Proxy) listBrokers(ctx context.Context) (map[int32]string, error) {
	if p.cluster.Login() != nil {
		metadata, err := p.cluster.Metadata(ctx)
		addresses := map[int32]string{}
		for _, broker := range metadata.Brokers {
			addresses[broker.ID] = broker.Address
		}
		return addresses, err
	}
	conn, address, err := p.dial(ctx, p.bootstrap)
	if err != nil {
		return nil, p.cluster.Unreachable(address, err)
	}
	conn.Close()
	if p.options.Port == 0 {
		return nil, nil
	}
	const answerWithin = 3 * time.Second
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	// A failure is no error here: the cluster may want each client's own login, which is passed on.
	reply, _ := p.askAlone(ctx, address, &kmsg.MetadataRequest{Version: 4, Topics: []kmsg.MetadataRequestTopic{}})
	return addressesOf(endpointsIn(reply)), nil
}

// askSizeLimits finds max.message.bytes for the topics that have refused a batch as too large, since no reply gives it.
func (p *Proxy) askSizeLimits(reply *event.Reply) {
	for _, partition := range reply.Partitions {
		if partition.Error != "MESSAGE_TOO_LARGE" {
			continue
		}
		p.mu.Lock()
		asked := p.limitAsked[partition.Topic]
		p.limitAsked[partition.Topic] = true
		p.mu.Unlock()
		if !asked {
			p.serving.Go(func() {
				defer task.Guard()
				p.askSizeLimit(partition.Topic)
			})
		}
	}
}

func (p *Proxy) askSizeLimit(topic string) {
	// If the configs cannot be read, the finding says that the limit is not known.
	configs, _ := topics.Configs(p.life, p.cluster, topic)
	for _, config := range configs {
		if limit, err := strconv.ParseInt(config.Value, 10, 64); config.Name == "max.message.bytes" && err == nil {
			p.tracer.tell(event.Event{SizeLimit: &event.SizeLimit{Topic: topic, Bytes: limit}})
		}
	}
}
