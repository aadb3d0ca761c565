package report

import (
	"regexp"

	"batchscope/kafka/batch"
)

// TraceParent is the header of W3C Trace Context.
const TraceParent = "traceparent"

var traceParentForm = regexp.MustCompile(`^[0-9a-f]{2}-([0-9a-f]{32})-[0-9a-f]{16}-`)

// TraceID is that of a record's traceparent header, or "".
func TraceID(headers []batch.Header) string {
	for _, header := range headers {
		if header.Key == TraceParent {
			if found := traceParentForm.FindSubmatch(header.Value); found != nil {
				return string(found[1])
			}
		}
	}
	return ""
}
