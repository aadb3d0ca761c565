package room

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/topics"
	"batchscope/kafka/reader"
	"batchscope/kafka/task"
)

const (
	mostStudents, largestReport = 1000, 16 << 10
	// StuckAfter is how long a step may take. One that has gone wrong twice counts as stuck too.
	StuckAfter, stuckTries = 3 * time.Minute, 2
	goneAfter              = 4 * reportEvery
)

// Create makes the topic, unless it is there.
func Create(ctx context.Context, cluster *kafka.Cluster) error {
	if _, err := cluster.Topic(ctx, Topic); !kafka.IsUnknownTopic(err) {
		return err
	}
	return topics.Create(ctx, cluster, topics.NewTopic{Name: Topic, Partitions: 1, Replicas: topics.BrokerDefault})
}

// Seat is one student, as last heard from.
type Seat struct {
	Report
	// Number counts from 1 in the order of joining. It stands for the name where that is hidden.
	Number int
	Heard  time.Time
	// StuckAt lists the steps at which they have been stuck.
	StuckAt []Place
}

// AtStep is how long they have been at their step.
func (s Seat) AtStep(now time.Time) time.Duration {
	return time.Duration(s.Seconds)*time.Second + min(max(0, now.Sub(s.Heard)), goneAfter)
}

// Gone reports whether their program has fallen silent.
func (s Seat) Gone(now time.Time) bool { return now.Sub(s.Heard) > goneAfter }

// Stuck reports whether they need help now.
func (s Seat) Stuck(now time.Time) bool {
	underWay := s.State != Idle && s.State != Explained && !s.Gone(now)
	return underWay && (s.AtStep(now) >= StuckAfter || s.Tries >= stuckTries || s.State == Failed)
}

// Roster is the room at one moment.
type Roster struct {
	Seats []Seat
	// Unread counts the records that were no reports, or that came from more students than are kept.
	Unread int
	Err    error
}

// Tally counts the first predictions at a step, by choice from 1.
func (r Roster) Tally(place Place) map[int]int {
	tally := map[int]int{}
	for _, seat := range r.Seats {
		if at := slices.IndexFunc(seat.Predictions, func(p Prediction) bool { return p.Place == place }); at >= 0 {
			tally[seat.Predictions[at].Choice]++
		}
	}
	return tally
}

type rosterReader struct {
	mu     sync.Mutex
	roster Roster
	// seats gives the index of each student's id.
	seats map[string]int
}

func (r *rosterReader) take(row reader.Row, heard time.Time) {
	var report Report
	at, known := r.seats[string(row.Key)]
	if row.Size > largestReport || json.Unmarshal(row.Value, &report) != nil || report.Version != reportVersion || CheckName(report.Name) != nil ||
		report.Seconds < 0 || !known && len(r.seats) == mostStudents {
		r.roster.Unread++
		return
	}
	if !known {
		at = len(r.seats)
		r.seats[string(row.Key)], r.roster.Seats = at, append(r.roster.Seats, Seat{Number: at + 1})
	}
	seat := &r.roster.Seats[at]
	const mostKept = 100
	// A program that was started again has forgotten the first predictions.
	first := slices.Clone(seat.Predictions)
	for _, p := range report.Predictions {
		if len(first) < mostKept && !slices.ContainsFunc(first, func(known Prediction) bool { return known.Place == p.Place }) {
			first = append(first, p)
		}
	}
	seat.Report, seat.Heard = report, heard
	seat.Predictions = first
	if seat.Stuck(heard) && !slices.Contains(seat.StuckAt, seat.Place) && len(seat.StuckAt) < mostKept {
		seat.StuckAt = append(slices.Clone(seat.StuckAt), seat.Place)
	}
}

func (r *rosterReader) snapshot() Roster {
	r.mu.Lock()
	defer r.mu.Unlock()
	roster := r.roster
	roster.Seats = slices.Clone(roster.Seats)
	return roster
}

// Watch reads all reports, and follows until ctx ends.
func Watch(ctx context.Context, cluster *kafka.Cluster) *kafka.Feed[Roster] {
	r := &rosterReader{}
	feed := kafka.NewFeed(r.snapshot)
	task.Go(func() {
		for again := true; again; again = task.Pause(ctx, 2*time.Second) {
			err := r.follow(ctx, cluster, feed)
			r.mu.Lock()
			r.roster.Err = err
			r.mu.Unlock()
			feed.Signal()
		}
	})
	return feed
}

// follow times a report by its arrival. Those from before have only their student's clock.
func (r *rosterReader) follow(ctx context.Context, cluster *kafka.Cluster, feed *kafka.Feed[Roster]) error {
	topic, err := cluster.Topic(ctx, Topic)
	if err != nil {
		return err
	}
	before := cluster.Bounds(ctx, topic)
	r.mu.Lock()
	r.roster, r.seats = Roster{}, map[string]int{}
	r.mu.Unlock()
	_, err = reader.Records(ctx, cluster, reader.Read[reader.Row]{
		Query: reader.Query{Topics: []string{Topic}}, Follow: true,
		Emit: func(rows []reader.Row, _ reader.Progress) error {
			defer feed.Signal()
			r.mu.Lock()
			defer r.mu.Unlock()
			for _, row := range rows {
				heard := time.Now()
				if written := time.UnixMilli(row.Timestamp); row.Offset < before[row.TopicPartition].End && written.Before(heard) {
					heard = written
				}
				r.take(row, heard)
			}
			return nil
		},
	}, nil)
	return err
}
