// Package findings says what is wrong with each client, from what its requests and its own reports show.
//
// A false finding is worse than none, so each rule asks for evidence that a sound client does not give.
package findings

import (
	"slices"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/ledger"
)

// ID names a kind of finding. The names are part of the command's contract.
type ID string

// The kinds.
const (
	Duplicates         ID = "duplicates"
	Reordered          ID = "reordered"
	Lost               ID = "lost"
	Errors             ID = "errors"
	UnknownTopic       ID = "unknown-topic"
	OpenTransaction    ID = "open-transaction"
	RebalanceLoop      ID = "rebalance-loop"
	UnsupportedVersion ID = "unsupported-version"
	LeftGroup          ID = "left-group"
	MixedSubscriptions ID = "mixed-subscriptions"
	ScatteredKeys      ID = "scattered-keys"
	WaitsToSend        ID = "waits-to-send"
	BufferFull         ID = "buffer-full"
	Throttled          ID = "throttled"
	MixedPartitioners  ID = "mixed-partitioners"
	WeakAcks           ID = "weak-acks"
	NoIdempotence      ID = "no-idempotence"
	ProducerPerRequest ID = "producer-per-request"
	MetadataStorm      ID = "metadata-storm"
	SyncSend           ID = "sync-send"
	CommitPerRecord    ID = "commit-per-record"
	HotPartition       ID = "hot-partition"
	TinyBatches        ID = "tiny-batches"
	NoCompression      ID = "no-compression"
)

// Finding is one thing that is wrong with a client. Its texts may hold names from outside.
type Finding struct {
	ID ID
	// Happened is false for a risk or a waste.
	Happened         bool
	Evidence, Advice string
}

// rule gives its evidence, or "" if there is none.
type rule struct {
	id       ID
	happened bool
	evidence func(subject) string
}

// subject is a client among the others.
type subject struct {
	*ledger.Client
	all  ledger.Snapshot
	lang text.Language
}

// The gravest come first.
var rules = []rule{
	{Duplicates, true, duplicates}, {Reordered, true, reordered}, {Lost, true, lost}, {Errors, true, errorReplies}, {UnknownTopic, true, unknownTopic},
	{UnsupportedVersion, true, unsupportedVersion}, {LeftGroup, true, leftGroup},
	{MixedSubscriptions, true, mixedSubscriptions},
	{CommitBeforeOutput, true, commitBeforeOutput}, {SkippedRecords, true, skippedRecords},
	{ReadsAborted, true, readsAborted}, {NeverCommits, true, neverCommits}, {CommitOneShort, true, commitOneShort},
	{Stuck, true, stuck}, {CommitBackwards, true, commitBackwards}, {Redelivered, true, redelivered},
	{OpenTransaction, true, openTransaction}, {RebalanceLoop, true, rebalanceLoop}, {BufferFull, true, bufferFull}, {Throttled, true, throttled},
	{ScatteredKeys, false, scatteredKeys},
	{MixedPartitioners, false, mixedPartitioners}, {WeakAcks, false, weakAcks}, {NoIdempotence, false, noIdempotence},
	{WaitsToSend, false, waitsToSend},
	{ProducerPerRequest, false, producerPerRequest}, {MetadataStorm, false, metadataStorm}, {SyncSend, false, syncSend},
	{CommitPerRecord, false, commitPerRecord}, {HotPartition, false, hotPartition}, {TinyBatches, false, tinyBatches}, {NoCompression, false, noCompression},
}

// IDs lists every kind.
func IDs() (ids []string) {
	for _, r := range rules {
		ids = append(ids, string(r.id))
	}
	return ids
}

// Of lists a client's findings, the gravest first.
func Of(lang text.Language, snapshot ledger.Snapshot, client *ledger.Client) (found []Finding) {
	s := subject{client, snapshot, lang}
	for _, r := range rules {
		if evidence := r.evidence(s); evidence != "" {
			found = append(found, Finding{r.id, r.happened, evidence, advice(r.id, s)})
		}
	}
	return found
}

// Sign marks a finding by more than a colour.
func (f Finding) Sign() string {
	if f.Happened {
		return "✗"
	}
	return "!"
}

// Has reports whether one of the findings is of a kind.
func Has(found []Finding, id ID) bool {
	return slices.ContainsFunc(found, func(f Finding) bool { return f.ID == id })
}
