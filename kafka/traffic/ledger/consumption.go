package ledger

import (
	"cmp"
	"time"

	"batchscope/kafka/traffic/event"
)

// Consumption is what a consumer's fetches and commits show, together with those of its group's earlier members.
// It says what the consumer was given, which may be more than it has processed.
type Consumption struct {
	// Discarded has the inputs whose output a fault held back until after their commit, and then discarded.
	Late, Discarded LateOutputs
	Aborted         AbortedReads
	Backwards       BackwardCommits
	// Recovered has the records whose earlier consumer ended without leaving the group, and Redelivered has the others.
	// A snapshot has neither for a group that is stuck, never commits, or commits one short, which explains them.
	Redelivered, Recovered Redeliveries

	// These describe the present state of its group, and belong to the latest client that has read the partition.
	// The stalls and the skips are in order of their partitions.
	Stalls      []Stall
	Skips       []Skip
	Uncommitted Uncommitted
	Short       ShortCommits

	// These say what could be looked for. Followed means that it has fetched for a group, and Resumed that it asked for
	// the group's offsets first. Compared means that it did so where a record that was delivered again would show.
	Followed, Resumed, Compared bool
	// Committed means that a commit was made in a partition that it was reading, and CaughtUp that one has moved on
	// and covered all that it had been given there.
	Committed, CaughtUp bool
	// Matched means that an output of its instance has carried the id of a record that it had fetched. Judged means
	// that such an output could be told to be either late or in time.
	Matched, Judged bool

	// advanced means that a commit has moved on in a partition that it was reading.
	advanced bool
	// joined is when it last asked to join a group, and interrupted when its heartbeat or commit was last refused.
	joined, interrupted event.Time
}

// GroupOffset is an offset in a partition that a group reads.
type GroupOffset struct {
	Group string
	event.Offset
}

// LateOutputs counts the inputs whose first output was acknowledged after their commit.
type LateOutputs struct {
	Inputs int64
	// First is the first such input. Its output went to Topic, and was acknowledged After the commit of Commit.
	First  GroupOffset
	Topic  string
	Commit int64
	After  time.Duration
	// Sent means that this output had acks=0, so that After ends when it was sent.
	Sent bool
	// Unanswered counts the committed inputs that had no output when the instance ended. It is 0 unless most of
	// them come after the last input of their partition that had one, since a filter explains the others.
	Unanswered int64
}

func (l *LateOutputs) absorb(later LateOutputs) {
	if l.Inputs == 0 {
		*l = later
	} else {
		l.Inputs += later.Inputs
	}
}

// AbortedReads counts the records of aborted transactions that a consumer was given under read_uncommitted.
type AbortedReads struct {
	Records int64
	First   event.Offset
}

// BackwardCommits counts the commits that moved a group back, although their client had not gone back to read again.
type BackwardCommits struct {
	Count int64
	// First is the first of them, which replaced a commit of From.
	First GroupOffset
	From  int64
	// Lost means that the partition had been given to another member since the client read that offset.
	Lost bool
}

// Redeliveries counts the records that a consumer got again when it took over a partition.
type Redeliveries struct {
	// Answered counts those that had an output both times. Polled counts those that a Java consumer had passed to its
	// application before a rebalance. A record may be in both counts.
	Answered, Polled int64
	First            GroupOffset
}

func (r *Redeliveries) absorb(later Redeliveries) {
	*r = Redeliveries{r.Answered + later.Answered, r.Polled + later.Polled, cmp.Or(r.First, later.First)}
}

// Stall is a record that a group has been given again and again without committing past it.
type Stall struct {
	GroupOffset
	// Runs counts the instances that were given it and then ended, and Returns the times that one went back to it.
	Runs, Returns int
	// Moved is when the group's commit reached the record, or zero if that was not seen.
	Moved event.Time
}

// Skip is the records that a group passed over by starting at the end of a log.
type Skip struct {
	// GroupOffset is the first of them, and Next is where the group started.
	GroupOffset
	Next int64
	// OutOfRange means that the group's offset was no longer in the log. Otherwise it had none.
	OutOfRange bool
}

// Uncommitted is a record that several runs were given in a group that has no commit at all.
type Uncommitted struct {
	GroupOffset
	Runs int
}

// ShortCommits counts the times that a group came to rest with a commit of its last record's own offset.
type ShortCommits struct {
	Count int
	Last  GroupOffset
	// Repeated means that a later run was then given that record again.
	Repeated bool
}

func (c *Consumption) absorb(later *Consumption) {
	c.Late.absorb(later.Late)
	c.Discarded.absorb(later.Discarded)
	c.Aborted = AbortedReads{c.Aborted.Records + later.Aborted.Records, cmp.Or(c.Aborted.First, later.Aborted.First)}
	if c.Backwards.Count == 0 {
		c.Backwards = later.Backwards
	} else {
		c.Backwards.Count += later.Backwards.Count
	}
	c.Redelivered.absorb(later.Redelivered)
	c.Recovered.absorb(later.Recovered)
	c.Followed = c.Followed || later.Followed
	c.Compared = c.Compared || later.Compared
	c.CaughtUp = c.CaughtUp || later.CaughtUp
	c.Judged = c.Judged || later.Judged
	c.Committed = c.Committed || later.Committed
	c.Resumed = c.Resumed || later.Resumed
	c.Matched = c.Matched || later.Matched
}

// life names one life of a client.
type life struct {
	event.Client
	began event.Time
}

func (c *Client) life() life { return life{c.Client, c.Usage.FirstSeen} }

// living finds a client in one of its lives. It returns nil once that has been forgotten or added to others.
func (s *State) living(l life) *client {
	if c := s.clients[l.Client]; c != nil && c.life() == l {
		return c
	}
	for _, c := range s.ended {
		if c.life() == l {
			return c
		}
	}
	return nil
}
