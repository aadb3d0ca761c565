//go:build apache

package findings_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/findings"
	"batchscope/kafka/traffic/ledger"
)

var membersEmbedded = flag.Bool("members-embedded", false, "run the TestReal tests against the embedded cluster")

// stage is a proxy for the programs in demo/apache/clients/members and go/members.
type stage struct {
	*kafkatest.Proxied
	t      *testing.T
	broker *kafkatest.Broker
}

func newStage(t *testing.T) stage {
	open := kafkatest.New
	if *membersEmbedded {
		open = func(t testing.TB) *kafkatest.Broker { return kafkatest.Embedded(t) }
	}
	return stageOn(t, open(t))
}

func stageOn(t *testing.T, broker *kafkatest.Broker) stage {
	return stage{kafkatest.Proxy(t, broker.Cluster()), t, broker}
}

// topic makes one with a record in each of its three partitions.
func (s stage) topic() string {
	topic, records := s.broker.Topic(3), orders(3, 3)
	for partition, record := range records {
		record.Partition = int32(partition)
	}
	s.broker.Write(topic, records...)
	return topic
}

// said returns the evidence and the advice of one kind of finding, and the notes, of the clients with an id.
func (s stage) said(client string, id findings.ID) (found, notes string) {
	snapshot := s.Journal.Snapshot()
	for _, c := range snapshot.Clients {
		if c.ID != client {
			continue
		}
		notes += strings.Join(findings.Notes(c), " ")
		for _, f := range findings.Of(text.English, snapshot, c) {
			if f.ID == id {
				found += f.Evidence + " " + f.Advice
			}
		}
	}
	return found, notes
}

func (s stage) await(state string, holds func() bool) {
	s.t.Helper()
	seldom := time.NewTicker(200 * time.Millisecond)
	defer seldom.Stop()
	kafkatest.Eventually(s.t, func() error {
		if holds() {
			return nil
		}
		<-seldom.C
		return fmt.Errorf("it never came true that %s", state)
	})
}

func (s stage) awaitFinding(client string, id findings.ID) (found string) {
	s.t.Helper()
	s.await(client+" has the finding", func() bool {
		found, _ = s.said(client, id)
		return found != ""
	})
	s.t.Log(found)
	return found
}

func (s stage) confluent(role, client, topic, group string, settings ...string) *kafkatest.OtherClient {
	args := []string{"members/confluent.py", role, s.Address(), topic, group, "client.id=" + client}
	return kafkatest.StartClient(s.t, append(args, settings...)...)
}

func TestRealConsumersLeaveTheirGroups(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	topic := s.topic()
	const interval, newProtocol = "max.poll.interval.ms=6000", "group.protocol=consumer"
	sound := map[string]*kafkatest.OtherClient{}
	for _, role := range []string{"pause", "unsubscribe", "close"} {
		sound[role] = s.confluent(role, role, topic, kafkatest.Name(role), interval, "session.timeout.ms=6000")
	}
	for role, client := range sound {
		s.await(role+" has done its part", func() bool { return client.Output() != "" })
	}
	// By the time these have their findings, the sound ones would have had theirs.
	hung := s.confluent("hang", "classic", topic, kafkatest.Name("hang"), interval, "session.timeout.ms=6000")
	s.confluent("hang", "newer", topic, kafkatest.Name("hang"), interval, newProtocol)
	kafkatest.StartClient(t, "members/Hanging.java", s.Address(), topic, kafkatest.Name("hang"))
	for client, want := range map[string]string{
		"classic": "left the group", "newer": "had not polled for about 6",
		"java-classic": "consumer poll timeout has expired", "java-consumer": "had not polled for about 6",
	} {
		contains(t, s.awaitFinding(client, findings.LeftGroup), want, "raise max.poll.interval.ms")
	}
	hung.Finish()
	s.awaitFinding("classic", findings.LeftGroup)
	for role := range sound {
		found, notes := s.said(role, findings.LeftGroup)
		kafkatest.Equal(t, "what is said of "+role, found+notes, "")
	}
	if s.Seen("unsubscribe").Departure == nil {
		t.Error("the consumer that unsubscribed was not seen to leave and stay connected")
	}
}

func TestRealServicesShareAGroup(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	subscribe := func(topic, group string) *kafkatest.OtherClient {
		return kafkatest.StartClient(t, "members/subscriber.js", s.Address(), topic, group)
	}
	awaitRecord := func(c *kafkatest.OtherClient) { s.await("it reads", func() bool { return c.Output() != "" }) }
	first, second, shared := s.topic(), s.topic(), kafkatest.Name("shared")

	// The leader of these serves both subscriptions.
	served := kafkatest.Name("served")
	sound := []*kafkatest.OtherClient{
		s.confluent("read", "first", first, served), s.confluent("read", "second", second, served),
	}
	awaitRecord(subscribe(first, shared))
	for _, client := range sound {
		awaitRecord(client)
	}
	neglected := subscribe(second, shared)
	contains(t, s.awaitFinding(second, findings.MixedSubscriptions),
		"subscribes to "+second, "only partitions of "+first, "its own groupId")
	kafkatest.Equal(t, "what it has read", neglected.Output(), "")
	for _, client := range []string{"first", "second", first} {
		found, _ := s.said(client, findings.MixedSubscriptions)
		kafkatest.Equal(t, "the finding of "+client, found, "")
	}
	awaitRecord(subscribe(second, kafkatest.Name("own")))
}

// runGo runs a producer to its end, and returns what is said of it.
func (s stage) runGo(id findings.ID, role, topic string, settings ...string) (found string, err error) {
	s = stageOn(s.t, s.broker)
	args := append([]string{"go/members", role, s.Address(), topic}, settings...)
	err = kafkatest.StartClient(s.t, args...).WaitWhilePrinting()
	clients := s.Finish().Clients
	if len(clients) == 0 {
		s.t.Fatalf("the program was not seen: %v", err)
	}
	found, _ = s.said(clients[0].ID, id)
	return found, err
}

// expectCure runs a flawed producer, and again with the setting that the advice must name.
func (s stage) expectCure(id findings.ID, role, cure string, settings ...string) (curedTopic string) {
	// The evidence of a wait needs timing that a busy machine may not give at the first attempt.
	s.await("the flaw gives the finding", func() bool {
		found, _ := s.runGo(id, role, s.broker.Topic(3), settings...)
		s.t.Log(found)
		return strings.Contains(found, "Set "+cure)
	})
	return s.expectNothing(id, role, append(settings, cure)...)
}

func (s stage) expectNothing(id findings.ID, role string, settings ...string) (topic string) {
	topic = s.broker.Topic(3)
	found, err := s.runGo(id, role, topic, settings...)
	must(s.t, err)
	kafkatest.Equal(s.t, "the finding", found, "")
	return topic
}

const shortTimeout, allAcks = "BatchTimeout: 5*time.Millisecond", "RequiredAcks: kafka.RequireAll"

func TestRealWritersScatterKeys(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	topic := s.expectCure(findings.ScatteredKeys, "together", "Balancer: kafka.Murmur2Balancer{}", shortTimeout, allAcks)
	places := map[string]bool{}
	for _, record := range s.broker.Log(topic) {
		places[fmt.Sprint(string(record.Key), "/", record.Partition)] = true
	}
	kafkatest.Equal(t, "the places of five keys", len(places), 5)
}

func TestRealWritersWaitToSend(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.expectCure(findings.WaitsToSend, "singly", shortTimeout)
	s.expectNothing(findings.WaitsToSend, "sparsely", shortTimeout, allAcks)
}

func TestRealSaramaIsTooOld(t *testing.T) {
	t.Parallel()
	for _, broker := range []*kafkatest.Broker{kafkatest.New(t), kafkatest.Embedded(t)} {
		topic := stageOn(t, broker).expectCure(findings.UnsupportedVersion, "sarama", "Version = sarama.V2_1_0_0")
		kafkatest.Eventually(t, func() error {
			if stored := len(broker.Log(topic)); stored != 1 {
				return fmt.Errorf("%d records are stored", stored)
			}
			return nil
		})
	}
}

func TestRealProducersExitWithoutFlushing(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	topic := s.topic()
	roles := []string{"forget", "flush", "describe"}
	for _, role := range roles {
		client := s.confluent(role, role, topic, kafkatest.Name(role))
		s.await(role+" has asked for the topic", func() bool {
			return slices.ContainsFunc(s.Seen(role).Requests, func(r *ledger.Request) bool {
				return r.Lookup != nil && r.Lookup.Topic == topic
			})
		})
		client.Finish()
	}
	s.Finish()
	for _, role := range roles {
		_, notes := s.said(role, "")
		kafkatest.Equal(t, role+" has the note in "+notes, strings.Contains(notes, "call flush()"), role == "forget")
	}
}
