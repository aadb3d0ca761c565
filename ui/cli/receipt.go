package cli

import (
	"fmt"
	"strconv"
	"time"

	"batchscope/kafka/producer"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
	"batchscope/views/words/report"
)

type receiptRow struct {
	Topic     string     `json:"topic"`
	Partition *int32     `json:"partition"`
	Offset    *int64     `json:"offset"`
	Attempts  int        `json:"attempts"`
	Error     *string    `json:"error"`
	Outcome   string     `json:"outcome"`
	Line      int64      `json:"line"`
	Trace     []stageRow `json:"trace,omitempty"`
	Setup     []setupRow `json:"setup,omitempty"`
}

// stageRow holds the facts of its own stage, and leaves the others out.
type stageRow struct {
	Stage      string `json:"stage"`
	AtMicros   int64  `json:"at_us"`
	TookMicros int64  `json:"took_us"`
	Summary    string `json:"summary"`
	*serializeFacts
	*partitionFacts
	*accumulateFacts
	*sendFacts
	*retryFacts
	*ackFacts
}

type serializeFacts struct {
	KeyBytes   *int `json:"key_bytes"`
	ValueBytes *int `json:"value_bytes"`
}

type partitionFacts struct {
	Partition  int32  `json:"partition"`
	Partitions int32  `json:"partitions"`
	Hash       string `json:"hash,omitempty"`
	Arithmetic string `json:"arithmetic,omitempty"`
}

type accumulateFacts struct {
	Batch       int64  `json:"batch"`
	Records     int    `json:"records"`
	Codec       string `json:"codec"`
	RawBytes    int    `json:"raw_bytes"`
	StoredBytes int    `json:"stored_bytes"`
	Reason      string `json:"inferred_reason"`
}

type sendFacts struct {
	Broker        int32             `json:"broker"`
	Request       int64             `json:"request"`
	RequestBytes  int               `json:"request_bytes"`
	Batches       []requestBatchRow `json:"batches"`
	ProducerID    int64             `json:"producer_id"`
	ProducerEpoch int16             `json:"producer_epoch"`
	BaseSequence  int32             `json:"base_sequence"`
	Fault         string            `json:"fault,omitempty"`
}

type requestBatchRow struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	Records   int    `json:"records"`
}

type retryFacts struct {
	Cause         string `json:"cause"`
	BackoffMicros int64  `json:"backoff_us"`
}

type ackFacts struct {
	Offset *int64 `json:"offset"`
	// BatchCopies is each base offset at which a reply said that the batch was stored.
	BatchCopies []int64 `json:"batch_copies"`
}

type setupRow struct {
	API        string  `json:"api"`
	Broker     *int32  `json:"broker"`
	Address    string  `json:"address"`
	AtMicros   int64   `json:"at_us"`
	TookMicros *int64  `json:"took_us"`
	Answer     string  `json:"answer"`
	Error      *string `json:"error"`
}

func newReceiptRow(receipt producer.Receipt) receiptRow {
	row := receiptRow{
		Topic: receipt.Topic, Partition: known(receipt.Partition, receipt.Partition >= 0), Offset: known(receipt.Offset, receipt.Offset >= 0),
		Attempts: receipt.Attempts, Outcome: receipt.Outcome.String(), Line: receipt.Number,
	}
	if receipt.Err != nil {
		row.Error = new(row.Outcome + ": " + receipt.Err.Error())
	}
	if record := receipt.Trace; record != nil {
		for _, stage := range report.Stages(text.English, record) {
			row.Trace = append(row.Trace, newStageRow(stage, record))
		}
		for _, request := range record.Setup {
			setup := setupRow{
				API: request.API, Broker: known(request.Broker, request.Broker >= 0), Address: request.Address,
				Answer:   report.Answer(text.English, request),
				AtMicros: request.Sent.Sub(record.Began).Microseconds(), TookMicros: known(request.Ended.Sub(request.Sent).Microseconds(), request.Ended != 0),
			}
			if request.Error() != "" {
				setup.Error = new(request.Error())
			}
			row.Setup = append(row.Setup, setup)
		}
	}
	return row
}

func newStageRow(stage report.Stage, record *ledger.Record) stageRow {
	row := stageRow{Stage: stage.Name, AtMicros: stage.At.Microseconds(), TookMicros: stage.Took.Microseconds(), Summary: stage.Summary}
	b, attempt := record.Batch, stage.Attempt
	switch {
	case stage.Name == report.Serialize:
		row.serializeFacts = &serializeFacts{known(record.Key.Size, record.Key.Size >= 0), known(record.Value.Size, record.Value.Size >= 0)}
	case stage.Name == report.Partition:
		row.partitionFacts = &partitionFacts{record.Choice.Partition, record.Choice.Count, record.Choice.Hash, record.Choice.Arithmetic}
	case stage.Name == report.Accumulate && b != nil:
		reason, _ := report.Reason(text.English, b)
		row.accumulateFacts = &accumulateFacts{b.Number, b.Records, b.Codec.String(), b.RawBytes, b.StoredBytes, reason}
	case stage.Name == report.Send:
		row.sendFacts = &sendFacts{attempt.Broker, attempt.RequestNumber, attempt.Bytes, nil, b.ProducerID, attempt.Epoch, attempt.Sequence, attempt.Fault.String()}
		for _, sent := range attempt.Batches() {
			row.Batches = append(row.Batches, requestBatchRow{sent.Topic, sent.Partition, sent.Records})
		}
	case stage.Name == report.Retry:
		row.retryFacts = &retryFacts{stage.Summary, row.TookMicros}
	case stage.Name == report.Ack:
		row.ackFacts = &ackFacts{known(attempt.Offset+int64(record.Index), attempt.Offset >= 0), append([]int64{}, b.Copies()...)}
	}
	return row
}

// printReceipt leaves a write error for the last flush to find.
func (r *produceRun) printReceipt(receipt producer.Receipt) {
	if isPlainlyStored(&receipt) {
		_, _ = r.out.Write(appendStored(r.out.AvailableBuffer(), &receipt, r.json))
		return
	}
	r.printAnyReceipt(receipt)
}

// isPlainlyStored tells the receipts that a long run prints by the million.
func isPlainlyStored(receipt *producer.Receipt) bool {
	for _, b := range []byte(receipt.Topic) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			return false
		}
	}
	return receipt.Outcome == event.Stored && receipt.Attempts == 1 && receipt.Partition >= 0 && receipt.Offset >= 0 && receipt.Err == nil && receipt.Trace == nil
}

// appendStored writes what printAnyReceipt would, with no new memory.
func appendStored(line []byte, receipt *producer.Receipt, asJSON bool) []byte {
	if asJSON {
		line = append(append(line, `{"topic":"`...), receipt.Topic...)
		line = strconv.AppendInt(append(line, `","partition":`...), int64(receipt.Partition), 10)
		line = strconv.AppendInt(append(line, `,"offset":`...), receipt.Offset, 10)
		line = strconv.AppendInt(append(line, `,"attempts":1,"error":null,"outcome":"stored","line":`...), receipt.Number, 10)
		return append(line, "}\n"...)
	}
	line = strconv.AppendInt(append(append(line, receipt.Topic...), " · partition "...), int64(receipt.Partition), 10)
	line = strconv.AppendInt(append(line, " · offset "...), receipt.Offset, 10)
	line = appendLatency(append(line, " · "...), receipt.Latency)
	if receipt.Transactional {
		line = append(line, " · in a transaction"...)
	}
	return append(line, '\n')
}

// appendLatency is text.Duration, with whole numbers for the usual range.
func appendLatency(line []byte, latency time.Duration) []byte {
	const tenth = time.Millisecond / 10
	switch {
	case latency >= 10*time.Millisecond && latency < 999*time.Millisecond:
		line = strconv.AppendInt(line, int64((latency+time.Millisecond/2)/time.Millisecond), 10)
	// Which way a half goes depends on its binary form.
	case latency >= time.Millisecond && latency < 99*tenth && latency%tenth != tenth/2:
		tenths := byte((latency + tenth/2) / tenth)
		line = append(line, '0'+tenths/10, '.', '0'+tenths%10)
	default:
		return append(line, text.Duration(latency)...)
	}
	return append(line, " ms"...)
}

func (r *produceRun) printAnyReceipt(receipt producer.Receipt) {
	if r.json {
		_ = newJSONEncoder(r.out).Encode(newReceiptRow(receipt))
		return
	}
	fmt.Fprintln(r.out, text.Safe(receipt.Topic+" · "+report.Receipt(receipt)))
	if receipt.Trace == nil {
		return
	}
	for _, stage := range report.Stages(text.English, receipt.Trace) {
		fmt.Fprintf(r.out, "  %-11s%9s  %s\n", stage.Name, stage.Time(text.English), text.Safe(stage.Summary))
		for _, detail := range stage.Details {
			fmt.Fprintf(r.out, "%24s%s\n", "", text.Safe(detail))
		}
	}
	for _, request := range receipt.Trace.Setup {
		exchange := text.Dots(request.API+" "+report.Peer(request.Peer), report.Exchange(text.English, request))
		line := fmt.Sprintf("  %-11s%9s  %s", "setup", report.RoundTrip(text.English, request), exchange)
		fmt.Fprintln(r.out, text.Safe(line))
	}
}
