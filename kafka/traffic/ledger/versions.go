package ledger

import (
	"slices"

	"batchscope/kafka/traffic/event"
)

// Versioned is a type of request in one of its versions.
type Versioned struct {
	API     string
	Version int16
}

// noteAnswer keeps the list of the types of request that have had no reply since they were last sent.
// Snapshots share the list, so it is replaced and never changed.
func (u *Usage) noteAnswer(request *Request) {
	const mostTypes = 64
	// A client may begin with an ApiVersions request that is too new, and then falls back.
	if request.Withheld || request.API == apiVersions {
		return
	}
	sent, answered := Versioned{request.API, request.Version}, request.Reply.Bytes > 0
	at := slices.IndexFunc(u.Unanswered, func(known Versioned) bool { return known.API == sent.API })
	if at >= 0 && (answered || u.Unanswered[at] != sent) {
		u.Unanswered, at = slices.Delete(slices.Clone(u.Unanswered), at, at+1), -1
	}
	if at < 0 && !answered && len(u.Unanswered) < mostTypes {
		u.Unanswered = append(slices.Clip(u.Unanswered), sent)
	}
}

// Unsupported is a type of request that a client sends in a version that the broker does not support.
type Unsupported struct {
	Versioned
	Supported event.VersionRange
}

// Unsupported lists the requests of a client that went unanswered because of their versions.
func (s Snapshot) Unsupported(c *Client) (refused []Unsupported) {
	if s.versions == nil {
		return nil
	}
	for _, request := range c.Usage.Unanswered {
		supported, listed := supportedVersions(s.versions, request.API)
		if listed && (request.Version < supported.Min || request.Version > supported.Max) {
			refused = append(refused, Unsupported{request, supported})
		}
	}
	return refused
}

func supportedVersions(versions *event.Versions, api string) (supported event.VersionRange, listed bool) {
	// These are the first versions with today's record format, which is the only one that Kafka 4 has.
	const firstProduce, firstFetch = 3, 4
	supported, listed = versions.Ranges[api]
	if api == event.APIProduce && versions.Ranges[event.APIFetch].Min >= firstFetch {
		// Kafka 4 claims the older versions of Produce, because librdkafka would otherwise not compress.
		supported.Min = max(supported.Min, firstProduce)
	}
	return supported, listed
}
