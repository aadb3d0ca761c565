package lessons

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/members"
	"batchscope/kafka/reader"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// look is one moment of a step. It asks the cluster only for the figures that are wanted, and only once.
type look struct {
	ctx      context.Context
	stage    *stage
	producer *ledger.Client
	// batches are those that have left since the stage's mark.
	batches []*ledger.Batch
	// app is the client that last wrote through the proxy since then, and appBatches are its batches.
	app        event.Client
	appBatches []*ledger.Batch
	// unsettled counts the records with no receipt, and one more while others are to come.
	unsettled int64
	ourGroup  members.Snapshot
	logs      map[string][]reader.Row
	shape     *kafka.Topic
	// err is the first failure to read, which makes every figure doubtful.
	err error
}

func (s *stage) look(ctx context.Context) *look {
	l := &look{ctx: ctx, stage: s, logs: map[string][]reader.Row{}}
	if s.SendQueue.Traffic() != nil {
		l.unsettled++
	}
	l.unsettled += s.SendQueue.Unsettled()
	l.producer, l.ourGroup = s.Producer.Snapshot(), s.Group.Snapshot()
	// The producer keeps only its latest batches.
	for _, b := range l.producer.Batches {
		if at, seen := slices.BinarySearchFunc(s.batches, b.Number, byNumber); seen {
			s.batches[at] = b
		} else if b.Topic == s.topic {
			s.batches = slices.Insert(s.batches, at, b)
		}
	}
	from, _ := slices.BinarySearchFunc(s.batches, s.mark.batch+1, byNumber)
	l.batches = s.batches[from:]
	if s.step.Proxy {
		l.app, l.appBatches = s.application(event.TimeOf(s.mark.at))
	}
	if s.step.TouchesNodes() && len(l.first().ISR) > 0 {
		s.leastISR = min(s.leastISR, len(l.first().ISR))
	}
	return l
}

func byNumber(b *ledger.Batch, number int64) int { return cmp.Compare(b.Number, number) }

func (l *look) figure(name string) string {
	if strings.HasPrefix(name, earlier) {
		return l.stage.before[name]
	}
	return figures[name](l)
}

func (l *look) notable() *ledger.Batch {
	if at := slices.IndexFunc(l.batches, func(b *ledger.Batch) bool { return b.Faulted() || b.Attempts[0].Error != "" }); at >= 0 {
		return l.batches[at]
	} else if len(l.batches) > 0 {
		return l.batches[len(l.batches)-1]
	}
	return nil
}

func (l *look) slowest() string {
	var slowest time.Duration
	for _, b := range l.batches {
		slowest = max(slowest, b.Last().Ended.Sub(b.First.Handed))
	}
	return millis(slowest)
}

func (l *look) metadataRequests() string {
	return number(len(slices.DeleteFunc(slices.Clone(l.producer.Requests), func(r *ledger.Request) bool {
		return r.API != "Metadata" || r.Sent < event.TimeOf(l.stage.mark.at)
	})))
}

// groupRequests lists those of one type that our consumers have made since the stage's mark.
func (l *look) groupRequests(api string) (requests []*ledger.Request) {
	for _, c := range l.stage.Journal.Snapshot().Clients {
		for _, r := range c.Requests {
			if c.Group == l.stage.topic && r.API == api && r.Sent >= event.TimeOf(l.stage.mark.at) {
				requests = append(requests, r)
			}
		}
	}
	return requests
}

func (l *look) commitDelay() string {
	commits := l.groupRequests(event.APICommit)
	if len(commits) == 0 || len(l.batches) == 0 {
		return none
	}
	return millis(max(0, commits[0].Sent.Sub(l.batches[0].Last().Ended)))
}

func (l *look) longestStandstill() string {
	var longest time.Duration
	for partition := range l.ourGroup.Places {
		longest = max(longest, l.ourGroup.StoodStill(partition))
	}
	return millis(longest)
}

func (l *look) topic() kafka.Topic {
	if l.shape == nil {
		topic, err := l.stage.Cluster.Topic(l.ctx, l.stage.topic)
		l.shape, l.err = &topic, cmp.Or(l.err, err)
	}
	return *l.shape
}

func (l *look) first() (p kafka.Partition) {
	if l.topic().Count() > 0 {
		p = l.topic().Partitions[0]
	}
	return p
}

// bounds sums those of all partitions.
func (l *look) bounds() (all kafka.Bounds) {
	for _, b := range l.stage.Cluster.Bounds(l.ctx, l.topic()) {
		all.Stable, all.End, l.err = all.Stable+b.Stable, all.End+b.End, cmp.Or(l.err, b.Err)
	}
	return all
}

// answers reports whether a broker gives the end of its copy of the first partition.
func (l *look) answers(node int32) bool {
	return l.stage.Cluster.ReplicaEnds(l.ctx, kafka.TopicPartition{Topic: l.stage.topic}, []int32{node})[node].Err == nil
}

func (l *look) lag() string {
	listing, err := groups.NewObserver(l.stage.Cluster, groups.Scope{Group: l.stage.topic}).Observe(l.ctx)
	l.err = cmp.Or(l.err, err)
	if err != nil {
		return none
	}
	return number(listing.Groups[0].Unread())
}

func (l *look) log() []reader.Row { return slices.Clone(l.read(l.stage.topic, true)) }

func (l *look) read(topic string, uncommitted bool) []reader.Row {
	key := fmt.Sprint(topic, uncommitted)
	if _, known := l.logs[key]; !known {
		l.logs[key] = nil
		progress, err := reader.Records(l.ctx, l.stage.Cluster, reader.Read[reader.Row]{
			Query: reader.Query{Topics: []string{topic}, Uncommitted: uncommitted},
			Emit: func(rows []reader.Row, _ reader.Progress) error {
				l.logs[key] = append(l.logs[key], rows...)
				return nil
			},
		}, nil)
		l.err = cmp.Or(l.err, err, progress.FirstUnreadable())
	}
	return l.logs[key]
}

func firstCopies(rows []reader.Row) []reader.Row {
	seen := map[string]bool{}
	return slices.DeleteFunc(rows, func(row reader.Row) bool {
		again := seen[string(row.Value)]
		seen[string(row.Value)] = true
		return again
	})
}

// overtaken finds the records, whose values count up as they were sent, that lie behind a later one in their partition.
func overtaken(rows []reader.Row) (late []reader.Row) {
	highest := map[int32]int{}
	for _, row := range firstCopies(rows) {
		n, err := strconv.Atoi(string(row.Value))
		if err == nil && n < highest[row.Partition] {
			late = append(late, row)
		}
		highest[row.Partition] = max(highest[row.Partition], n)
	}
	return late
}

// order is the values that lead up to the first that was overtaken, or else the first few.
func (l *look) order() string {
	const shown = 8
	rows, end := l.log(), shown
	if late := overtaken(l.log()); len(late) > 0 {
		end = 2 + slices.IndexFunc(rows, func(row reader.Row) bool { return row.Partition == late[0].Partition && row.Offset == late[0].Offset })
	}
	var values []string
	for _, row := range rows[max(0, min(end, len(rows))-shown):min(end, len(rows))] {
		values = append(values, fmt.Sprintf("%.6s", row.Value))
	}
	return strings.Join(values, " ")
}
