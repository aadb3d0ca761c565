package delivery

import (
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

// commit is a group's request to store offsets of the input topic.
type commit struct {
	group   string
	offsets []event.Offset
}

// passing is the first stored commit that went past an input.
type passing struct {
	*commit
	// output is what had become of the input's output at that moment.
	output outputState
	// unprovoked means that the scenario's failure had not yet happened.
	unprovoked bool
}

// transaction is what an instance has put into its open transaction.
type transaction struct {
	batches []outputBatch
	commits []*commit
}

func (i *instance) transaction(id string) *transaction {
	if i.transactions[id] == nil {
		i.transactions[id] = &transaction{}
	}
	return i.transactions[id]
}

// commitIn reads an OffsetCommit or TxnOffsetCommit request.
func (r *run) commitIn(call *wire.Call, group string) *commit {
	offsets := slices.DeleteFunc(call.Describe().Offsets, func(o event.Offset) bool { return o.Topic != r.Topic })
	return &commit{group: group, offsets: offsets}
}

// dropRefused takes out the offsets that a reply has refused.
func (c *commit) dropRefused(reply *event.Reply) {
	failures := reply.AllFailures()
	c.offsets = slices.DeleteFunc(c.offsets, func(o event.Offset) bool {
		return slices.ContainsFunc(failures, func(f event.Failure) bool {
			return f.Partition < 0 || f.TopicPartition == o.TopicPartition
		})
	})
}

// passedBy lists the inputs that some commits would take their groups past.
func (r *run) passedBy(commits ...*commit) (inputs []int) {
	for _, c := range commits {
		for _, o := range c.offsets {
			inputs = append(inputs, r.inputs.between(o.Partition, r.places.committed[c.group][o.Partition], o.Offset)...)
		}
	}
	return inputs
}

func (r *run) watchCommit(i *instance, call *wire.Call, group string) {
	c := r.commitIn(call, group)
	r.onReply(call, func(reply *wire.Reply) {
		c.dropRefused(reply.Described)
		r.noteCommits(i, c)
	})
	r.aboutToCommit(i, call, c)
}

func (r *run) watchTxnCommit(i *instance, call *wire.Call, request *kmsg.TxnOffsetCommitRequest) {
	c := r.commitIn(call, request.Group)
	open := i.transaction(request.TransactionalID)
	r.onReply(call, func(reply *wire.Reply) {
		c.dropRefused(reply.Described)
		open.commits = append(open.commits, c)
		r.places.inTransactions = true
	})
	if r.on.offering != nil && len(r.passedBy(c)) > 0 {
		r.on.offering()
	}
}

func (r *run) watchEndTxn(i *instance, call *wire.Call, request *kmsg.EndTxnRequest) {
	open := i.transaction(request.TransactionalID)
	if !request.Commit {
		*open = transaction{}
		return
	}
	r.onReply(call, func(reply *wire.Reply) {
		if reply.Described.Error != "" {
			return
		}
		ended := *open
		*open = transaction{}
		for _, b := range ended.batches {
			r.work.acknowledge(b)
		}
		r.noteCommits(i, ended.commits...)
	})
	r.aboutToCommit(i, call, open.commits...)
}

func (r *run) aboutToCommit(i *instance, call *wire.Call, commits ...*commit) {
	if r.on.committing != nil && len(r.passedBy(commits...)) > 0 {
		r.on.committing(i, call)
	}
}

// noteCommits takes in commits that the broker has stored.
func (r *run) noteCommits(i *instance, commits ...*commit) {
	var passed []int
	for _, c := range commits {
		for _, input := range r.passedBy(c) {
			passed = append(passed, input)
			if _, before := r.places.passings[input]; !before {
				r.places.passings[input] = passing{c, r.work.states[input], r.moment == 0}
				r.work.advance()
			}
		}
		r.places.noteCommit(c)
	}
	if len(passed) == 0 {
		return
	}
	if r.places.firstCommit == 0 {
		r.places.firstCommit = time.Since(i.connected)
	}
	if r.on.committed != nil {
		r.on.committed(i, passed)
	}
}
