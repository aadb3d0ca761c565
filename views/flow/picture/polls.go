package picture

import (
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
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
func (t *Timeline) addReads(clients []*ledger.Client) {
	for number, c := range clients {
		if !slices.Contains(c.Reads, t.topic.Name) {
			continue
		}
		add := func(request *ledger.Request, k kind, partition int32, from, next int64) {
			r := &read{group: c.Group, member: c.ID, from: from, next: next, took: max(time.Microsecond, request.Ended.Sub(request.Sent))}
			t.steps = append(t.steps, Step{place: place{request.Ended, k, partition, int64(number)}, read: r})
		}
		// Batchscope's own reading has no group, and is not part of the picture.
		for _, request := range c.Requests {
			switch {
			case c.Group == "" || request.Ended == 0 || request.Ended < t.since || request.Reply.Lost != "":
			case request.API == event.APIFetch:
				for _, p := range request.Reply.Partitions {
					if p.Topic == t.topic.Name && p.Error == "" && p.Next > p.Offset {
						add(request, fetch, p.Partition, p.Offset, p.Next)
					}
				}
			case request.API == event.APICommit && request.Error() == "":
				for _, o := range request.Offsets {
					if o.Topic == t.topic.Name {
						add(request, commit, o.Partition, 0, o.Offset)
					}
				}
			}
		}
	}
}
