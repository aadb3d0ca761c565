// Package report words what the kafka layer has observed, once, for both the screens and the commands.
package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/produce"
	"batchscope/kafka/wire"
	"batchscope/ui/text"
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
	Attempt *produce.Attempt
}

// Stages words a trace. It holds only the stages that the record reached.
func Stages(trace *produce.Trace) []Stage {
	var stages []Stage
	add := func(from, to time.Time, stage Stage) {
		stage.At, stage.Took = from.Sub(trace.Began), max(0, to.Sub(from))
		stages = append(stages, stage)
	}
	add(trace.Began, trace.Handed, serializeStage(trace))
	if trace.Placed.IsZero() {
		return stages
	}
	add(trace.Handed, trace.Placed, partitionStage(trace.Choice))
	b := trace.Batch
	if b == nil {
		add(trace.Placed, trace.Ended, Stage{Name: Accumulate, Summary: "the batch never left", Trouble: true})
		return stages
	}
	add(trace.Placed, b.Attempts[0].Sent, accumulateStage(b, trace.Index))
	for i := range b.Attempts {
		attempt := &b.Attempts[i]
		add(attempt.Sent, attempt.Ended, sendStage(b, attempt))
		if i+1 < len(b.Attempts) {
			next := b.Attempts[i+1].Sent
			add(attempt.Ended, next, Stage{
				Name: Retry, Attempt: attempt, Trouble: true, Summary: setback(attempt),
				Details: []string{"sent again after " + text.Duration(next.Sub(attempt.Ended))},
			})
		} else if attempt.Answered {
			add(attempt.Ended, attempt.Ended, ackStage(b, attempt, trace.Index))
		}
	}
	return stages
}

func serializeStage(trace *produce.Trace) Stage {
	stage := Stage{Name: Serialize}
	var sizes []string
	for _, field := range []struct {
		name, format string
		produce.Sample
	}{{"key", string(trace.Serialized.Key), trace.Key}, {"value", string(trace.Serialized.Value), trace.Value}} {
		if field.Size < 0 {
			sizes = append(sizes, "null "+field.name)
			continue
		}
		sizes = append(sizes, field.name+" "+text.Size(field.Size))
		head := fmt.Sprintf("% x", field.Head)
		if field.Size > len(field.Head) {
			head += " …"
		}
		stage.Details = append(stage.Details, fmt.Sprintf("%s as %s: %s", field.name, cmp.Or(field.format, "given"), cmp.Or(head, "no bytes")))
	}
	if trace.HeaderCount > 0 {
		sizes = append(sizes, text.Plural(trace.HeaderCount, "header"))
	}
	stage.Summary = text.Dots(sizes...)
	return stage
}

func partitionStage(choice produce.Choice) Stage {
	stage := Stage{Name: Partition, Summary: fmt.Sprintf("p%d %s", choice.Partition, Rule(choice))}
	if choice.Rule == produce.ByHash {
		stage.Details = []string{choice.Arithmetic}
	}
	return stage
}

// Rule says how a partition is chosen.
func Rule(choice produce.Choice) string {
	return map[produce.Rule]string{
		produce.ByHash: "by " + string(choice.Hash) + " of the key", produce.AsAsked: "as the record asks",
		produce.Fixed: "as the partitioner setting fixes", produce.InTurn: "by round-robin, whatever the key",
		produce.Sticky: "sticky: no key to hash", produce.Random: "at random: no key to hash",
	}[choice.Rule]
}

// Reason is a word for why a batch left, and a phrase. Both are inferred.
func Reason(b *produce.Batch) (word, phrase string) {
	switch b.Reason {
	case produce.Full:
		return "full", "the batch was full"
	case produce.Flushed:
		return "flush", "a flush sent it"
	case produce.Squeezed:
		return "buffer", "the buffer was full"
	case produce.RodeAlong:
		return "along", "it rode with another batch"
	case produce.SenderAwake:
		return "early", "the sender was at work"
	}
	if b.Linger == 0 {
		return "at once", "no linger"
	}
	return "linger", "linger ended"
}

// Packing is a batch's size before and after compression.
func Packing(b *produce.Batch) string {
	if b.Codec == batch.None {
		return text.Size(b.StoredBytes)
	}
	return text.Size(b.RawBytes) + " → " + text.Size(b.StoredBytes)
}

func accumulateStage(b *produce.Batch, index int) Stage {
	_, why := Reason(b)
	packing := Packing(b) + ", not compressed"
	if b.Codec != batch.None {
		packing = fmt.Sprintf("%s with %s (%.1f×)", Packing(b), b.Codec, float64(b.RawBytes)/float64(b.StoredBytes))
	}
	return Stage{
		Name: Accumulate, Summary: text.Dots(text.Plural(b.Records, "record"), why+" (inferred)"),
		Details: []string{
			fmt.Sprintf("record %d of %d in batch %d · linger.ms=%d · batch.size=%d", index+1, b.Records, b.Number, b.Linger.Milliseconds(), b.Limit),
			packing,
		},
	}
}

func sendStage(b *produce.Batch, attempt *produce.Attempt) Stage {
	stage := Stage{Name: Send, Attempt: attempt, Summary: fmt.Sprintf("b%d · acks %s", attempt.Broker, b.Acks)}
	request := fmt.Sprintf("request %d, %s: this batch alone", attempt.Request, text.Size(attempt.RequestBytes))
	if len(attempt.Manifest) > 1 {
		request = fmt.Sprintf("request %d, %s: %s", attempt.Request, text.Size(attempt.RequestBytes), Manifest(attempt.Manifest))
	}
	identity := "no producer id or sequence: idempotence is off"
	if b.ProducerID >= 0 {
		stage.Summary += fmt.Sprintf(" · sequence %d", attempt.Sequence)
		identity = fmt.Sprintf("producer id %d, epoch %d, base sequence %d", b.ProducerID, attempt.Epoch, attempt.Sequence)
	}
	stage.Details = []string{request, identity}
	if b.Acks == "0" {
		stage.Details = append(stage.Details, "acks=0: no reply comes, so no offset is known")
	}
	// An earlier attempt's setback is told by the retry that follows it.
	if last := attempt == &b.Attempts[len(b.Attempts)-1]; last && attempt.Err != nil && !attempt.Answered {
		stage.Summary, stage.Trouble = stage.Summary+" · no answer", true
		// The fault's own line tells of these two.
		if harm := attempt.Fault.Harm; harm != wire.LoseAck && harm != wire.DropRequest {
			stage.Details = append(stage.Details, setback(attempt))
		}
	}
	if !attempt.Fault.Idle() {
		stage.Summary, stage.Trouble = stage.Summary+" · fault", true
		stage.Details = append(stage.Details, faultDetail(b, attempt))
	}
	return stage
}

func faultDetail(b *produce.Batch, attempt *produce.Attempt) string {
	detail := "simulated fault " + attempt.Fault.String()
	switch {
	case attempt.Withheld:
		return detail + ": the broker never got the request"
	case attempt.Fault.Harm == wire.LoseAck && b.Acks == "0":
		return detail + ": there was no ack to lose"
	case attempt.Fault.Harm == wire.LoseAck && attempt.Offset >= 0:
		return fmt.Sprintf("%s: the lost reply said offset %d", detail, attempt.Offset)
	}
	return detail
}

// setback says why an attempt did not settle its batch.
func setback(attempt *produce.Attempt) string {
	switch {
	case attempt.Fault.Harm == wire.LoseAck:
		return "ack lost (simulated)"
	case attempt.Fault.Harm == wire.DropRequest:
		return "request dropped (simulated)"
	case attempt.Fault.Harm == wire.AnswerError && attempt.Answered:
		return kafka.Cause(attempt.Err) + " (simulated)"
	case attempt.Withheld:
		return "never reached the broker (simulated)"
	case attempt.Err == nil:
		return "stored, but an earlier batch had failed"
	default:
		return kafka.Cause(attempt.Err)
	}
}

func ackStage(b *produce.Batch, attempt *produce.Attempt, index int) Stage {
	if attempt.Err != nil {
		return Stage{Name: Ack, Attempt: attempt, Trouble: true, Summary: setback(attempt)}
	}
	return Stage{
		Name: Ack, Attempt: attempt, Trouble: len(b.Copies()) > 1,
		Summary: text.Dots(fmt.Sprintf("offset %d", attempt.Offset+int64(index)), Copies(b)),
		Details: []string{fmt.Sprintf("the reply gives the batch's base offset, %d; this record is %d after it", attempt.Offset, index)},
	}
}

// Copies says how often a batch that was sent more than once is in the log, as far as the replies show.
func Copies(b *produce.Batch) string {
	copies := b.Copies()
	switch {
	case len(copies) > 1:
		offsets := make([]string, len(copies))
		for i, offset := range copies {
			offsets[i] = text.Count(offset)
		}
		times := "twice"
		if len(copies) > 2 {
			times = fmt.Sprintf("%d times", len(copies))
		}
		return fmt.Sprintf("stored %s, at %s", times, strings.Join(offsets, " and "))
	case len(b.Attempts) < 2 || len(copies) == 0:
		return ""
	case b.Unsettled() == 0:
		return "stored once"
	case b.ProducerID >= 0 && b.Attempts[0].Epoch == b.Attempts[len(b.Attempts)-1].Epoch:
		return "stored once (inferred)"
	default:
		return "may be stored twice"
	}
}

// Fate says what became of a batch, the most telling part first, and then what it met on the way.
func Fate(b *produce.Batch) (fate, history string) {
	first, last := &b.Attempts[0], &b.Attempts[len(b.Attempts)-1]
	if len(b.Attempts) > 1 {
		history = text.Dots(setback(first), text.Plural(len(b.Attempts)-1, "retry"))
	}
	switch {
	case b.Outcome == produce.Stored && len(b.Copies()) > 1:
		return Copies(b), history
	case b.Outcome == produce.Stored && history != "":
		return Copies(b) + ", at " + text.Count(b.Offset), history
	case b.Outcome == produce.Stored:
		return "offset " + text.Count(b.Offset), "round trip " + text.Duration(last.Ended.Sub(last.Sent))
	case b.Outcome == produce.Unacknowledged && last.Withheld:
		return "lost: " + setback(last), history
	case b.Outcome == produce.Unacknowledged:
		return "sent; acks=0 gives no offset", history
	// The words are compared, since the same error is worded otherwise when it was simulated.
	case b.Err != nil && last.Err != nil && !strings.Contains(kafka.Brief(b.Err), setback(last)):
		return b.Outcome.String() + ": " + setback(last), kafka.Brief(b.Err)
	case b.Err != nil:
		return b.Outcome.String() + ": " + kafka.Brief(b.Err), history
	case last.Ended.IsZero() || last.Err == nil:
		return "waiting", history
	default:
		return setback(last), "will retry"
	}
}

// Manifest lists the batches of a request.
func Manifest(parcels []produce.Parcel) string {
	words := make([]string, len(parcels))
	for i, parcel := range parcels {
		words[i] = fmt.Sprintf("p%d (%d rec)", parcel.Partition, parcel.Records)
		if i == 0 || parcel.Topic != parcels[i-1].Topic {
			words[i] = parcel.Topic + " " + words[i]
		}
	}
	return strings.Join(words, ", ")
}

// Time is how long the stage took, or "" if that was not measured. An ack is a moment.
func (s Stage) Time() string {
	if s.Took == 0 {
		return ""
	}
	return text.Duration(s.Took)
}
