// Package otel exports traced sends to OpenTelemetry, with a span for each stage.
package otel

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/producer"
)

const traceParent = "traceparent"

// Stage is one step of a record's path. It becomes a child span.
type Stage struct {
	Name, Summary string
	// At is counted from the start of the first stage.
	At, Took time.Duration
}

// tracer makes the spans of the sends to one cluster.
type tracer struct {
	*Exporter
	cluster *kafka.Cluster
	stages  func(producer.Receipt) []Stage
}

// Tracer is nil for a nil Exporter. stages words the trace of a receipt that has one.
func (e *Exporter) Tracer(cluster *kafka.Cluster, stages func(producer.Receipt) []Stage) producer.Tracer {
	if e == nil {
		return nil
	}
	return tracer{e, cluster, stages}
}

// Begin gives the message a traceparent header. One that it has already is kept, and becomes the parent.
func (e tracer) Begin(m producer.Message) (*producer.Message, func(producer.Receipt)) {
	carrier, began := propagation.MapCarrier{}, time.Now()
	own := slices.IndexFunc(m.Headers, func(h batch.Header) bool { return h.Key == traceParent })
	if own >= 0 {
		carrier[traceParent] = string(m.Headers[own].Value)
	}
	if m.Serialized != nil {
		began = began.Add(-m.Serialized.Took)
	}
	spans := e.provider.Tracer("batchscope")
	ctx, whole := spans.Start(propagation.TraceContext{}.Extract(context.Background(), carrier), "send "+m.Topic,
		trace.WithSpanKind(trace.SpanKindProducer), trace.WithTimestamp(began), trace.WithAttributes(messageAttributes(&m)...))
	(propagation.TraceContext{}).Inject(ctx, carrier)
	if own < 0 {
		m.Headers = append(slices.Clip(m.Headers), batch.Header{Key: traceParent, Value: []byte(carrier[traceParent])})
	}
	return &m, func(receipt producer.Receipt) {
		if receipt.Trace != nil {
			for _, stage := range e.stages(receipt) {
				at := receipt.Trace.Began.Local().Add(stage.At)
				_, span := spans.Start(ctx, stage.Name, trace.WithTimestamp(at), trace.WithAttributes(attribute.String("batchscope.summary", stage.Summary)))
				e.end(span, at.Add(stage.Took))
			}
		}
		whole.SetAttributes(e.receiptAttributes(receipt)...)
		if receipt.Err != nil {
			whole.SetStatus(codes.Error, receipt.Err.Error())
		}
		e.end(whole, time.Now())
	}
}

// The attributes follow OpenTelemetry's semantic conventions for Kafka. The key is left out, since it is the user's data.
func messageAttributes(m *producer.Message) []attribute.KeyValue {
	all := []attribute.KeyValue{
		attribute.String("messaging.system", "kafka"), attribute.String("messaging.destination.name", m.Topic),
		attribute.String("messaging.operation.name", "send"), attribute.String("messaging.operation.type", "send"),
	}
	if m.Value == nil {
		all = append(all, attribute.Bool("messaging.kafka.message.tombstone", true))
	}
	return all
}

func (e tracer) receiptAttributes(receipt producer.Receipt) []attribute.KeyValue {
	all := []attribute.KeyValue{attribute.String("batchscope.outcome", receipt.Outcome.String())}
	if receipt.Partition >= 0 {
		all = append(all, attribute.String("messaging.destination.partition.id", fmt.Sprint(receipt.Partition)))
	}
	if receipt.Offset >= 0 {
		all = append(all, attribute.Int64("messaging.kafka.offset", receipt.Offset))
	}
	if receipt.Err != nil {
		all = append(all, attribute.String("error.type", cmp.Or(kafka.ErrorCode(receipt.Err), "_OTHER")))
	}
	if receipt.Trace == nil || receipt.Trace.Batch == nil || len(receipt.Trace.Batch.Attempts) == 0 {
		return all
	}
	attempts := receipt.Trace.Batch.Attempts
	if host, port, err := net.SplitHostPort(e.cluster.BrokerAddress(attempts[len(attempts)-1].Broker)); err == nil {
		number, _ := strconv.Atoi(port)
		all = append(all, attribute.String("server.address", host), attribute.Int("server.port", number))
	}
	return all
}

func (e *Exporter) end(span trace.Span, at time.Time) {
	if span.SpanContext().IsSampled() {
		e.ended.Add(1)
	}
	span.End(trace.WithTimestamp(at))
}
