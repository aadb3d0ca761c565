package ledger

import (
	"cmp"
	"slices"
	"strings"

	"batchscope/kafka/traffic/event"
)

const apiVersions, apiMetadata = "ApiVersions", "Metadata"

// Opening is how a client began its work.
type Opening struct {
	// Handshake is the same for all clients of one release of a library.
	Handshake Handshake
	// Topic is the first one that it asked about in the way that a producer does.
	Topic string
	// Asked means that it has asked about any topic, in any way.
	Asked bool
	// Worked means that it has made a request that does more than prepare it for sending.
	Worked bool

	// described is when it got its first Metadata reply.
	described event.Time
}

// Handshake describes a client's first requests.
type Handshake struct {
	// Negotiated means that it has sent an ApiVersions request, whose version is in Usage.Versions.
	Negotiated bool
	// Metadata is the version of its first Metadata request, and AllTopics means that this asked for every topic.
	Metadata  int16
	AllTopics bool

	lookedUp bool
}

// A producer makes these requests before it sends its first record.
var preparations = []string{
	apiVersions, apiMetadata, "SASLHandshake", "SASLAuthenticate", "GetTelemetrySubscriptions", "PushTelemetry",
	"InitProducerID",
}

func (o *Opening) takeRequest(request *Request) {
	o.Worked = o.Worked || !slices.Contains(preparations, request.API)
	h := &o.Handshake
	h.Negotiated = h.Negotiated || request.API == apiVersions
	lookup := request.Lookup
	if lookup == nil {
		return
	}
	o.Asked = o.Asked || lookup.All || lookup.Topic != ""
	if !h.lookedUp {
		h.Metadata, h.AllTopics, h.lookedUp = request.Version, lookup.All, true
	}
	if lookup.MayCreate && !strings.HasPrefix(lookup.Topic, "__") {
		o.Topic = cmp.Or(o.Topic, lookup.Topic)
	}
}

func (o *Opening) takeReply(request *Request) {
	if request.Reply.Metadata != nil {
		o.described = cmp.Or(o.described, request.Ended)
	}
}

// Traits is what a client's requests show of its library.
type Traits struct {
	ID, Software string
	Handshake
	// Versions and Produce are the versions of its ApiVersions and Produce requests, or 0 if it has sent none.
	Versions, Produce int16
	// Assignors are those that it has offered to its group.
	Assignors []string
}

// Traits returns those of the client itself.
func (c *Client) Traits() Traits {
	u := &c.Usage
	traits := Traits{
		ID: c.ID, Software: c.Software, Handshake: u.Opening.Handshake, Versions: u.Versions, Produce: u.Sent.Version,
	}
	if joined := u.Membership.Joined; joined != nil {
		traits.Assignors = joined.Assignors
	}
	return traits
}

// introduceSiblings is given the clients of one process.
func introduceSiblings(clients []*Client) {
	var nameless []Traits
	for _, c := range clients {
		if c.Software == "" {
			nameless = append(nameless, c.Traits())
		}
	}
	for _, c := range clients {
		c.Siblings = nameless
	}
}
