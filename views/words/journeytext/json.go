package journeytext

import (
	"encoding/json"
	"unicode/utf8"

	"batchscope/kafka/journey"
)

// Object is a hop as a line of JSON.
type Object struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	Offset    int64  `json:"offset"`
	Timestamp int64  `json:"timestamp"`
	// Key is the decoded key if there is one. A key that is not text is null here, and is given in KeyBase64.
	Key       *string  `json:"key"`
	KeyBase64 []byte   `json:"key_base64,omitempty"`
	FoundIn   []string `json:"found_in"`
	AfterMS   int64    `json:"after_ms"`
	// Groups is empty only if no group reads the topic. It is null if the groups are not known.
	Groups []GroupObject `json:"groups"`
	// Transaction is only given where aborted and open transactions are listed.
	Transaction string `json:"transaction,omitempty"`
}

// GroupObject says whether a group has committed past a record. Passed is null if that is not known.
type GroupObject struct {
	Group  string `json:"group"`
	Passed *bool  `json:"passed"`
}

// Objects lists the hops that have arrived, or all of them if uncommitted is set. A script that looks for a topic
// among them must not take an aborted write for an arrival.
func Objects(j journey.Journey, uncommitted bool) []Object {
	var objects []Object
	for _, hop := range j.Hops {
		if !uncommitted && !hop.Arrived() {
			continue
		}
		object := objectOf(hop)
		if len(objects) > 0 {
			object.AfterMS = hop.Timestamp - objects[0].Timestamp
		}
		if uncommitted {
			object.Transaction = hop.Outcome.String()
		}
		objects = append(objects, object)
	}
	return objects
}

func objectOf(hop journey.Hop) Object {
	object := Object{
		Topic: hop.Topic, Partition: hop.Partition, Offset: hop.Offset, Timestamp: hop.Timestamp,
		FoundIn: append([]string{}, hop.FoundIn...),
	}
	if hop.HasNoReaders() {
		object.Groups = []GroupObject{}
	}
	if key := plainKey(hop); key != nil && utf8.Valid(key) {
		object.Key = new(string(key))
	} else {
		object.KeyBase64 = key
	}
	for _, p := range hop.Groups {
		group := GroupObject{Group: p.Group}
		if p.Known {
			group.Passed = new(p.Passed)
		}
		object.Groups = append(object.Groups, group)
	}
	return object
}

// plainKey is a hop's key as it decodes, and without quotes if that is a string.
func plainKey(hop journey.Hop) []byte {
	if hop.DecodedKey == nil {
		return hop.Key
	}
	var text string
	if json.Unmarshal(hop.DecodedKey, &text) == nil {
		return []byte(text)
	}
	return hop.DecodedKey
}
