package compose

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/format/ids"
	"batchscope/kafka/journey"
	"batchscope/kafka/reader"
	"batchscope/kafka/text"
)

const sentAt = 1_772_366_400_000

// hopAt makes a hop whose timestamp is so many milliseconds after the send.
func hopAt(topic string, offset, after int64) journey.Hop {
	hop := journey.Hop{Row: reader.Row{Batch: &reader.Batch{}}, GroupsKnown: true}
	hop.Topic, hop.Offset, hop.Timestamp = topic, offset, sentAt+after
	return hop
}

func TestOnlyRecordsThatCanStemFromASendAreItsHops(t *testing.T) {
	const doubted = "payments+40ms repeated"
	stranger, sentBefore := hopAt("orders", 9, -900), hopAt("orders", 5, -900)
	oldLetter, oldPayment := hopAt("orders.dlq", 1, -900), hopAt("payments", 2, -800)
	own, payment := hopAt("orders", 10, 0), hopAt("payments", 3, 40)
	letterOf := func(offset string) journey.Hop {
		hop := hopAt("orders.dlq", 1, 60)
		hop.Letter = &deadletter.Letter{Topic: "orders", Partition: "0", Offset: offset}
		return hop
	}
	type hops = []journey.Hop
	for name, c := range map[string]struct {
		kind  ids.Kind
		found hops
		want  string
	}{
		"a unique key":             {ids.Key, hops{own, payment}, "payments+40ms"},
		"not yet visible itself":   {ids.Key, hops{payment}, "payments+40ms"},
		"an order that exists":     {ids.Field, hops{stranger, own, payment}, doubted},
		"a customer's key":         {ids.Key, hops{hopAt("orders", 8, -950), stranger, own, payment}, "shared"},
		"a stranger elsewhere":     {ids.Field, hops{hopAt("stock", 9, -900), own, payment}, "shared"},
		"a later stranger":         {ids.Correlation, hops{own, hopAt("orders", 11, 5), payment}, "shared"},
		"its own dead letter":      {ids.Key, hops{own, letterOf("10")}, "orders.dlq+60ms"},
		"another's dead letter":    {ids.Key, hops{own, letterOf("5")}, ""},
		"a corrected dead letter":  {ids.Correlation, hops{oldLetter, own, payment}, doubted},
		"a record that is resent":  {ids.Key, hops{sentBefore, oldPayment, own, payment}, doubted},
		"a stranger before a send": {ids.Key, hops{hopAt("stock", 1, -950), sentBefore, own}, "shared"},
	} {
		isOwn := func(r *kafka.Record) bool {
			return r.Topic == "orders" && (r.Offset == own.Offset || r.Offset == sentBefore.Offset)
		}
		sent := sentRecord{own.Row, time.UnixMilli(sentAt)}
		trail := trailOf(journey.Journey{Hops: c.found}, ids.ID{Kind: c.kind}, sent, isOwn)
		var words []string
		for _, hop := range trail.journey.Hops[1:] {
			words = append(words, fmt.Sprint(hop.Topic, "+", hop.After))
		}
		if trail.repeated {
			words = append(words, "repeated")
		}
		if trail.shared {
			words = []string{"shared"}
		}
		if got := strings.Join(words, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestABackdatedRecordKeepsOutputsWithItsTimestampAndNoOtherEarlierRecord(t *testing.T) {
	own := hopAt("orders", 10, -60_000)
	sent := sentRecord{own.Row, time.UnixMilli(sentAt)}
	found := journey.Journey{Hops: []journey.Hop{own, hopAt("totals", 1, -60_000), hopAt("payments", 2, -30_000)}}

	trail := trailOf(found, ids.ID{Kind: ids.Correlation}, sent, func(*kafka.Record) bool { return false })
	if hops := trail.journey.Hops; len(hops) != 2 || hops[1].Topic != "totals" {
		t.Errorf("want the sent record and totals, got %v", hops)
	}
}

func TestASentRecordIsFollowedByItsOwnIdBeforeItsKeyAndNeverByACustomer(t *testing.T) {
	var got []string
	for _, id := range followable([]ids.ID{
		{Text: "store-central", Kind: ids.Key}, {Text: "item-2", Kind: ids.Field, Name: "itemId"},
		{Text: "c-9", Kind: ids.Field, Name: "customerId", Shared: true}, {Text: "4711", Kind: ids.Field, Name: "id"},
		{Text: "abc", Kind: ids.Correlation},
	}) {
		got = append(got, id.Text)
	}
	if want := []string{"abc", "4711", "store-central", "item-2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALongTrailListsItsLatestHopsAndCountsTheOthers(t *testing.T) {
	found := journey.Journey{Searched: true, Hops: []journey.Hop{hopAt("orders", 0, 0)}}
	for i := range int64(9) {
		found.Hops = append(found.Hops, hopAt(fmt.Sprint("step", i), i, i))
	}
	o := onward{listed: true, untried: []ids.ID{{Text: "order-7", Kind: ids.Key}}, trail: &trail{journey: found}}

	var shown string
	for _, line := range drawSteps(o.steps(text.English, 32), essential, false, 34) {
		shown += line.String() + "\n"
	}
	for _, want := range []string{"the key, order-7", "3 records, and then", "● step3", "● step8"} {
		if !strings.Contains(shown, want) || strings.Contains(shown, "step2") {
			t.Errorf("want %q and no step2 in:\n%s", want, shown)
		}
	}
}
