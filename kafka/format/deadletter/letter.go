// Package deadletter reads what frameworks write on a record that they could not process, and knows the usual names
// of their topics.
package deadletter

import (
	"cmp"
	"encoding/binary"
	"strconv"
	"strings"
	"time"

	"batchscope/kafka/batch"
)

// Letter is what Connect or Spring has written on a record that it could not process. A header that it lacks is "".
type Letter struct {
	// Topic, Partition and Offset are where the record first was.
	Topic, Partition, Offset string
	Connector, Task, Stage   string
	// Spring means that Spring for Apache Kafka wrote it, which names the Group in place of a connector.
	Spring             bool
	Group              string
	Exception, Message string
	trace              string
}

// Read reports false for any other record. One that has failed again has these headers twice, and the last count.
func Read(headers []batch.Header) (letter Letter, is bool) {
	const connect = "__connect.errors."
	var cause string
	fields := map[string]*string{
		connect + "topic": &letter.Topic, connect + "partition": &letter.Partition, connect + "offset": &letter.Offset,
		connect + "connector.name": &letter.Connector, connect + "task.id": &letter.Task, connect + "stage": &letter.Stage,
		connect + "exception.class.name": &letter.Exception, connect + "exception.message": &letter.Message, connect + "exception.stacktrace": &letter.trace,
	}
	spring := map[string]*string{
		"original-topic": &letter.Topic, "original-partition": &letter.Partition, "original-offset": &letter.Offset, "original-consumer-group": &letter.Group,
		"exception-fqcn": &letter.Exception, "exception-cause-fqcn": &cause, "exception-message": &letter.Message, "exception-stacktrace": &letter.trace,
		"key-exception-fqcn": &letter.Exception, "key-exception-message": &letter.Message, "key-exception-stacktrace": &letter.trace,
	}
	placed := map[*string]bool{}
	for _, header := range headers {
		value := cmp.Or(HeaderNumber(header), string(header.Value))
		if field := fields[header.Key]; field != nil {
			*field, is, letter.Spring = value, true, false
		}
		name := springName(header.Key)
		// Each of Spring's retry topics adds its own place, and the first is where the record was written.
		if field := spring[name]; field != nil && !placed[field] {
			*field, is, letter.Spring, placed[field] = value, true, true, strings.HasPrefix(name, "original-")
		}
	}
	// Spring wraps whatever a listener throws.
	letter.Exception = cmp.Or(cause, letter.Exception)
	letter.Exception = letter.Exception[strings.LastIndex(letter.Exception, ".")+1:]
	// A converter's own message stops short of what was wrong with the record.
	if inner := Innermost(letter.trace); strings.Contains(letter.trace, causedBy) && !strings.HasSuffix(letter.Message, strings.TrimPrefix(inner, letter.Exception+": ")) {
		letter.Message = strings.TrimRight(letter.Message, ": ") + ": " + inner
	}
	return letter, is
}

// springName drops the prefix of Spring's recoverer, of its retry topics, or of Spring Cloud Stream. It is "" for other headers.
func springName(key string) string {
	for _, prefix := range []string{"kafka_dlt-", "kafka_", "x-"} {
		if name, found := strings.CutPrefix(key, prefix); found {
			return name
		}
	}
	return ""
}

// HeaderNumber reads a header that Spring writes in binary. It is "" for any other.
func HeaderNumber(header batch.Header) string {
	switch name, size := springName(header.Key), len(header.Value); {
	// Text of these sizes cannot begin with such a byte.
	case size == 0 || header.Value[0] >= ' ' && header.Value[0] != 0xff:
		return ""
	case size == 4 && (name == "original-partition" || header.Key == "retry_topic-attempts" || header.Key == "kafka_deliveryAttempt"):
		return strconv.Itoa(int(int32(binary.BigEndian.Uint32(header.Value))))
	case size == 8 && name == "original-offset":
		return strconv.FormatInt(int64(binary.BigEndian.Uint64(header.Value)), 10)
	case size == 8 && name == "original-timestamp":
		millis := int64(binary.BigEndian.Uint64(header.Value))
		return strconv.FormatInt(millis, 10) + " (" + time.UnixMilli(millis).UTC().Format(time.RFC3339Nano) + ")"
	}
	return ""
}

const causedBy = "\nCaused by: "

// Innermost returns the class and message of the innermost exception in a Java stack trace.
func Innermost(trace string) string {
	if at := strings.LastIndex(trace, causedBy); at >= 0 {
		trace = trace[at+len(causedBy):]
	}
	line, _, _ := strings.Cut(trace, "\n")
	if class, message, found := strings.Cut(line, ": "); found {
		return class[strings.LastIndex(class, ".")+1:] + ": " + message
	}
	return line
}
