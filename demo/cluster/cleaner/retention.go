package cleaner

import (
	"errors"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
)

// segment is a stretch of a log that expires as a whole, as one of Kafka's segments does.
// kfake does not tell of its own segments, so these end where the log ended when the cleaner looked at it.
type segment struct {
	end, bytes int64
	begun      time.Time
	// newest is the largest timestamp up to the segment's end or, if that is later, the time of its last write.
	// A backdated record thus stays for retention.ms, and does not go at the very next Clean.
	newest int64
}

func (p *partition) observe(latest kfake.PartitionInfo, rules policy, now time.Time) {
	before := p.PartitionInfo
	p.PartitionInfo = latest
	if latest.HighWatermark > before.HighWatermark {
		if len(p.segments) == 0 || p.active().isFull(rules, now) {
			p.segments = append(p.segments, segment{begun: now})
		}
		active := p.active()
		active.end, active.newest = latest.HighWatermark, max(latest.MaxTimestamp, now.UnixMilli())
		active.bytes += max(latest.NumBytes-before.NumBytes, 0)
	}
	p.segments = slices.DeleteFunc(p.segments, func(s segment) bool { return s.end <= latest.LogStartOffset })
}

func (p *partition) active() *segment { return &p.segments[len(p.segments)-1] }

func (s *segment) isFull(rules policy, now time.Time) bool {
	return s.bytes >= rules.segmentBytes || now.Sub(s.begun).Milliseconds() > rules.segmentMs
}

// activeStart is the first offset of the active segment.
func (p *partition) activeStart() int64 {
	if len(p.segments) < 2 {
		return p.LogStartOffset
	}
	return p.segments[len(p.segments)-2].end
}

// expiredBefore is the log start offset that retention.ms calls for.
func (p *partition) expiredBefore(rules policy, now time.Time) int64 {
	start := p.LogStartOffset
	for _, s := range p.segments {
		if rules.retentionMs < 0 || now.UnixMilli()-s.newest <= rules.retentionMs {
			break
		}
		start = s.end
	}
	return start
}

func (p *partition) retentionDue(rules policy, now time.Time) bool {
	return p.expiredBefore(rules, now) > p.LogStartOffset || rules.mostBytes >= 0 && p.NumBytes > rules.mostBytes
}

// applyRetention deletes by age itself, and leaves it to kfake to delete by size.
func (c *Cleaner) applyRetention(topics []*topic, now time.Time) (err error) {
	for _, t := range topics {
		for _, p := range t.partitions {
			if start := p.expiredBefore(t.policy, now); start > p.LogStartOffset {
				err = errors.Join(err, c.Fake.DeleteRecords(t.name, p.Partition, start))
			}
		}
	}
	c.Fake.ApplyRetention()
	return err
}
