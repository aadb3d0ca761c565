package ledger

import (
	"batchscope/kafka/traffic/event"
)

func (c *client) countRequest(request *Request) {
	c.Usage.Injected.takeRequest(request, c.Group)
	u := &c.Usage
	if request.Undecoded {
		u.Undecoded++
	}
	switch {
	case request.API == apiVersions && u.Versions == 0:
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
			c.Positions[from.TopicPartition] = at
		}
	case request.Member != nil:
		c.countMemberRequest(request)
	}
	c.countUse(request)
	c.noteWait(request)
	u.Opening.takeRequest(request)
	c.attendance.takeRequest(request)
}

func (c *client) countReply(request *Request) {
	u, reply := &c.Usage, request.Reply
	if reply.Undecoded {
		u.Undecoded++
	}
	if reply.Throttle > 0 {
		u.Throttles = Throttles{u.Throttles.Count + 1, u.Throttles.Total + reply.Throttle, max(u.Throttles.Longest, reply.Throttle)}
	}
	c.countOutcome(request)
	c.countTransaction(request)
	u.noteAnswer(request)
	u.Injected.takeReply(request, c.Group)
	u.Opening.takeReply(request)
	u.LoneWaits.takeReply(request)
	if reply.Lost != "" {
		return
	}
	if reply.Error != "" {
		u.countErrors(request)
	}
	if request.Member != nil {
		c.countMemberReply(request)
	}
}
