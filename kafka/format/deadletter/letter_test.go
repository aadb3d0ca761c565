package deadletter_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"batchscope/kafka/batch"
	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/kafkatest"
)

// headers reads pairs of the form NAME=VALUE, and puts the prefix before each name.
func headers(prefix string, pairs ...string) (all []batch.Header) {
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		all = append(all, batch.Header{Key: prefix + name, Value: []byte(value)})
	}
	return all
}

const two, fortyOne = "\x00\x00\x00\x02", "\x00\x00\x00\x00\x00\x00\x00\x29"

func TestEachFrameworksHeadersAreRead(t *testing.T) {
	for _, c := range []struct {
		name                   string
		headers                []batch.Header
		group, reason, retries string
	}{
		{
			name: "Kafka Connect",
			headers: headers("__connect.errors.", "topic=orders", "partition=2", "offset=41", "class.name=Converter",
				"exception.class.name=a.DataException", "exception.message=Converting failed: ",
				"exception.stacktrace=a.DataException: Converting failed\n\tat a\nCaused by: b.ParseException: no\n"),
			reason: "DataException: Converting failed: ParseException: no",
		},
		{
			name: "Kafka Streams",
			headers: headers("__streams.errors.", "exception=java.lang.ArithmeticException: 1.5 is Odd. Stop",
				"message=1.5 is Odd. Stop", "stacktrace=java.lang.ArithmeticException: 1.5 is Odd. Stop\n\tat a",
				"topic=orders", "partition=2", "offset=41"),
			reason: "ArithmeticException: 1.5 is Odd. Stop",
		},
		{
			name: "a share group",
			headers: headers("__dlq.errors.", "topic=orders", "partition=2", "offset=41", "group=billing",
				"delivery.count=5", "message=Offset rejected by client."),
			group: "billing", reason: "Offset rejected by client.", retries: "__dlq.errors.delivery.count 5",
		},
		{
			name: "Spring, with an application's own headers",
			headers: append(headers("kafka_dlt-", "original-topic=orders", "original-partition="+two,
				"original-offset="+fortyOne, "original-consumer-group=billing", "original-topic=orders.retry",
				"exception-fqcn=a.ListenerExecutionFailedException", "exception-message=no stock",
				"exception-cause-fqcn=java.lang.IllegalStateException"), headers("", "retry-count=2", "error=E1")...),
			group: "billing", reason: "IllegalStateException: no stock", retries: "retry-count 2",
		},
		{
			name: "Spring's retry topics",
			headers: headers("", "kafka_original-topic=orders", "kafka_original-partition="+two,
				"kafka_original-offset="+fortyOne, "retry_topic-attempts="+two, "kafka_original-topic=orders-retry-0",
				"retry_topic-attempts=\x00\x00\x00\x03", "kafka_exception-message=no stock",
				"retry_topic-backoff-timestamp=\x01\x02\x03\x04\x05\x06"),
			reason: "no stock", retries: "retry_topic-attempts 3",
		},
		{
			name: "Spring Cloud Stream",
			headers: headers("x-", "original-topic=orders", "original-partition="+two, "original-offset="+fortyOne,
				"original-timestamp-type=CreateTime", "exception-fqcn=a.MessagingException", "exception-message=no"),
			reason: "MessagingException: no",
		},
		{
			name: "SmallRye",
			headers: headers("dead-letter-", "exception-class-name=a.CompletionException", "reason=a.Late: too late",
				"cause-class-name=a.Late", "cause=too late", "topic=orders", "partition=2", "offset=41"),
			reason: "Late: too late",
		},
		{
			name: "SmallRye's delayed retries, which put the newest headers first",
			headers: headers("delayed-retry-", "reason=second", "topic=orders_retry_1000", "partition=0", "offset=7",
				"reason=first", "topic=orders", "partition=2", "offset=41", "count=0", "count=1"),
			reason: "second", retries: "delayed-retry-count 1",
		},
		{
			name: "Karafka",
			headers: headers("source_", "topic=orders", "partition=2", "offset=41", "consumer_group=billing",
				"attempts=3"),
			group: "billing", retries: "source_attempts 3",
		},
		{
			name: "an application's own",
			headers: headers("", "originalTopic=orders", "ORIGINAL_PARTITION=2", "original.offset=41",
				"X-Error-Message=  expired\r\nat line 2", "error-type=card.declined", "x-retry-count="+two),
			reason: "card.declined: expired", retries: "x-retry-count 2",
		},
		{
			name:    "an application's own, with a prefix",
			headers: headers("dlq.", "original.topic=orders", "partition=2", "offset=41", "reason=expired"),
			reason:  "expired",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			letter, is := deadletter.Read(c.headers)
			kafkatest.Equal(t, "whether it is a dead letter", is, true)
			kafkatest.Equal(t, "the origin", letter.Topic+" "+letter.Partition+" "+letter.Offset, "orders 2 41")
			kafkatest.Equal(t, "the group", letter.Group, c.group)
			kafkatest.Equal(t, "the reason", letter.Reason(), c.reason)
			kafkatest.Equal(t, "the retries", letter.Retries.String(), c.retries)
			for _, header := range c.headers {
				kafkatest.Equal(t, "whether "+header.Key+" is bookkeeping", deadletter.Bookkeeping(header.Key), true)
			}
		})
	}
}

func TestCommonNamesNeedASecondSign(t *testing.T) {
	for _, c := range []struct {
		topic, pairs string
		want         bool
	}{
		{"orders", "error=timeout", false},
		{"orders", "error=timeout error-type=Timeout stacktrace=a", false},
		{"orders", "retry-count=2", false},
		{"copy", "source_topic=orders source_partition=2 source_offset=41", false},
		{"orders", "error=false retry-count=2", false},
		{"orders", "error=timeout retry-count=0", false},
		{"orders", "error=timeout retry=later", false},
		{"orders", "dlq-topic=orders.dlq", false},
		{"orders.dlq", "correlation-id=7", false},
		{"orders", "kafka_dlt-original-topic=orders kafka_dlt-exception-message=no", false},
		{"orders", "error=timeout retry-count=1", true},
		{"failures", "error=timeout original-topic=orders", true},
		{"failures", "x-original-topic=orders", true},
		{"orders.dlq", "error=timeout", true},
		{"orders.retry", "retry-count=1", true},
	} {
		letter, is := deadletter.ReadIn(c.topic, headers("", strings.Fields(c.pairs)...))
		kafkatest.Equal(t, c.pairs+" in "+c.topic, is, c.want)
		kafkatest.Equal(t, "whether it says anything", letter != deadletter.Letter{}, c.want)
	}
	kafkatest.Equal(t, "a lone origin", deadletter.Origin(headers("", "original-topic=orders")), "orders")
	kafkatest.Equal(t, "a lone count", deadletter.RetryCount(headers("", "retry-count=0")).String(), "retry-count 0")
}

func TestIDsAndOrdinaryHeadersAreNotBookkeeping(t *testing.T) {
	for name := range strings.FieldsSeq("traceparent tracestate b3 correlation-id kafka_correlationId kafka_replyTopic " +
		"x-request-id source_trace_id dlq-correlation-id __TypeId__ content-type ce_source source reason topic x- " +
		"batchscope.origin.topic") {
		kafkatest.Equal(t, name, deadletter.Bookkeeping(name), false)
	}
}

func TestAReasonIsOneShortLine(t *testing.T) {
	reason := deadletter.Letter{Exception: "Bad", Message: strings.Repeat("я", 10_000)}.Reason()
	if len(reason) > 310 || !utf8.ValidString(reason) || !strings.HasSuffix(reason, "я…") {
		t.Errorf("the reason is %q", reason)
	}
	kafkatest.Equal(t, "with no message", deadletter.Letter{Exception: "Bad"}.Reason(), "Bad")
	letter, _ := deadletter.Read(headers("", "x-exception-stacktrace=a.Bad: no stock\n\tat a"))
	kafkatest.Equal(t, "with a stack trace alone", letter.Reason(), "Bad: no stock")
}

func TestATopicsNameGivesItsRole(t *testing.T) {
	for role, names := range map[deadletter.Role]string{
		deadletter.DeadLetters: "orders.DLT orders-dlt dlq-orders orders_dlq2 ordersDLQ OrdersDeadLetter " +
			"dead-letter-topic-orders orders.deadletter orders-retry-dlt",
		deadletter.Retries:  "orders.retry orders-retry-1000 orders_retry_5000 retries.orders ordersRetry",
		deadletter.Ordinary: "orders deadlines letters dead-stock poetry adlt retrying.stats errors",
	} {
		for name := range strings.FieldsSeq(names) {
			kafkatest.Equal(t, name, deadletter.RoleByName(name), role)
		}
	}
}

func TestTheDeadLetterTopicIsNotTakenForTheOriginal(t *testing.T) {
	for pairs, want := range map[string]string{
		"dlq-topic=orders.dlq original-topic=orders": "orders",
		"dlq-topic=parked original-topic=orders":     "orders",
		"original-topic=orders dlq-topic=parked":     "orders",
		"dlq-topic=orders":                           "orders",
		"dlq-topic=orders.dlq":                       "",
	} {
		kafkatest.Equal(t, pairs, deadletter.Origin(headers("", strings.Fields(pairs)...)), want)
	}
}
