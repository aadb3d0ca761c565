package fault

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

// fetchSession follows the incremental fetch session of a connection (KIP-227). Only the first Fetch of a session
// names all of its partitions. The later ones name what has changed, and still read from all of them.
type fetchSession struct {
	parts []wire.Part
	// epoch is that of the last Fetch that was followed.
	epoch   int32
	started bool
}

// unknownSession makes a client start a new session, as it does when a broker has evicted its old one.
var unknownSession = event.Fault{Kind: event.AnswerError, Error: kerr.FetchSessionIDNotFound.Message}

// follow returns the partitions that a request is for. known is false for a Fetch in a session that has not been
// followed from its start, because no rule needed it then.
func (s *fetchSession) follow(call *wire.Call) (parts []wire.Part, known bool) {
	named := call.Parts()
	fetch, isFetch := call.Request().(*kmsg.FetchRequest)
	switch {
	case !isFetch:
		return named, true
	case fetch.SessionEpoch <= 0:
		*s = fetchSession{parts: named, started: true}
		return named, true
	case !s.started || fetch.SessionEpoch != s.epoch+1:
		return nil, false
	}
	changed := map[wire.Part]bool{}
	for _, part := range named {
		changed[part] = true
	}
	for _, topic := range fetch.ForgottenTopics {
		for _, partition := range topic.Partitions {
			changed[wire.Part{Topic: topic.Topic, TopicID: topic.TopicID, Partition: partition}] = true
		}
	}
	s.parts = append(slices.DeleteFunc(s.parts, func(part wire.Part) bool { return changed[part] }), named...)
	s.epoch = fetch.SessionEpoch
	return s.parts, true
}
