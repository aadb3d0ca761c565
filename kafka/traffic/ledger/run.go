package ledger

import "batchscope/kafka/traffic/event"

// run is some records that have been sent together in every try. It is split when a retry carries only a part of it.
type run struct {
	serial  int64
	records int
	tries   []try
	// transactional means that they belong to a transaction.
	transactional bool
	// orphan means that the account has forgotten some of their history.
	orphan bool
	// outlived means that records which were sent after them have been retired.
	outlived bool
	// givenUp means that the client has said that it will not send them again.
	givenUp bool
	// replaced means that the application has sent their content again, in new records.
	replaced bool
}

// try is one sending of a run.
type try struct {
	event.TopicPartition
	request event.RequestID
	// batch is the Number of the batch that carried the run, and index the run's place in it.
	batch    int64
	index    int
	broker   int32
	producer event.ProducerID
	acks     acks
	// ambiguous means that it may have carried new records that look the same.
	ambiguous bool

	outcome     outcome
	sent, ended event.Time
	// offset is that of the run's first record, or -1.
	offset int64
	// term is that of its broker. It is nil if that is not known, and for records that a poll has read from the log.
	term *term
	// setback is nil if there was none. It is shared and never changed.
	setback *Setback
}

type acks uint8

const (
	acksAll acks = iota
	acksLeader
	acksNone
)

func acksOf(produce *event.Produce) acks {
	switch produce.Acks {
	case "0":
		return acksNone
	case "1":
		return acksLeader
	}
	return acksAll
}

// outcome is what a try is known to have done.
type outcome uint8

const (
	pending outcome = iota
	stored
	notStored
	// unanswered means that the try may have stored the records or not.
	unanswered
	// passedOn means that the broker got a request with acks=0, and unconfirmed that it then closed the connection.
	passedOn
	unconfirmed
)

// span is a range of serial numbers.
type span struct{ from, to int64 }
