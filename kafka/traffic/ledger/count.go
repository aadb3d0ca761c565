package ledger

import (
	"batchscope/kafka/traffic/event"
)

// position is how far a consumer has come in a partition. Each offset is -1 until it is known.
type position struct{ asked, fetched, committed int64 }

func (c *client) position(tp event.TopicPartition) position {
	if at, known := c.positions[tp]; known {
		return at
	}
	return position{-1, -1, -1}
}

func (c *client) countRequest(request *Request) {
	u := &c.Usage
	if request.Undecoded {
		u.Undecoded++
	}
	switch {
	case request.API == "ApiVersions" && u.Versions == 0:
		u.Versions = request.Version
	case request.API == event.APIShareFetch:
		u.Fetched.Shared = true
	case request.Fetch != nil:
		// The request that closes a fetch session names no partition, and franz-go gives it limits of its own.
		if len(request.Offsets) > 0 {
			u.Fetched.Last = request.Fetch
		}
		for _, from := range request.Offsets {
			at := c.position(from.TopicPartition)
			at.asked = from.Offset
			c.positions[from.TopicPartition] = at
		}
	case request.Member != nil:
		c.countMemberRequest(request)
	}
	c.countUse(request)
}

func (c *client) countReply(request *Request) {
	u, reply := &c.Usage, request.Reply
	if reply.Undecoded {
		u.Undecoded++
	}
	if reply.Throttle > 0 {
		u.Throttles = Throttles{u.Throttles.Count + 1, u.Throttles.Total + reply.Throttle, max(u.Throttles.Longest, reply.Throttle)}
	}
	u.Incidents.take(request)
	c.countOutcome(request)
	c.countTransaction(request)
	if reply.Lost != "" {
		return
	}
	if reply.Error != "" {
		u.countErrors(request)
	}
	if request.Member != nil {
		c.countMemberReply(request)
	}
	if request.API == event.APIFetch || request.API == event.APIShareFetch {
		c.countFetched(request)
	}
}

func (c *client) countFetched(request *Request) {
	var records int64
	for _, p := range request.Reply.Partitions {
		if p.Error != "" {
			continue
		}
		// A reply begins with the whole batch that holds the offset that was asked for.
		at := c.position(p.TopicPartition)
		records += max(0, int64(p.Records)-max(0, at.asked-p.Offset))
		at.fetched = p.Next
		c.positions[p.TopicPartition] = at
	}
	if fetched := &c.Usage.Fetched; records > 0 {
		fetched.Records, fetched.Replies = fetched.Records+records, fetched.Replies+1
		c.Usage.second(request.Ended).Fetched += records
	}
}
