// Package report words what the kafka layer has observed, once, for both the screens and the commands.
package report

import (
	"cmp"
	"fmt"
	"time"

	"batchscope/kafka/batch"
	"batchscope/kafka/export/otel"
	"batchscope/kafka/producer"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// The stages of a trace. Scripts depend on these names.
const (
	Serialize  = "serialize"
	Partition  = "partition"
	Accumulate = "accumulate"
	Send       = "send"
	Retry      = "retry"
	Ack        = "ack"
)

// Stage is one step of a record's path.
type Stage struct {
	Name string
	// At is when the stage began, counted from the start of the first.
	At, Took time.Duration
	Summary  string
	Details  []string
	Trouble  bool
	// Attempt is set from Send on. For Retry it is the attempt that failed.
	Attempt *ledger.Attempt
}

// Stages describes a trace. It contains only the stages that the record reached.
func Stages(lang text.Language, record *ledger.Record) []Stage {
	var stages []Stage
	add := func(from, to event.Time, stage Stage) {
		stage.At, stage.Took = from.Sub(record.Began), max(0, to.Sub(from))
		stages = append(stages, stage)
	}
	b := record.Batch
	// The wire shows nothing of what another application's client did before its request.
	if b == nil || b.Reported() {
		add(record.Began, record.Handed, serializeStage(lang, record))
		if record.Placed == 0 {
			return stages
		}
		add(record.Handed, record.Placed, partitionStage(record.Choice))
		if b == nil {
			add(record.Placed, record.Ended, Stage{Name: Accumulate, Summary: "the batch was never sent", Trouble: true})
			return stages
		}
		add(record.Placed, b.Attempts[0].Sent, accumulateStage(lang, b, record.Index))
	}
	for i := range b.Attempts {
		attempt := &b.Attempts[i]
		add(attempt.Sent, attempt.Ended, sendStage(lang, b, attempt))
		if i+1 < len(b.Attempts) {
			next := b.Attempts[i+1].Sent
			add(attempt.Ended, next, Stage{
				Name: Retry, Attempt: attempt, Trouble: true, Summary: Setback(b, attempt),
				Details: []string{"sent again after " + lang.Duration(next.Sub(attempt.Ended))},
			})
		} else if attempt.Answered {
			add(attempt.Ended, attempt.Ended, ackStage(lang, b, attempt, record.Index))
		}
	}
	return stages
}

func serializeStage(lang text.Language, record *ledger.Record) Stage {
	stage := Stage{Name: Serialize}
	var sizes []string
	for _, field := range []struct {
		name string
		event.Sample
	}{{"key", record.Key}, {"value", record.Value}} {
		if field.Size < 0 {
			sizes = append(sizes, "null "+field.name)
			continue
		}
		sizes = append(sizes, field.name+" "+lang.Size(int64(field.Size)))
		head := fmt.Sprintf("% x", field.Head)
		if field.Size > 0 && len(field.Head) == 0 {
			head = "not recorded"
		} else if field.Size > len(field.Head) {
			head += " …"
		}
		stage.Details = append(stage.Details, fmt.Sprintf("%s as %s: %s", field.name, cmp.Or(field.Format, "given"), cmp.Or(head, "no bytes")))
	}
	if record.Headers > 0 {
		sizes = append(sizes, lang.Plural(int64(record.Headers), "header"))
	}
	stage.Summary = text.Dots(sizes...)
	return stage
}

func partitionStage(choice event.Choice) Stage {
	stage := Stage{Name: Partition, Summary: fmt.Sprintf("p%d %s", choice.Partition, Rule(choice))}
	if choice.Arithmetic != "" {
		stage.Details = []string{choice.Arithmetic}
	}
	return stage
}

// Rule says how a partition is chosen.
func Rule(choice event.Choice) string {
	switch choice.Rule {
	case event.ByHash:
		return "by " + choice.Hash + " of the key"
	case event.AsAsked:
		return "as specified in the record"
	case event.Fixed:
		return "as specified by the partitioner setting"
	case event.RoundRobin:
		return "by round-robin, whatever the key"
	case event.Sticky:
		return "by sticky partitioning (no key to hash)"
	case event.Random:
		return "at random (no key to hash)"
	}
	return ""
}

// Reason is a word for why a batch left, and a phrase. Both are inferred.
func Reason(lang text.Language, b *ledger.Batch) (word, phrase string) {
	switch b.Reason {
	case "":
		return "", "only its own client knows why it was sent then"
	case event.Throttled:
		return "throttled", "the broker had throttled the client: it waited " + lang.Duration(b.Waited)
	case event.AwaitedBroker:
		return "waited", lang.T("it was ready, and waited ") + lang.Duration(b.Waited) + lang.T(" for the broker")
	case event.Full:
		return "full", lang.T("the batch was full")
	case event.Flushed:
		return "flush", lang.T("a flush sent it")
	case event.BufferFull:
		return "buffer", lang.T("the buffer was full")
	case event.SentAlong:
		return "along", lang.T("sent together with another batch")
	case event.SenderBusy:
		return "early", lang.T("the sender was already busy")
	}
	if b.Linger == 0 {
		return "at once", lang.T("no linger")
	}
	return "linger", lang.T("linger ended")
}

// Packing is a batch's size before and after compression.
func Packing(lang text.Language, b *ledger.Batch) string {
	if b.Codec == batch.None || b.RawBytes == 0 {
		return lang.Size(int64(b.StoredBytes))
	}
	return lang.Size(int64(b.RawBytes)) + " → " + lang.Size(int64(b.StoredBytes))
}

func accumulateStage(lang text.Language, b *ledger.Batch, index int) Stage {
	_, why := Reason(lang, b)
	packing := Packing(lang, b) + ", not compressed"
	if b.Codec != batch.None {
		packing = fmt.Sprintf("%s with %s (%.1f×)", Packing(lang, b), b.Codec, float64(b.RawBytes)/float64(b.StoredBytes))
	}
	return Stage{
		Name: Accumulate, Summary: text.Dots(lang.Plural(int64(b.Records), "record"), why+" (inferred)"),
		Details: []string{
			fmt.Sprintf("record %d of %d in batch %d · linger.ms=%d · batch.size=%d", index+1, b.Records, b.Number, b.Linger.Milliseconds(), b.Limit),
			packing,
		},
	}
}

func sendStage(lang text.Language, b *ledger.Batch, attempt *ledger.Attempt) Stage {
	stage := Stage{Name: Send, Attempt: attempt, Summary: Peer(attempt.Peer) + " · acks " + b.Acks}
	request := fmt.Sprintf("request %d, %s, contains only this batch", attempt.RequestNumber, lang.Size(int64(attempt.Bytes)))
	if len(attempt.Batches()) > 1 {
		request = fmt.Sprintf("request %d, %s, contains %s", attempt.RequestNumber, lang.Size(int64(attempt.Bytes)), Batches(attempt.Batches()))
	}
	identity := "there is no producer id or sequence number, because idempotence is off"
	if b.ProducerID >= 0 {
		stage.Summary += fmt.Sprintf(" · sequence %d", attempt.Sequence)
		identity = fmt.Sprintf("producer id %d, epoch %d, base sequence %d", b.ProducerID, attempt.Epoch, attempt.Sequence)
	}
	stage.Details = []string{request, identity}
	if attempt.Throttle > 0 {
		stage.Summary, stage.Trouble = stage.Summary+" · throttled", true
		stage.Details = append(stage.Details, "the reply says that the client is "+Throttled(lang, attempt.Throttle))
	}
	if b.Acks == "0" {
		stage.Details = append(stage.Details, "with acks=0 the broker does not reply, so the offset is unknown")
	}
	// An earlier attempt's setback is told by the retry that follows it.
	if attempt == b.Last() && attempt.Error != "" && !attempt.Answered {
		stage.Summary, stage.Trouble = stage.Summary+" · no answer", true
		// The fault's own line tells of these two.
		if kind := attempt.Fault.Kind; kind != event.LoseAck && kind != event.DropRequest {
			stage.Details = append(stage.Details, Setback(b, attempt))
		}
	}
	if !attempt.Fault.Idle() {
		stage.Summary, stage.Trouble = stage.Summary+" · fault", true
		stage.Details = append(stage.Details, faultDetail(b, attempt))
	}
	return stage
}

func faultDetail(b *ledger.Batch, attempt *ledger.Attempt) string {
	detail := "injected fault " + attempt.Fault.String()
	switch {
	case attempt.Fault.FollowsAppend() && attempt.Offset >= 0:
		return fmt.Sprintf("%s: the broker had stored the batch at offset %d", detail, attempt.Offset)
	case attempt.Withheld:
		return detail + ": the broker never got the request"
	case attempt.Fault.Kind == event.LoseAck && b.Acks == "0":
		return detail + ": there was no ack to lose"
	case attempt.Fault.Kind == event.LoseAck && attempt.Offset >= 0:
		return fmt.Sprintf("%s: the lost reply said offset %d", detail, attempt.Offset)
	}
	return detail
}

// Setback says why an attempt did not settle its batch.
func Setback(b *ledger.Batch, attempt *ledger.Attempt) string {
	switch {
	case attempt.Fault.Kind == event.LoseAck:
		return "ack lost (injected)"
	case attempt.Fault.Kind == event.DropRequest:
		return "request dropped (injected)"
	case attempt.Fault.Kind == event.Hold && attempt.Withheld:
		return "held back and discarded (injected)"
	case attempt.Fault.Kind == event.AnswerError && attempt.Answered:
		return attempt.Error + " (injected)"
	case attempt.Withheld && attempt.Answered:
		return attempt.Error + " (from the read-only proxy)"
	case attempt.Withheld && attempt.Produce.Matched && attempt.Error != "":
		return "never reached the broker: " + attempt.Error
	case attempt.Withheld:
		return "never reached the broker (injected)"
	case attempt.Error == "" && !b.Reported():
		return "the client stopped waiting for the reply (inferred)"
	case attempt.Error == "":
		return "stored, but an earlier batch had failed"
	default:
		return attempt.Error
	}
}

func ackStage(lang text.Language, b *ledger.Batch, attempt *ledger.Attempt, index int) Stage {
	if attempt.Error != "" {
		return Stage{Name: Ack, Attempt: attempt, Trouble: true, Summary: Setback(b, attempt)}
	}
	return Stage{
		Name: Ack, Attempt: attempt, Trouble: b.Affected(ledger.Duplicated) > 0,
		Summary: text.Dots(fmt.Sprintf("offset %d", attempt.Offset+int64(index)), Copies(lang, b)),
		Details: []string{placeInBatch(lang, attempt.Offset, index)},
	}
}

func placeInBatch(lang text.Language, base int64, index int) string {
	if index == 0 {
		return lang.Tf("the reply says that the batch starts at offset %d; this is the batch's first record", base)
	}
	return lang.Tf("the reply says that the batch starts at offset %d; this is record %d of the batch", base, index+1)
}

// Time is how long the stage took, or "" if that was not measured. An ack is a moment.
func (s Stage) Time(lang text.Language) string {
	if s.Took == 0 {
		return ""
	}
	return lang.Duration(s.Took)
}

// SpanStages is Stages for OpenTelemetry. The details are left out, since they hold the record's bytes.
func SpanStages(receipt producer.Receipt) (stages []otel.Stage) {
	for _, s := range Stages(text.English, receipt.Trace) {
		stages = append(stages, otel.Stage{Name: s.Name, Summary: s.Summary, At: s.At, Took: s.Took})
	}
	return stages
}
