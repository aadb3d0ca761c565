package findings_test

import (
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/findings"
)

func TestALibraryIsToldByItsRequestsOrByItsSiblings(t *testing.T) {
	kafkatest.Equal(t, "a Writer", findings.LibraryOf(kafkaGoWriter().seen()), findings.KafkaGo)

	s := newStory()
	consumer := s.start("mailer", 1, "")
	consumer.rebalance(joining{topics: "a", assignor: "range"})
	kafkatest.Equal(t, "a member that may be Java 2.3", findings.LibraryOf(consumer.seen()), findings.UnknownLibrary)
	consumer.rebalance(joining{topics: "a", assignor: "RoundRobinAssigner"})
	kafkatest.Equal(t, "a member with the assigner of KafkaJS", findings.LibraryOf(consumer.seen()), findings.KafkaJS)

	for id, sibling := range map[string]struct {
		pid         int32
		apiVersions int16
		want        findings.Library
	}{
		"in the same process":  {1, 2, findings.KafkaJS},
		"in another process":   {2, 2, findings.UnknownLibrary},
		"with other greetings": {1, 1, findings.UnknownLibrary},
	} {
		name := consumer.name
		name.ID, name.PID = id, sibling.pid
		c := &localClient{Connection: s.Connect(name), story: s, name: name}
		c.Exchange(event.Request{API: "ApiVersions", Version: sibling.apiVersions}, event.Reply{})
		c.lookUp(event.Lookup{Topic: "b"})
		kafkatest.Equal(t, "a producer "+id, findings.LibraryOf(c.seen()), sibling.want)
	}
}
