package picture

import (
	"time"

	"batchscope/kafka/traffic/ledger"
)

// read is a consumer's fetch or commit in one partition.
type read struct {
	shared        bool
	group, member string
	// A fetch gave the offsets from from up to next. A commit has only next.
	from, next int64
	// took is zero for a commit that a poll showed.
	took time.Duration
}

// addReads lists the fetches and commits that a tap saw.
func (t *Timeline) addReads(reads []ledger.Read) {
	for _, seen := range reads {
		// Reading outside a group, such as batchscope's own, is not part of the picture.
		if seen.Topic != t.topic.Name || seen.Group == "" || seen.At < t.since {
			continue
		}
		at := place{at: seen.At, kind: fetch, partition: seen.Partition, number: seen.Next}
		if seen.Commit {
			at.kind = commit
		}
		r := &read{
			group: seen.Group, member: seen.Client.ID, from: seen.From, next: seen.Next,
			took: max(time.Microsecond, seen.At.Sub(seen.Sent)),
		}
		t.steps = append(t.steps, Step{place: at, read: r})
	}
}
