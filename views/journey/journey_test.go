package journey

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"batchscope/kafka/batch"
	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/format/schema"
	"batchscope/kafka/journey"
	"batchscope/kafka/reader"
	"batchscope/kafka/traffic/ledger"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/viewtest"
	"batchscope/views/kit/widget"
)

var began = time.Date(2026, 3, 1, 12, 0, 1, 0, time.UTC)

func hopIn(topic string, offset int64, after time.Duration, groups ...journey.Passage) journey.Hop {
	hop := journey.Hop{
		Row: reader.Row{Batch: &reader.Batch{}}, FoundIn: []string{"header:correlation-id"}, After: after,
		Groups: groups, GroupsKnown: true,
	}
	hop.Topic, hop.Offset, hop.Timestamp = topic, offset, began.Add(after).UnixMilli()
	hop.Key, hop.Value = []byte("4711"), []byte(`{"currency":"XXX"}`)
	return hop
}

func passed(group string) journey.Passage {
	return journey.Passage{Group: group, Passed: true, Known: true}
}

func searched(hops ...journey.Hop) journey.Journey {
	query := journey.Query{ID: "order-4711", From: began.Add(-time.Hour)}
	return journey.Journey{
		Query: query, Hops: hops, Searched: true, Settled: true, Topics: topicsOf(hops), Until: began.Add(time.Hour),
	}
}

func failedOrder() journey.Journey {
	dead := hopIn("orders.dlq", 3, 6200*time.Millisecond)
	dead.Headers = []batch.Header{
		{Key: "kafka_dlt-original-topic", Value: []byte("orders")},
		{Key: "kafka_dlt-exception-message", Value: []byte("unknown currency XXX")},
	}
	letter, _ := deadletter.Read(dead.Headers)
	dead.Letter = &letter
	return searched(
		hopIn("orders", 118, 0, journey.Passage{Group: "audit", Known: true, Stopped: true}, passed("billing")),
		hopIn("orders.retry", 7, 2*time.Second, passed("billing")),
		dead,
	)
}

func long(count int) journey.Journey {
	var hops []journey.Hop
	for i := range count {
		hops = append(hops, hopIn("steps", int64(i), time.Duration(i)*time.Second))
	}
	return searched(hops...)
}

func showing(found journey.Journey) *view {
	env := viewtest.Replay(ledger.Snapshot{})
	env.Schemas = &schema.Library{}
	v := New(env, views.OpenJourney{ID: found.Query.ID}).(*view)
	v.take(found)
	return v
}

// rowOf is the first row of an 80 by 20 screen that contains a text, or -1.
func rowOf(v *view, wanted string) int {
	for i, line := range v.Render(80, 20) {
		if strings.Contains(line.String(), wanted) {
			return i
		}
	}
	return -1
}

func press(t *testing.T, v *view, action keymap.Action) views.Effect {
	t.Helper()
	for _, binding := range v.Bindings() {
		if binding.Action == action && binding.Off == "" {
			return binding.Run()
		}
	}
	t.Fatalf("%s is not offered", action)
	return nil
}

func TestEachHopShowsItsPlaceItsTimeAndItsGroups(t *testing.T) {
	viewtest.WantShown(t, showing(failedOrder()), 80, 20,
		"order-4711 · 3 records · 3 topics", "following", "● orders p0 at 118 4711", "○ audit", "✓ billing",
		"↻ orders.retry p0 at 7", "+ 6.2 s ✗ orders.dlq p0 at 3", "correlation-id", "unknown currency XXX",
		"no group reads this topic", "It ended in the dead-letter topic orders.dlq")
}

func TestHopsBelowTheScreenAreAnnounced(t *testing.T) {
	viewtest.WantShown(t, showing(long(500)), 80, 20, "↓ later hops are below")
}

func TestSpareRoomShowsTheSelectedRecord(t *testing.T) {
	v := showing(failedOrder())
	v.move(keymap.Up)
	viewtest.WantShown(t, v, 120, 36, "orders.retry 2.0 s ██", "orders.dlq 4.2 s ██",
		"orders.retry p0 · offset 7", `"currency": "XXX"`)
	viewtest.WantShown(t, v, 80, 36, "orders.retry p0 · offset 7", `"currency": "XXX"`)
}

func TestTheEndingKeepsItsRowWhateverIsAboveIt(t *testing.T) {
	unread := failedOrder()
	for i := range 30 {
		denied := journey.Unread{Topic: fmt.Sprint("secret-", i), Err: errors.New("denied")}
		unread.Unread = append(unread.Unread, denied)
	}
	for _, found := range []journey.Journey{searched(), failedOrder(), long(500), unread, {Query: unread.Query}} {
		if row := rowOf(showing(found), "Where it is now"); row != 16 {
			t.Errorf("with %d hops, the ending is at row %d", len(found.Hops), row)
		}
	}
	v := showing(unread)
	press(t, v, keymap.Summary)
	viewtest.WantShown(t, v, 80, 100, "secret-0, secret-1,", "secret-29 could not be read",
		"orders, orders.dlq, orders.retry")
}

func TestTheSelectionStaysOnItsRecordAndItsRowWhileOthersArrive(t *testing.T) {
	all := long(60)
	part := all
	part.Hops, part.Searched = all.Hops[20:50], false
	v := showing(part)
	for range 12 {
		v.move(keymap.Down)
	}
	before := rowOf(v, "›")

	v.take(all)
	if hop, _ := v.selected(); hop.Offset != 32 || rowOf(v, "›") != before || rowOf(v, "at 32") != before {
		t.Errorf("offset %d is selected at row %d, want 32 at row %d", hop.Offset, rowOf(v, "›"), before)
	}
	v.move(keymap.Bottom)
	viewtest.WantShown(t, v, 80, 20, "p0 at 59", "–60 of 60")
}

func TestAStoppedSearchKeepsItsHopsAndSaysThatItIsPartial(t *testing.T) {
	found := failedOrder()
	found.Searched, found.Scanned, found.Total = false, 1500, 6000
	v := showing(found)
	viewtest.WantShown(t, v, 80, 20, "searching", "█████░", "1,500 of 6,000 offsets")

	press(t, v, keymap.Back)
	viewtest.WantShown(t, v, 80, 20, "orders.dlq p0 at 3", "1,500 of 6,000 offsets", "The search was stopped")
	if rowOf(v, "following") >= 0 || rowOf(v, "searching") >= 0 {
		t.Error("the screen claims that the search goes on")
	}
}

func TestThePreviousHopIsTheFirstToCompareWith(t *testing.T) {
	v := showing(failedOrder())
	v.move(keymap.Bottom)
	pair := press(t, v, keymap.CompareRecords).(views.Pick).Options[0].Run().(views.OpenDifference)
	if pair.Left.Topic != "orders.retry" || pair.Right.Topic != "orders.dlq" {
		t.Errorf("compared %s with %s", pair.Left.Topic, pair.Right.Topic)
	}
}

func TestManyGroupsAreCountedAndThoseBehindComeFirst(t *testing.T) {
	var groups []journey.Passage
	for i := range 40 {
		groups = append(groups, passed(fmt.Sprint("reader-", i)))
	}
	groups = append(groups, journey.Passage{Group: "slowest", Known: true})
	viewtest.WantShown(t, showing(searched(hopIn("orders", 1, 0, groups...))), 80, 20, "○ slowest", "40 of 41 groups")
}

func TestHostileTextAndEverySizeStayWithinTheScreen(t *testing.T) {
	const hostile = "\x1b[2J世界\n\u202e"
	found := failedOrder()
	found.Query.ID = strings.Repeat(hostile, 30)
	found.Hops[2].Letter.Message = strings.Repeat(hostile+" ", 5000)
	found.Hops[0].Groups[0].Group = strings.Repeat(hostile, 40)
	found.Hops[1].Topic = strings.Repeat("long.", 49)
	v := showing(found)
	for step := range 80 {
		width, height := 60+step*7%150, 5+step%40
		v.selectHop(step % 3)
		lines := v.Render(width, height)
		if len(lines) > max(height, 6) {
			t.Fatalf("%d lines at %d×%d", len(lines), width, height)
		}
		for _, line := range lines {
			if strings.ContainsAny(widget.Cut(line, width).String(), "\x1b\n\u202e") {
				t.Fatalf("%q would act on the terminal", line)
			}
		}
		if height >= 14 && !strings.Contains(joined(lines), "›") {
			t.Fatalf("the selection is not in view at %d×%d", width, height)
		}
	}
}

func joined(lines []themes.Line) (screen string) {
	for _, line := range lines {
		screen += line.String() + "\n"
	}
	return screen
}

func TestASearchReachesBackBeforeTheRecordThatItStartsFrom(t *testing.T) {
	at := func(millis int64) *reader.Row {
		row := &reader.Row{}
		row.Timestamp = millis
		return row
	}
	old := began.AddDate(0, -1, 0)
	for name, c := range map[string]struct {
		origin *reader.Row
		want   time.Time
	}{
		"no record":    {nil, began.Add(-time.Hour)},
		"an old one":   {at(old.UnixMilli()), old.Add(-time.Hour)},
		"a future one": {at(began.AddDate(1, 0, 0).UnixMilli()), began.Add(-time.Hour)},
		"no timestamp": {at(-1), time.Time{}},
	} {
		if got := reachBack(began, c.origin); !got.Equal(c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestTheOfferedFileNameStaysInTheFolder(t *testing.T) {
	if got := fileName("../../etc/pass wd"); got != "journey-_etc_pass_wd.md" {
		t.Errorf("got %q", got)
	}
}
