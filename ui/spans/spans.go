// Package spans exports traced sends to OpenTelemetry, with a span for each stage.
package spans

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/produce"
	"batchscope/ui/report"
	"batchscope/ui/spans/otlp"
	"batchscope/ui/text"
)

// Exporter is a produce.Tracer. A nil Exporter is that of a user who has named no collector.
type Exporter struct {
	provider *sdk.TracerProvider
	// The SDK drops spans without a word when its queue is full, so they are counted at both ends.
	ended  atomic.Int64
	sender *sender
}

type sender struct {
	sdk.SpanExporter
	sent    atomic.Int64
	failure atomic.Pointer[error]
}

func (s *sender) ExportSpans(ctx context.Context, spans []sdk.ReadOnlySpan) error {
	arrived, err := int64(len(spans)), s.SpanExporter.ExportSpans(ctx, spans)
	if rejected, partly := errors.AsType[*otlp.RejectedError](err); partly {
		arrived -= min(rejected.Spans, arrived)
	} else if err != nil {
		arrived = 0
	}
	s.sent.Add(arrived)
	// The exporter wraps the collector's error in words of its own.
	s.note(cmp.Or(errors.Unwrap(err), err))
	return nil
}

func (s *sender) note(err error) {
	if err != nil {
		s.failure.CompareAndSwap(nil, &err)
	}
}

// FromEnvironment reads the standard OTEL_ variables.
func FromEnvironment(ctx context.Context) (*Exporter, error) {
	if strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || os.Getenv("OTEL_TRACES_EXPORTER") == "none" {
		return nil, nil
	}
	collector, err := otlp.FromEnvironment()
	if collector == nil {
		return nil, err
	}
	exporter, err := otlptrace.New(ctx, collector)
	if err != nil {
		return nil, err
	}
	e := &Exporter{sender: &sender{SpanExporter: exporter}}
	// It would write over the screen.
	otel.SetErrorHandler(otel.ErrorHandlerFunc(e.sender.note))
	service, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "batchscope")), resource.WithFromEnv())
	e.provider = sdk.NewTracerProvider(sdk.WithResource(service), sdk.WithBatcher(e.sender, sdk.WithMaxQueueSize(1<<15), sdk.WithBatchTimeout(time.Second)))
	return e, err
}

// Begin gives the message a traceparent header. One that it has already is kept, and becomes the parent.
func (e *Exporter) Begin(m produce.Message) (*produce.Message, func(produce.Receipt)) {
	carrier, began := propagation.MapCarrier{}, time.Now()
	own := slices.IndexFunc(m.Headers, func(h batch.Header) bool { return h.Key == report.TraceParent })
	if own >= 0 {
		carrier[report.TraceParent] = string(m.Headers[own].Value)
	}
	if m.Serialized != nil {
		began = began.Add(-m.Serialized.Took)
	}
	tracer := e.provider.Tracer("batchscope")
	ctx, whole := tracer.Start(propagation.TraceContext{}.Extract(context.Background(), carrier), "send "+m.Topic, trace.WithSpanKind(trace.SpanKindProducer), trace.WithTimestamp(began),
		trace.WithAttributes(attribute.String("messaging.system", "kafka"), attribute.String("messaging.operation.type", "send"), attribute.String("messaging.destination.name", m.Topic)))
	if (propagation.TraceContext{}).Inject(ctx, carrier); own < 0 {
		m.Headers = append(slices.Clip(m.Headers), batch.Header{Key: report.TraceParent, Value: []byte(carrier[report.TraceParent])})
	}
	return &m, func(receipt produce.Receipt) {
		if receipt.Trace != nil {
			for _, stage := range report.Stages(receipt.Trace) {
				at := receipt.Trace.Began.Add(stage.At)
				// The details are left out, since they hold the record's bytes.
				_, span := tracer.Start(ctx, stage.Name, trace.WithTimestamp(at), trace.WithAttributes(attribute.String("batchscope.summary", stage.Summary)))
				e.end(span, at.Add(stage.Took))
			}
		}
		if receipt.Offset >= 0 {
			whole.SetAttributes(attribute.String("messaging.destination.partition.id", fmt.Sprint(receipt.Partition)), attribute.Int64("messaging.kafka.offset", receipt.Offset))
		}
		if whole.SetAttributes(attribute.String("batchscope.outcome", receipt.Outcome.String())); receipt.Err != nil {
			whole.SetStatus(codes.Error, receipt.Err.Error())
		}
		e.end(whole, time.Now())
	}
}

func (e *Exporter) end(span trace.Span, at time.Time) {
	if span.SpanContext().IsSampled() {
		e.ended.Add(1)
	}
	span.End(trace.WithTimestamp(at))
}

// Close sends what is left, for a few seconds, and says how many spans never arrived.
func (e *Exporter) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	cause := cmp.Or(e.provider.Shutdown(ctx), errors.New("they came faster than the collector took them"))
	if failure := e.sender.failure.Load(); failure != nil {
		cause = *failure
	}
	if missing := e.ended.Load() - e.sender.sent.Load(); missing > 0 {
		return fmt.Errorf("%s did not reach the OpenTelemetry collector: %s", text.Plural(missing, "span"), kafka.Cause(cause))
	}
	return nil
}
