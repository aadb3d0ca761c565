package findings_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/eventtest"
	"batchscope/kafka/traffic/findings"
	"batchscope/kafka/traffic/ledger"
)

// story makes up the events of several clients on one topic, with no broker and no clock.
type story struct {
	*eventtest.Run
	correlation int32
}

func newStory() *story { return &story{Run: eventtest.NewRun(12)} }

// as makes the following events those of another client.
func (s *story) as(id string) *story {
	s.Client.ID = id
	return s
}

func (s *story) exchange(request event.Request, reply event.Reply) {
	const otherConnection = 1000
	s.correlation++
	request.RequestID = event.RequestID{Connection: otherConnection, Correlation: s.correlation}
	reply.RequestID, reply.Bytes = request.RequestID, 1
	s.Add(event.Event{Request: &request})
	s.Add(event.Event{Reply: &reply})
}

func (s *story) connect(software string, apiVersions int16) {
	s.exchange(event.Request{API: "ApiVersions", Version: apiVersions, Software: software}, event.Reply{})
}

func (s *story) fetch(topic string, version int16) {
	from := event.Offset{TopicPartition: s.At(0)}
	from.Topic = topic
	fetch := &event.Fetch{MinBytes: 1, MaxBytes: 50 << 20, MaxWait: 5 * time.Second}
	request := event.Request{API: event.APIFetch, Version: version, Fetch: fetch, Offsets: []event.Offset{from}}
	s.exchange(request, event.Reply{})
}

func (s *story) snapshot() ledger.Snapshot { return ledger.Fold(s.Events...).Snapshot(s.Now) }

func (s *story) client(id string) *ledger.Client {
	return s.snapshot().Client(event.Client{ID: id, Host: s.Client.Host})
}

// finding returns the zero Finding if the client has none of that kind.
func (s *story) finding(client string, id findings.ID) findings.Finding {
	snapshot := s.snapshot()
	for _, f := range findings.Of(text.English, snapshot, snapshot.Client(event.Client{ID: client, Host: s.Client.Host})) {
		if f.ID == id {
			return f
		}
	}
	return findings.Finding{}
}

func (s *story) facts() string { return fmt.Sprint(findings.Facts(s.client(s.Client.ID), s.Now)) }

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %q", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in %q", part, text)
		}
	}
}
