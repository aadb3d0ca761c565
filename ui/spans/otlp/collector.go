package otlp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/klauspost/compress/gzip"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

const (
	maxAnswer = 1 << 16
	// A gRPC message follows a flag for compression and its length.
	grpcPrefix = 5
)

// OTLP allows another try after these answers only.
var (
	passingHTTP = []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}
	passingGRPC = []code.Code{code.Code_CANCELLED, code.Code_DEADLINE_EXCEEDED, code.Code_ABORTED, code.Code_OUT_OF_RANGE, code.Code_UNAVAILABLE, code.Code_DATA_LOSS}
)

// Collector is an otlptrace.Client.
type Collector struct {
	url        string
	client     *http.Client
	headers    http.Header
	grpc, gzip bool
}

// RejectedError is a collector's answer that it kept only some of an upload.
type RejectedError struct {
	Spans  int64
	reason string
}

func (e *RejectedError) Error() string {
	return "it rejected them: " + cmp.Or(e.reason, "no reason was given")
}

// Start does nothing, since each upload connects if it must.
func (*Collector) Start(context.Context) error { return nil }

// Stop closes the connections.
func (c *Collector) Stop(context.Context) error {
	c.client.CloseIdleConnections()
	return nil
}

// UploadTraces tries again for as long as the collector is busy and ctx lasts.
func (c *Collector) UploadTraces(ctx context.Context, spans []*tracepb.ResourceSpans) error {
	body, err := c.encode(spans)
	if err != nil {
		return err
	}
	answer, err := backoff.Retry(ctx, func() ([]byte, error) { return c.post(ctx, body) })
	if err != nil {
		return backoff.AsRetryError(err).LastErr
	}
	return rejection(answer)
}

// The generated types of the request and the answer sit in a package with gRPC's stubs, so others of the same shape stand in.
func (c *Collector) encode(spans []*tracepb.ResourceSpans) ([]byte, error) {
	body, err := proto.Marshal(&tracepb.TracesData{ResourceSpans: spans})
	var compressed byte
	if err == nil && c.gzip {
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		_, err = packer.Write(body)
		err = errors.Join(err, packer.Close())
		body, compressed = packed.Bytes(), 1
	}
	if c.grpc {
		body = append(binary.BigEndian.AppendUint32([]byte{compressed}, uint32(len(body))), body...)
	}
	return body, err
}

// An answer holds one message, of a count and a reason. Any other body says nothing against the upload.
func rejection(answer []byte) error {
	var outer wrapperspb.BytesValue
	var partial status.Status
	if proto.Unmarshal(answer, &outer) == nil && proto.Unmarshal(outer.Value, &partial) == nil && partial.Code > 0 {
		return &RejectedError{int64(partial.Code), partial.Message}
	}
	return nil
}

func (c *Collector) post(ctx context.Context, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return nil, backoff.Permanent(err)
	}
	request.Header = c.headers.Clone()
	contentType, encoding := "application/x-protobuf", "Content-Encoding"
	if c.grpc {
		contentType, encoding = "application/grpc", "Grpc-Encoding"
		request.Header.Set("TE", "trailers")
	}
	if request.Header.Set("Content-Type", contentType); c.gzip {
		request.Header.Set(encoding, "gzip")
	}
	response, err := c.client.Do(request)
	if err != nil {
		// The URL is left out, since it may hold a token.
		return nil, backoff.Permanent(errors.Unwrap(err))
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	switch {
	case err != nil:
		return nil, backoff.Permanent(err)
	case response.StatusCode/100 != 2:
		return nil, httpRefusal(response, answer)
	case c.grpc:
		return grpcAnswer(response, answer)
	}
	return answer, nil
}

func httpRefusal(response *http.Response, answer []byte) error {
	var reason status.Status
	err := fmt.Errorf("it answered %s", response.Status)
	if proto.Unmarshal(answer, &reason) == nil && reason.Message != "" {
		err = fmt.Errorf("%w: %s", err, reason.Message)
	}
	if !slices.Contains(passingHTTP, response.StatusCode) {
		return backoff.Permanent(err)
	}
	if seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")); seconds > 0 {
		return backoff.RetryAfter(time.Duration(seconds)*time.Second, err)
	}
	return err
}

func grpcAnswer(response *http.Response, answer []byte) ([]byte, error) {
	// With no body, the trailers come among the headers.
	trailer := func(name string) string { return cmp.Or(response.Trailer.Get(name), response.Header.Get(name)) }
	number, err := strconv.ParseInt(trailer("Grpc-Status"), 10, 32)
	if err != nil {
		return nil, backoff.Permanent(errors.New("its answer was not gRPC"))
	}
	if outcome := code.Code(number); outcome != code.Code_OK {
		reason, _ := url.PathUnescape(trailer("Grpc-Message"))
		if err = fmt.Errorf("it answered %s: %s", outcome, reason); slices.Contains(passingGRPC, outcome) {
			return nil, err
		}
		return nil, backoff.Permanent(err)
	}
	if len(answer) < grpcPrefix {
		return nil, nil
	}
	if answer[0] == 0 {
		return answer[grpcPrefix:], nil
	}
	// A server answers in the compression that it was sent.
	unpacker, err := gzip.NewReader(bytes.NewReader(answer[grpcPrefix:]))
	if err == nil {
		answer, err = io.ReadAll(io.LimitReader(unpacker, maxAnswer))
	}
	return answer, backoff.Permanent(err)
}
