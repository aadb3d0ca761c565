package ledger

import (
	"slices"

	"batchscope/kafka/traffic/event"
)

// Verdict is what became of one client's records. It is made in judge.go, and nowhere else.
type Verdict struct {
	// Duplicated counts the copies in the log beyond the first of each record.
	Duplicated Tally
	// Reordered counts the records whose first copy lies behind a record that their producer sent later.
	Reordered Tally
	// Lost counts the records that were sent and are not in the log. Those of transactions are left out, since a
	// transaction with a record that failed cannot be committed.
	Lost Tally
	// Doubts splits the records that may or may not be lost by the reason for the doubt.
	Doubts [doubtKinds]int64
	// Indistinct means that records were stored again, unless they are new ones that look the same.
	Indistinct bool

	// Failed and Awaiting count the records whose last try failed, whether or not it stored them. The client has given
	// the first up, and may yet send the others again. AwaitingSince is when the first of those failed.
	Failed, Awaiting int64
	AwaitingSince    event.Time
	// Setback is the latest of those tries.
	Setback Try

	// mayRepeat has the Number of each recent batch that may have stored records twice.
	mayRepeat []int64
	// removed has the recent tries whose copies were truncated, whether or not a retry has stored them again.
	removed []Incident
}

// Tally counts the records that one thing has happened to. The true number is from Least to Most.
type Tally struct {
	Least, Most int64
	// Incidents has the certain ones in the order of their first sending: the first few, and all recent ones.
	Incidents []Incident
}

// Possible counts the records beyond those that are certain.
func (t Tally) Possible() int64 { return t.Most - t.Least }

// Doubt is a reason why the wire does not show whether a record is in the log.
type Doubt int

// The reasons.
const (
	// Unanswered means that the broker did not say whether it had stored the record, and no retry did.
	Unanswered Doubt = iota
	// NotRetriedYet means that no try has stored the record, and the client may still send it again.
	NotRetriedYet
	// LeaderLost means that the leader went away before the record was known to have reached its followers.
	LeaderLost
	// ConnectionClosed means that a broker closed a connection on which the record was sent with acks=0.
	ConnectionClosed
	// Unrecognized means that a retry of the record could not be told from other records.
	Unrecognized
	doubtKinds
)

// IncidentKind is what went wrong with some records.
type IncidentKind string

// The kinds. The last three are the ways in which records are lost.
const (
	Duplicated IncidentKind = "duplicated"
	Reordered  IncidentKind = "reordered"
	// Truncated records were stored by a leader, and its successor did not have them.
	Truncated IncidentKind = "truncated"
	// Dropped records were sent with acks=0, and did not reach the broker.
	Dropped IncidentKind = "dropped"
	// NeverStored records failed in every try.
	NeverStored IncidentKind = "never stored"
)

// Incident is a run of records that is in the log twice, out of order, or not at all.
type Incident struct {
	Kind    IncidentKind
	Records int
	// First is the try that made the first copy of a duplicate, the first try of a reordered record, or the last try of
	// a lost one. Retry is the try that stored a duplicate or a reordered record.
	First, Retry Try
	// Later is the record that was sent after First and stored before Retry.
	Later Try
	// Cut is set for truncated records.
	Cut Cut
}

// Cut is the end of a log after a change of leader.
type Cut struct {
	// Offset is where the new leader's log went on. At is when that became known.
	Offset int64
	At     event.Time
}

// Try is one sending of some records.
type Try struct {
	event.TopicPartition
	// Batch is the Number of the batch that carried them.
	Batch  int64
	Broker int32
	Sent   event.Time
	// Offset is where the first of them was stored, or -1.
	Offset int64
	Setback
}

// Setback is what kept a try from ending in a prompt acknowledgement. It is zero, but for Answered, if nothing did.
type Setback struct {
	// Error is the broker's error code if Answered, and otherwise why the client got no answer.
	Error    string
	Answered bool
	Fault    event.Fault
	// Withheld means that the request is known not to have reached the broker.
	Withheld bool
}

// Subject is the try whose batch a picture of the log marks.
func (i Incident) Subject() Try {
	if i.Kind == Duplicated || i.Kind == Reordered {
		return i.Retry
	}
	return i.First
}

// Episodes joins the incidents that are parts of one failure. With many requests in flight, a failure has many parts.
// It stops at the given number, and omitted counts the certain records that are left out.
func (t Tally) Episodes(most int) (episodes []Incident, omitted int64) {
	omitted = t.Least
	for _, incident := range t.Incidents {
		at := slices.IndexFunc(episodes, func(before Incident) bool { return before.isContinuedBy(incident) })
		switch {
		case at >= 0:
			episodes[at].Records += incident.Records
		case len(episodes) < most:
			episodes = append(episodes, incident)
		default:
			continue
		}
		omitted -= int64(incident.Records)
	}
	return episodes, omitted
}

func (i Incident) isContinuedBy(next Incident) bool {
	follows := func(a, b Try) bool {
		neitherStored := a.Offset < 0 && b.Offset < 0
		return a.TopicPartition == b.TopicPartition && (neitherStored || a.Offset+int64(i.Records) == b.Offset)
	}
	switch {
	case i.Kind != next.Kind || i.Kind == Dropped || !follows(i.First, next.First):
		return false
	case i.Kind == Truncated || i.Kind == NeverStored:
		return i.Cut == next.Cut && i.First.Error == next.First.Error
	}
	return follows(i.Retry, next.Retry) && next.First.Sent <= i.Retry.Sent
}

func (t *Tally) add(incident Incident) {
	t.Least += int64(incident.Records)
	t.Most += int64(incident.Records)
	t.Incidents = append(t.Incidents, incident)
}

// mostEpisodes is how many of each kind are kept for good. Later ones are only counted.
const mostEpisodes = 50

// compact bounds the list of incidents.
func (t *Tally) compact() { t.Incidents, _ = t.Episodes(mostEpisodes) }

func (t Tally) plus(other Tally) Tally {
	return Tally{t.Least + other.Least, t.Most + other.Most, slices.Concat(t.Incidents, other.Incidents)}
}

// plus adds up two verdicts, and shares nothing with either.
func (v Verdict) plus(later Verdict) Verdict {
	v.Duplicated = v.Duplicated.plus(later.Duplicated)
	v.Reordered = v.Reordered.plus(later.Reordered)
	v.Lost = v.Lost.plus(later.Lost)
	for doubt, records := range later.Doubts {
		v.Doubts[doubt] += records
	}
	v.Indistinct = v.Indistinct || later.Indistinct
	v.mayRepeat, v.removed = later.mayRepeat, later.removed
	v.Failed += later.Failed
	if v.Awaiting == 0 {
		v.AwaitingSince = later.AwaitingSince
	}
	v.Awaiting += later.Awaiting
	if later.Setback.Sent > v.Setback.Sent {
		v.Setback = later.Setback
	}
	return v
}

func (v *Verdict) doubt(reason Doubt, records int64) {
	v.Lost.Most += records
	v.Doubts[reason] += records
}
