package journeytext_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/journey"
	"batchscope/kafka/reader"
	"batchscope/kafka/text"
	"batchscope/views/words/journeytext"
)

const noon = 1772366400000

// at is a hop in partition 0, so many seconds after noon.
func at(topic string, offset, second int64, groups ...journey.Passage) journey.Hop {
	record := kafka.Record{
		TopicPartition: kafka.TopicPartition{Topic: topic},
		Record:         batch.Record{Offset: offset, Timestamp: noon + 1000*second},
	}
	return journey.Hop{
		Row: reader.Row{Record: record}, FoundIn: []string{"value"}, After: time.Duration(second) * time.Second,
		Groups: groups, GroupsKnown: true,
	}
}

// failed gives a hop the headers of a failure of orders p0 at 5.
func failed(hop journey.Hop) journey.Hop {
	hop.Letter = &deadletter.Letter{Topic: "orders", Partition: "0", Offset: "5", Message: "no stock."}
	return hop
}

func in(outcome reader.Outcome, hop journey.Hop) journey.Hop {
	hop.Outcome = outcome
	return hop
}

func passed(group string) journey.Passage {
	return journey.Passage{Group: group, Known: true, Passed: true}
}

func before(group string, ahead int64) journey.Passage {
	return journey.Passage{Group: group, Known: true, Ahead: ahead}
}

func stopped(group string) journey.Passage {
	return journey.Passage{Group: group, Known: true, Stopped: true}
}

func settled(hops ...journey.Hop) journey.Journey {
	return journey.Journey{
		Query: journey.Query{ID: "4701", From: time.UnixMilli(noon)}, Hops: hops, Searched: true, Settled: true,
		Topics: []string{"orders"}, Until: time.UnixMilli(noon + 60_000),
	}
}

func changed(j journey.Journey, change func(*journey.Journey)) journey.Journey {
	change(&j)
	return j
}

func TestTheEndingSaysWhereAnIDHasStopped(t *testing.T) {
	order := at("orders", 5, 0, passed("billing"))
	for want, j := range map[string]journey.Journey{
		"It reached shipments, the end of its path: no group reads from there.":                        settled(order, at("shipments", 1, 2)),
		"It was last seen in orders, where billing committed past it, and no later record has the id.": settled(order),
		"It reached orders, where billing committed past it.":                                          settled(order, at("billing-totals-changelog", 1, 1)),
		"It reached price-changelog, the end of its path: no group reads from there.":                  settled(order, at("price-changelog", 1, 1)),
		"It waits in billing-rates-changelog for audit, which is stopped.": settled(
			order, at("billing-rates-changelog", 1, 1, stopped("audit"))),
		"It waits in payments for shipping, which is stopped.": settled(order, at("payments", 1, 1, stopped("shipping"))),
		"It waits in orders for loyalty, which has 1,200 offsets to read before it gets there; billing committed past it.": settled(
			at("orders", 5, 0, passed("billing"), before("loyalty", 1200))),
		"It waits in orders for b and a (stopped).": settled(at("orders", 5, 0, stopped("a"), before("b", 0))),
		"It waits in orders for a, behind an open transaction.": settled(
			at("orders", 5, 0, journey.Passage{Group: "a", Known: true, Held: true})),
		"It was deleted from orders before a committed past it.": settled(
			at("orders", 5, 0, journey.Passage{Group: "a", Known: true, Deleted: true})),
		"It was last seen in orders, where the positions of the groups are not known.": settled(
			at("orders", 5, 0, journey.Passage{Group: "a"})),
		"It waits in orders.retry for billing, which is stopped; this is a retry after a failure (no stock).": settled(
			order, failed(at("orders.retry", 0, 1, stopped("billing")))),

		"It ended in the dead-letter topic orders.dlq (no stock).": settled(
			order, failed(at("orders.retry", 0, 1, passed("billing"))), failed(at("orders.dlq", 0, 2))),
		"It reached rejects, the end of its path: no group reads from there; the record in rejects has the headers of a failure (no stock).": settled(
			order, failed(at("rejects", 0, 0))),
		"It reached shipments, the end of its path: no group reads from there; the record in payments has the headers of a failure (no stock).": settled(
			order, failed(at("payments", 0, 1, passed("shipping"))), at("shipments", 0, 2)),
		"It reached the dead-letter topic orders.dlq (no stock); a later record is in payments.": settled(
			order, failed(at("orders.dlq", 0, 1, passed("repair"))), at("payments", 0, 2)),
		"It ended in the dead-letter topic orders.dlq (no stock); it is also in emails, which no group reads.": settled(
			order, failed(at("orders.dlq", 0, 1)), at("emails", 0, 2)),
		"It reached shipments and emails, the end of its path: no group reads from there.": settled(order, at("shipments", 0, 1), at("emails", 0, 2)),
		"It reached shipments, the end of its path: no group reads from there; it was a dead letter in orders.dlq (no stock) before it was " +
			"written to orders again.": settled(
			order, failed(at("orders.dlq", 0, 1)), at("orders", 9, 60, passed("billing")), at("shipments", 0, 61)),
		"It ended in the dead-letter topic orders.dlq; it was a dead letter in orders.dlq before it was written to " +
			"orders again.": settled(
			order, at("orders.dlq", 0, 1), at("orders", 9, 60, passed("billing")), at("orders.dlq", 1, 61)),

		"It reached shipments, the end of its path: no group reads from there; it also waits in payments for audit (stopped).": settled(
			order, at("payments", 0, 1, stopped("audit")), at("shipments", 0, 2)),
		"It reached payments, the end of its path: no group reads from there; in orders, billing has not committed past it.": settled(
			at("orders", 5, 0, before("billing", 3)), at("payments", 0, 1)),

		"It was written to orders, but that transaction was aborted.": settled(in(reader.Aborted, at("orders", 5, 0))),
		"It waits in orders for billing, which is stopped; a write to payments was aborted.": settled(
			at("orders", 5, 0, stopped("billing")), in(reader.Aborted, at("payments", 0, 1))),
		"It reached payments, the end of its path: no group reads from there.": settled(
			order, in(reader.Aborted, at("payments", 0, 1)), in(reader.Committed, at("payments", 2, 2))),
		"It waits in orders for billing, which has committed up to it but not past it; a write to orders.dlq is in a " +
			"transaction that is still open.": settled(
			at("orders", 5, 0, before("billing", 0)), in(reader.Open, failed(at("orders.dlq", 0, 1)))),

		"No record with this id was found; search from an earlier time, or try another id.": settled(),
		"It has reached orders.": changed(settled(order), func(j *journey.Journey) { j.Settled = false }),
		"The search is still running; the latest record so far is in orders.": {Hops: []journey.Hop{order}},
		"The search was stopped before its end.":                              {Err: journey.ErrStopped},
		"The search failed: no answer.":                                       {Err: errors.New("no answer")},
		"With 1,001 records, this id is too common to say where it stopped.": changed(
			settled(order), func(j *journey.Journey) { j.Omitted = 1000 }),
		"The records with this id exceed the limit of 32 MiB, so it is not known where it stopped.": changed(
			settled(order), func(j *journey.Journey) { j.Omitted = 2 }),
		"It reached orders, where billing committed past it; it may also be in records that could not be decoded.": changed(
			settled(order), func(j *journey.Journey) { j.Undecoded = []journey.Undecoded{{Topic: "a", Records: 1}} }),
		"It reached orders, the end of its path: no group reads from there; it may also be in records that could not be read.": changed(
			settled(at("orders", 5, 0)), func(j *journey.Journey) { j.Unread = []journey.Unread{{Topic: "a"}} }),
	} {
		if got := journeytext.Ending(text.English, j); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

func TestTheEndingClaimsNoOrderThatIsNotShown(t *testing.T) {
	resent := at("orders", 9, 0, stopped("billing"))
	resent.Headers = []batch.Header{
		{Key: "batchscope.origin.topic", Value: []byte("orders.dlq")},
		{Key: "batchscope.origin.partition", Value: []byte("0")},
		{Key: "batchscope.origin.offset", Value: []byte("3")},
	}
	for want, j := range map[string]journey.Journey{
		// A record that was resent with its old timestamp names the dead letter that it follows.
		"It waits in orders for billing, which is stopped; it was a dead letter in orders.dlq (no stock) before it " +
			"was written to orders again.": settled(
			at("orders", 5, 0, passed("billing")), resent, failed(at("orders.dlq", 3, 0))),
		// Kafka Streams gives each output the timestamp of its input.
		"It reached enriched, orders and totals with equal timestamps, which do not show where it ended; " +
			"it also waits in enriched for audit (stopped); no group reads totals.": settled(
			at("enriched", 0, 0, stopped("audit")), at("orders", 5, 0, passed("app")), at("totals", 0, 0)),
		// The dead letter names the order, so it is the later one, whatever its producer's clock says.
		"It ended in the dead-letter topic orders.dlq (no stock).": settled(
			failed(at("orders.dlq", 0, 0)), at("orders", 5, 9, passed("billing"))),
		// Within a partition the offsets decide.
		"It waits in orders for billing, which is stopped.": settled(
			at("orders", 6, 0, stopped("billing")), at("orders", 5, 9, passed("billing"))),
		// An output whose timestamp is too early is still named.
		"It was last seen in orders, where billing committed past it, and no later record has the id; " +
			"it is also in payments, which no group reads.": settled(at("payments", 0, 0), at("orders", 5, 9, passed("billing"))),
	} {
		if got := journeytext.Ending(text.English, j); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

func TestANumberInTheBookkeepingOfAnotherRecordIsNoEnding(t *testing.T) {
	for header, incidental := range map[string]bool{
		"__connect.errors.offset": true, "batchscope.origin.offset": true, "kafka_dlt-exception-stacktrace": true,
		"kafka_dlt-original-partition": true, "retry_topic-backoff-timestamp": true, "retry-count": true,
		"kafka_dlt-exception-message": false, "correlation-id": false,
	} {
		dead := failed(at("orders.dlq", 0, 9))
		dead.FoundIn = []string{"header:" + header}
		want, alone := "It ended in the dead-letter topic orders.dlq (no stock)", "It ended in"
		if incidental {
			want, alone = "It reached shipments, the end of its path: no group reads from there.", "The id is only in headers"
		}
		got := journeytext.Ending(text.English, settled(at("shipments", 0, 0), dead))
		gotAlone := journeytext.Ending(text.English, settled(dead))
		marked := strings.Contains(journeytext.Note(text.English, dead), "probably unrelated")
		if !strings.HasPrefix(got, want) || !strings.HasPrefix(gotAlone, alone) || marked != incidental {
			t.Errorf("%s: %q, alone %q, marked %v", header, got, gotAlone, marked)
		}
	}
}

func TestHeadersThatNameEachOtherStillGiveAnEnding(t *testing.T) {
	a, b := at("a.retry", 0, 0), at("b.retry", 0, 0)
	a.Letter = &deadletter.Letter{Topic: "b.retry", Partition: "0", Offset: "0"}
	b.Letter = &deadletter.Letter{Topic: "a.retry", Partition: "0", Offset: "0"}
	const want = "It reached a.retry and b.retry, the end of its path: no group reads from there."
	if got := journeytext.Ending(text.English, settled(a, b)); got != want {
		t.Errorf("got %s", got)
	}
}
