package ledger

import "batchscope/kafka/traffic/event"

// Flow is the records that a client has lately sent to one topic and fetched from it.
type Flow struct {
	// Sent and Fetched are in records a second. They do not count transaction markers, or records that were sent again.
	Sent, Fetched float64
	// Last is when it last sent or fetched a record.
	Last event.Time
	// Transactional means that it has written to the topic in a transaction.
	Transactional bool
}

// flow counts the records of each of the last seconds.
type flow struct {
	sent, fetched [historySeconds + 1]int32
	last          event.Time
	transactional bool
}

type flows map[string]*flow

func (all flows) clone() flows {
	clone := make(flows, len(all))
	for topic, f := range all {
		clone[topic] = new(*f)
	}
	return clone
}

// at returns a topic's flow, and the index of the second that has a time. The flow is nil if there is no room for it.
func (all flows) at(topic string, now event.Time) (*flow, int) {
	f := all[topic]
	if f == nil {
		if len(all) >= mostKept {
			return nil, 0
		}
		f = &flow{}
		all[topic] = f
	}
	second := unixSecond(now)
	for s := max(unixSecond(f.last)+1, second-historySeconds); s <= second; s++ {
		f.sent[slotOf(s)], f.fetched[slotOf(s)] = 0, 0
	}
	f.last = max(f.last, now)
	return f, slotOf(second)
}

func slotOf(second int64) int { return int(max(0, second) % (historySeconds + 1)) }

func (all flows) send(now event.Time, b *event.Batch) {
	if f, slot := all.at(b.Topic, now); f != nil {
		f.sent[slot] += int32(b.Records - b.ResentRecords())
		f.transactional = f.transactional || b.Transactional
	}
}

func (all flows) fetch(now event.Time, topic string, records int64) {
	if f, slot := all.at(topic, now); f != nil {
		f.fetched[slot] += int32(records)
	}
}

// absorb takes over the flows of a later instance.
func (all flows) absorb(later flows) {
	for topic, f := range later {
		if all[topic] != nil || len(all) < mostKept {
			all[topic] = f
		}
	}
}

func (all flows) snapshot(since, now event.Time) map[string]Flow {
	if len(all) == 0 {
		return nil
	}
	shown := make(map[string]Flow, len(all))
	for topic, f := range all {
		shown[topic] = Flow{f.rate(f.sent[:], since, now), f.rate(f.fetched[:], since, now), f.last, f.transactional}
	}
	return shown
}

// rate is taken over the last five whole seconds. If records come seldom, it looks further back for a steady figure.
// It leaves out the second in which the client began, which is only a part of one.
func (f *flow) rate(counts []int32, since, now event.Time) float64 {
	const leastSeconds, enoughRecords = 5, 10
	var records, seconds int64
	latest := unixSecond(f.last)
	for s := unixSecond(now) - 1; s > unixSecond(since) && seconds < historySeconds; s-- {
		var count int64
		if s <= latest && latest-s <= historySeconds {
			count = int64(counts[slotOf(s)])
		}
		// A busy second further back shows that the records have ceased, and not that they come seldom.
		if seconds >= leastSeconds && (records >= enoughRecords || count >= enoughRecords) {
			break
		}
		records, seconds = records+count, seconds+1
	}
	return float64(records) / float64(max(1, seconds))
}

// HasRates reports whether the client has been seen for long enough to give its Flows a meaning.
func (c *Client) HasRates(now event.Time) bool {
	return unixSecond(now)-unixSecond(c.Usage.FirstSeen) >= 2
}
