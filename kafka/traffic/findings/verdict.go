package findings

import (
	"slices"

	"batchscope/kafka/traffic/ledger"
)

// need is the kind of client without which a finding cannot be looked for.
type need struct {
	// lack says that there was no such client.
	lack  string
	metBy func(*ledger.Client) bool
}

var (
	needsProducer = need{"no client sent a record", func(c *ledger.Client) bool { return c.Usage.Sent.Records > 0 }}
	needsMember   = need{"no client joined a group", func(c *ledger.Client) bool { return c.Usage.Membership.Joined != nil }}
	needsReader   = need{"no client fetched a record", func(c *ledger.Client) bool { return c.Usage.Fetched.Records > 0 }}
	needsCompany  = need{"no consumer shared a group with another", func(c *ledger.Client) bool {
		return c.Usage.Subscriptions.Shared
	}}
	needsKeys  = need{"no client sent a record with a key", sentKeys}
	needsPolls = need{"no member of a group showed when it polls (only Java and librdkafka do)", showsPolls}
	needsStart = need{"no client started from its group's offsets", func(c *ledger.Client) bool {
		return c.Usage.Consumption.Resumed
	}}
	needsCommit = need{"no consumer committed an offset", func(c *ledger.Client) bool {
		return c.Usage.Consumption.Committed
	}}
	needsBuffer = need{"no producer sent buffer metrics (only the Java client does)", func(c *ledger.Client) bool {
		_, _, reported := Buffer(c)
		return reported
	}}
)

// These are met by what rules a finding on commits out, and by the finding itself.
var (
	needsOutput = need{
		"no program both committed and wrote an output that could be compared with its input's commit",
		func(c *ledger.Client) bool { return c.Usage.Consumption.Judged && c.Usage.Consumption.Committed },
	}
	needsHandover = need{
		"no partition was handed over in a way that would show a repeated record",
		func(c *ledger.Client) bool { return c.Usage.Consumption.Compared },
	}
	needsCommitOrRuns = need{
		"no consumer committed an offset, and too few runs had time to",
		func(c *ledger.Client) bool {
			return c.Usage.Consumption.Committed || c.Usage.Consumption.Uncommitted.Runs > 0
		},
	}
	needsEndOrStall = need{neverCaughtUp, func(c *ledger.Client) bool {
		return c.Usage.Consumption.CaughtUp || len(c.Usage.Consumption.Stalls) > 0
	}}
	needsEndOrShort = need{neverCaughtUp, func(c *ledger.Client) bool {
		return c.Usage.Consumption.CaughtUp || c.Usage.Consumption.Short.Count > 0
	}}
)

const neverCaughtUp = "no consumer committed all that it had fetched from a partition"

// Any client can have a finding that is not listed here.
var needs = map[ID]need{
	LeftGroup: needsPolls, MixedSubscriptions: needsCompany, ScatteredKeys: needsKeys, WaitsToSend: needsProducer,
	Duplicates: needsProducer, Reordered: needsProducer, Lost: needsProducer, MixedPartitioners: needsProducer,
	WeakAcks: needsProducer, NoIdempotence: needsProducer, ProducerPerRequest: needsProducer, SyncSend: needsProducer,
	HotPartition: needsProducer, TinyBatches: needsProducer, NoCompression: needsProducer,
	BufferFull: needsBuffer, RebalanceLoop: needsMember, CommitPerRecord: needsReader,
	CommitBeforeOutput: needsOutput, SkippedRecords: needsStart, ReadsAborted: needsReader, Stuck: needsEndOrStall,
	NeverCommits: needsCommitOrRuns, CommitOneShort: needsEndOrShort, CommitBackwards: needsCommit,
	Redelivered: needsHandover,
}

// WhyUnchecked says why a finding could not be looked for among some clients. It is "" if it could.
func WhyUnchecked(id ID, clients []*ledger.Client) string {
	if need, has := needs[id]; has && !slices.ContainsFunc(clients, need.metBy) {
		return need.lack
	}
	return ""
}

// MovedRecords reports whether any of the clients has sent or fetched a record.
func MovedRecords(clients []*ledger.Client) bool {
	return slices.ContainsFunc(clients, needsProducer.metBy) || slices.ContainsFunc(clients, needsReader.metBy)
}
