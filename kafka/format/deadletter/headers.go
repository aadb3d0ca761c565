package deadletter

import (
	"encoding/binary"
	"strconv"
	"strings"
	"time"

	"batchscope/kafka/batch"
)

// part is what a header says about a failure.
type part int

const (
	noPart part = iota
	topicPart
	partitionPart
	offsetPart
	timestampPart
	groupPart
	connectorPart
	taskPart
	stagePart
	classPart
	messagePart
	causeClassPart
	causeMessagePart
	tracePart
	retriesPart
	// otherPart is bookkeeping that is not read, such as the time of the next retry.
	otherPart
	partCount
)

func (p part) isPlace() bool { return p >= topicPart && p <= groupPart }

// framework is a family of headers with one prefix.
type framework struct {
	prefix string
	parts  map[string]part
	// shared means that other headers have the same prefix, so that only the listed ones belong to the family.
	shared bool
	// A record that has failed several times has its headers several times. The last one counts, except as these say.
	firstPlace, firstFailure bool
}

var (
	connectParts = map[string]part{
		"topic": topicPart, "partition": partitionPart, "offset": offsetPart,
		"connector.name": connectorPart, "task.id": taskPart, "stage": stagePart,
		"exception.class.name": classPart, "exception.message": messagePart, "exception.stacktrace": tracePart,
	}
	streamsParts = map[string]part{
		"topic": topicPart, "partition": partitionPart, "offset": offsetPart,
		"exception": classPart, "message": messagePart, "stacktrace": tracePart,
	}
	shareGroupParts = map[string]part{
		"topic": topicPart, "partition": partitionPart, "offset": offsetPart, "group": groupPart,
		"message": messagePart, "delivery.count": retriesPart,
	}
	springParts = map[string]part{
		"original-topic": topicPart, "original-partition": partitionPart, "original-offset": offsetPart,
		"original-timestamp": timestampPart, "original-timestamp-type": otherPart, "original-consumer-group": groupPart,
		"exception-fqcn": classPart, "exception-cause-fqcn": causeClassPart,
		"exception-message": messagePart, "exception-stacktrace": tracePart,
		"key-exception-fqcn": classPart, "key-exception-message": messagePart, "key-exception-stacktrace": tracePart,
	}
	smallRyeParts = map[string]part{
		"topic": topicPart, "partition": partitionPart, "offset": offsetPart, "count": retriesPart,
		"exception-class-name": classPart, "reason": messagePart,
		"cause-class-name": causeClassPart, "cause": causeMessagePart,
	}
)

var frameworks = []framework{
	{prefix: "__connect.errors.", parts: connectParts},
	{prefix: "__streams.errors.", parts: streamsParts},
	{prefix: "__dlq.errors.", parts: shareGroupParts},
	// Spring's recoverer, its retry topics, and Spring Cloud Stream. Each retry topic appends its own place.
	{prefix: "kafka_dlt-", parts: springParts, firstPlace: true},
	{prefix: "kafka_", parts: springParts, firstPlace: true, shared: true},
	{prefix: "x-", parts: springParts, firstPlace: true, shared: true},
	{prefix: "retry_topic-", parts: map[string]part{"attempts": retriesPart}},
	{prefix: "springDeserializerException"},
	// SmallRye Reactive Messaging, which Quarkus uses, puts its new headers before those that the record had.
	{prefix: "dead-letter-", parts: smallRyeParts, firstFailure: true, shared: true},
	{prefix: "delayed-retry-", parts: smallRyeParts, firstFailure: true},
	{prefix: "deserialization-failure-", parts: smallRyeParts, firstFailure: true},
}

// commonNames lists the headers of Karafka and of applications' own code, in the form that plainName gives.
var commonNames = byName(map[part]string{
	topicPart:     "originaltopic origintopic sourcetopic failedtopic",
	partitionPart: "originalpartition originpartition sourcepartition failedpartition",
	offsetPart:    "originaloffset originoffset sourceoffset failedoffset",
	timestampPart: "originaltimestamp",
	groupPart:     "originalconsumergroup sourceconsumergroup originalgroup failedconsumergroup",
	classPart:     "errorclass errortype errorname exceptionclass exceptionclassname exceptiontype exceptionname",
	messagePart: "error errormessage errormsg errorreason errordescription lasterror exception exceptionmessage " +
		"failurereason failuremessage failedreason failederror retryreason",
	tracePart: "stacktrace errorstack errorstacktrace exceptionstacktrace",
	retriesPart: "retrycount retries retry retryattempt retryattempts attempt attempts attemptcount deliveryattempt " +
		"deliveryattempts deliverycount redeliverycount failurecount sourceattempts originalattempts " +
		"kafkadeliveryattempt",
	otherPart: "errorcode errordetail errordetails errortime errortimestamp failedat failuretime failuretimestamp " +
		"firstfailedat lastfailedat retryat retryafter retrydelay nextretry nextretryat nextattemptat",
})

// shortNames say what they mean only after a prefix such as "dlq-".
var shortNames = byName(map[part]string{
	topicPart: "topic", partitionPart: "partition", offsetPart: "offset", groupPart: "group consumergroup",
	messagePart: "reason message cause", retriesPart: "count",
})

func byName(lists map[part]string) map[string]part {
	parts := map[string]part{}
	for p, names := range lists {
		for name := range strings.FieldsSeq(names) {
			parts[name] = p
		}
	}
	return parts
}

// plainName gives one form to X-Retry-Count, retry_count and retryCount.
func plainName(key string) string {
	if len(key) > 2 && (key[0] == 'x' || key[0] == 'X') && strings.ContainsRune("-_.", rune(key[1])) {
		key = key[2:]
	}
	return separators.Replace(strings.ToLower(key))
}

var separators = strings.NewReplacer("-", "", "_", "", ".", "")

// meaning is what a header's name says.
type meaning struct {
	part part
	// certain means that only a dead letter or a retry has a header of this name.
	certain bool
	// keepFirst means that the first of several such headers counts.
	keepFirst bool
	// doubtful means that the header may name the dead-letter topic instead of the original one.
	doubtful bool
}

func meaningOf(key string) meaning {
	for _, f := range frameworks {
		name, found := strings.CutPrefix(key, f.prefix)
		if !found {
			continue
		}
		if p := f.parts[name]; p != noPart {
			keepFirst := p.isPlace() && f.firstPlace || !p.isPlace() && p != retriesPart && f.firstFailure
			return meaning{part: p, certain: true, keepFirst: keepFirst}
		}
		if !f.shared {
			return meaning{part: otherPart}
		}
	}
	return commonMeaning(plainName(key))
}

func commonMeaning(name string) meaning {
	for _, prefix := range []string{"dlq", "dlt", "deadletter"} {
		rest, found := strings.CutPrefix(name, prefix)
		if !found {
			continue
		}
		p := max(commonNames[rest], shortNames[rest])
		if p == noPart {
			return meaning{part: otherPart}
		}
		// A header such as dlq-topic may only say where the record should go if it fails.
		return meaning{part: p, certain: rest != "topic", doubtful: rest == "topic", keepFirst: p.isPlace()}
	}
	p := commonNames[name]
	return meaning{part: p, keepFirst: p.isPlace()}
}

// Bookkeeping reports whether a header describes a failure or a retry, and so is not part of the record as it was
// first written. Headers that have a correlation, request or trace id never do.
func Bookkeeping(key string) bool {
	name := plainName(key)
	for _, id := range []string{"correlation", "traceid", "traceparent", "tracestate", "spanid", "requestid"} {
		if strings.Contains(name, id) {
			return false
		}
	}
	return meaningOf(key).part != noPart
}

// HeaderNumber reads a partition, offset, time or count that is written in binary, as Spring writes them. It is ""
// for any other header.
func HeaderNumber(header batch.Header) string {
	size := len(header.Value)
	// Text cannot begin with a control character or with 0xff.
	if size == 0 || size > 8 || header.Value[0] >= ' ' && header.Value[0] != 0xff {
		return ""
	}
	switch p := meaningOf(header.Key).part; {
	case size == 1 && p == retriesPart:
		return strconv.Itoa(int(int8(header.Value[0])))
	case size == 4 && (p == partitionPart || p == retriesPart):
		return strconv.Itoa(int(int32(binary.BigEndian.Uint32(header.Value))))
	case size == 8 && (p == offsetPart || p == retriesPart):
		return strconv.FormatInt(int64(binary.BigEndian.Uint64(header.Value)), 10)
	case size == 8 && p == timestampPart:
		millis := int64(binary.BigEndian.Uint64(header.Value))
		return strconv.FormatInt(millis, 10) + " (" + time.UnixMilli(millis).UTC().Format(time.RFC3339Nano) + ")"
	}
	return ""
}
