package ids

import (
	"regexp"
	"strings"

	"batchscope/kafka/batch"
	"batchscope/kafka/format/deadletter"
)

// TraceParent is the header of W3C Trace Context.
const TraceParent = "traceparent"

var traceParentForm = regexp.MustCompile(`^[0-9a-f]{2}-([0-9a-f]{32})-[0-9a-f]{16}-`)

// traceForms has the headers that hold a trace id beside other things, by their names in lower case.
var traceForms = map[string]*regexp.Regexp{
	TraceParent:             traceParentForm,
	"ce_traceparent":        traceParentForm,
	"elasticapmtraceparent": traceParentForm,
	// Azure's clients.
	"diagnostic-id": traceParentForm,
	// Zipkin's single header, Jaeger's, Sentry's and AWS X-Ray's.
	"b3":              regexp.MustCompile(`^([0-9a-f]{32}|[0-9a-f]{16})-[0-9a-f]{16}`),
	"uber-trace-id":   regexp.MustCompile(`^([0-9a-f]{1,32})(?::|%3[Aa])`),
	"sentry-trace":    regexp.MustCompile(`^([0-9a-f]{32})-`),
	"x-amzn-trace-id": regexp.MustCompile(`Root=(1-[0-9a-f]{8}-[0-9a-f]{24})`),
}

var kindsByRank = map[rank]Kind{traceRank: Trace, correlationRank: Correlation}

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

func (c *candidates) addHeaders(headers []batch.Header, topic string) {
	const mostHeaders = 200
	for _, header := range headers[:min(len(headers), mostHeaders)] {
		if len(header.Value) > longestID || len(header.Key) > longestID {
			continue
		}
		if form := traceForms[strings.ToLower(header.Key)]; form != nil {
			if found := form.FindSubmatch(header.Value); found != nil {
				c.add(ID{Text: string(found[1]), Kind: Trace, Name: header.Key}, traceRank, 0)
			}
			continue
		}
		r, isID := rankOfHeader(header.Key, topic)
		if !isID || deadletter.Bookkeeping(header.Key) {
			continue
		}
		// Spring's JSON header mapper writes a string in quotes.
		id := ID{Text: strings.Trim(textOrUUID(header.Value), `"`), Kind: Header, Name: header.Key}
		if kind, special := kindsByRank[r]; special {
			id.Kind = kind
		}
		c.add(id, r, 0)
	}
}

func rankOfHeader(name, topic string) (_ rank, isID bool) {
	switch strings.ToLower(name) {
	// The id of a CloudEvent, or of a Spring message, is new on each hop.
	case "ce_id", "ce-id", "id":
		return messageRank, true
	// A CloudEvent's subject names what it is about, such as an order.
	case "ce_subject", "ce-subject":
		return fieldRank, true
	}
	// The headers of serializers, such as __TypeId__ and __value_schema_id.
	if strings.HasPrefix(name, "__") || strings.HasPrefix(name, "apicurio.") {
		return 0, false
	}
	return rankOfName(name, "", topic)
}
