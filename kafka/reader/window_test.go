package reader_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/reader"
)

func TestATailOpensOnTheNewestRecordsAndFollows(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(3)
	b.Write(topic, numbered(0, 100, 3)...)
	w := reader.OpenTail(t.Context(), b.Cluster(), fromEnd(topic), 10)
	var page rowPage
	for !page.Loaded {
		page, _ = w.Next(t.Context())
	}
	kafkatest.Equal(t, "values", values(page.Items), numbers(90, 100))
	kafkatest.Equal(t, "first, older and newer", []int64{page.First, page.Older, page.Newer}, []int64{-10, 90, 0})

	b.Write(topic, numbered(100, 101, 3)...)
	later := awaitSeen(t, w, 11)
	kafkatest.Equal(t, "values", values(later.Items), numbers(90, 101))
	kafkatest.Equal(t, "following, with nothing left out", later.Following && later.Whole(), true)
	kafkatest.Equal(t, "the earlier page", values(page.Items), numbers(90, 100))
}

func TestATailOpensOnMoreRecordsThanAPageHolds(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(3)
	b.Write(topic, numbered(0, 3000, 3)...)
	kafkatest.Equal(t, "values", values(tail(t, b, fromEnd(topic), 1500).Now().Items), numbers(1500, 3000))
}

func TestAWindowOpensAtTheBeginningAnOffsetOrATime(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(2)
	b.Write(topic, numbered(0, 2000, 2)...)
	for want, from := range map[string]reader.Position{"0": {}, "1200": reader.AtOffset(600), "777": reader.AtTime(timeOf(777))} {
		page := tail(t, b, reader.Query{Topics: []string{topic}, From: from}, 10).Now()
		kafkatest.Equal(t, "item 0", string(page.Items[-page.First].Value), want)
		kafkatest.Equal(t, "values", values(page.Items), numbers(int(page.Older), 2000-int(page.Newer)))
		kafkatest.Equal(t, "following", page.Following, false)
	}
}

func TestATailReadsSeveralTopicsAndOnlyTheChosenPartitions(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	first, second := b.Topic(3), b.Topic(3)
	b.Write(first, numbered(0, 3, 3)...)
	b.Write(second, numbered(3, 6, 3)...)
	query := fromEnd(first, second)
	query.Partitions = []int32{0, 2}
	w := tail(t, b, query, 10)
	kafkatest.Equal(t, "values", values(w.Now().Items), []string{"0", "2", "3", "5"})
	b.Write(first, numbered(7, 8, 3)...)
	b.Write(second, numbered(8, 9, 3)...)
	kafkatest.Equal(t, "values", values(awaitValue(t, w, "8").Items), []string{"0", "2", "3", "5", "8"})
}

func TestATailCountsEveryRecordOfAFloodAndKeepsOnlyTheNewest(t *testing.T) {
	t.Parallel()
	const total = 300_000
	b := kafkatest.New(t)
	topic := b.Topic(3)
	w := tail(t, b, fromEnd(topic), 10)
	for partition := range int32(3) {
		b.Flood(topic, partition, 20, total/3/20)
	}
	awaitSeen(t, w, total)
	b.Write(topic, kafkatest.Values(1, "newest")...)
	page := awaitSeen(t, w, total+1)
	kept := int64(len(page.Items))
	kafkatest.Equal(t, "seen, first and older", []int64{page.Seen, page.First, page.Older}, []int64{total + 1, total + 1 - kept, total + 1 - kept})
	kafkatest.Equal(t, "a page is kept, and no more than the ring", kept >= reader.PageItems && kept <= reader.RingItems, true)
	kafkatest.Equal(t, "the last item", string(page.Items[len(page.Items)-1].Value), "newest")
}

func TestAWindowOnLargeRecordsIsBoundedByBytes(t *testing.T) {
	t.Parallel()
	const size, total = 512 << 10, 70
	b := kafkatest.New(t)
	topic := b.Topic(1)
	w := tail(t, b, fromEnd(topic), 10)
	records := numbered(0, total, 1)
	for _, record := range records {
		record.Value = make([]byte, size)
	}
	b.Write(topic, records...)
	if kept := len(awaitSeen(t, w, total).Items); kept*size > reader.RingBytes || kept < total/2 {
		t.Errorf("following kept %d records", kept)
	}
	if opened := tail(t, b, fromEnd(topic), 200).Now(); opened.Seen > total/2 || opened.Older != total-opened.Seen {
		t.Errorf("one page took %d records and left %d", opened.Seen, opened.Older)
	}
}

func TestPausingAndResumingSkipsAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(3)
	w := tail(t, b, fromEnd(topic), 10)
	b.Write(topic, numbered(0, 30, 3)...)
	awaitSeen(t, w, 30)
	w.Pause()
	b.Write(topic, numbered(30, 3000, 3)...)
	paused := await(t, w, "count of newer records", func(page rowPage) bool { return page.Newer == 2970 })
	kafkatest.Equal(t, "seen while paused", paused.Seen, 30)

	for n := 3000; n < 3300; n += 10 {
		w.Follow()
		b.Write(topic, numbered(n, n+5, 3)...)
		w.Pause()
		b.Write(topic, numbered(n+5, n+10, 3)...)
	}
	w.Follow()
	page := awaitSeen(t, w, 3300)
	kafkatest.Equal(t, "values", sorted(values(page.Items)), sorted(numbers(0, 3300)))
	kafkatest.Equal(t, "nothing left out", page.Whole(), true)
}

func TestPagingThroughALogLongerThanTheRingShowsEachRecordOnceUnderOneNumber(t *testing.T) {
	t.Parallel()
	const total = reader.RingItems + 3000
	b := kafkatest.New(t)
	topic := b.Topic(3)
	writeInLots(b, topic, 900, numbered(0, total, 3))
	w := tail(t, b, fromEnd(topic), reader.RingItems-2000)
	check := func(page rowPage) {
		t.Helper()
		kafkatest.Equal(t, "older, held and newer", page.Older+int64(len(page.Items))+page.Newer, total)
		kafkatest.Equal(t, "older", page.Older, total+page.First)
		for i, row := range page.Items {
			if n := int(page.Older) + i; string(row.Value) != strconv.Itoa(n) || i >= reader.RingItems {
				t.Fatalf("item %d of the page is %s, and should be %d", i, row.Value, n)
			}
		}
	}
	page := w.Now()
	for range 2 {
		for page.Older > 0 {
			page = turn(t, w, w.Older)
			check(page)
		}
		kafkatest.Equal(t, "newer at the beginning", page.Newer, 3000)
		for page.Newer > 0 {
			page = turn(t, w, w.Newer)
			check(page)
		}
		kafkatest.Equal(t, "older at the end", page.Older, 3000)
	}
}

func TestPagingKeepsOffsetOrderWhenTimesRunBackwardsOrPartitionsAreUneven(t *testing.T) {
	t.Parallel()
	const total = 2500
	b := kafkatest.New(t)
	topic := b.Topic(4)
	records := numbered(0, total, 1)
	for n, record := range records {
		record.Partition, record.Timestamp = int32(n*n%7%3), timeOf(n*7919%1000)
	}
	writeInLots(b, topic, 170, records)
	w := tail(t, b, reader.Query{Topics: []string{topic}, From: reader.AtOffset(300)}, 10)
	page := w.Now()
	for page.Older > 0 {
		page = turn(t, w, w.Older)
	}
	for page.Newer > 0 {
		page = turn(t, w, w.Newer)
	}
	next := map[int32]int64{}
	for _, row := range page.Items {
		kafkatest.Equal(t, fmt.Sprint("the next offset of ", row.TopicPartition), row.Offset, next[row.Partition])
		next[row.Partition]++
	}
	kafkatest.Equal(t, "items", len(page.Items), total)
}

func TestABatchWindowOpensOnTheNewestFollowsAndPagesBack(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	b.Flood(topic, 0, 450, 3)
	w := reader.OpenBatches(t.Context(), b.Cluster(), fromEnd(topic), 2)
	kafkatest.Equal(t, "the newest", baseOffsets(loaded(t, w).Items), []int64{1344, 1347})
	b.Flood(topic, 0, 1, 3)
	page := awaitSeen(t, w, 3)
	for page.Older > 0 {
		page = turn(t, w, w.Older)
	}
	kafkatest.Equal(t, "all", baseOffsets(page.Items), baseOffsets(readBatches(t, b, fromStart(topic))))
	kafkatest.Equal(t, "count", len(page.Items), 451)
}

func TestABatchWindowOpenedInsideABatchShowsThatBatchOnce(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	b.Flood(topic, 0, 3, 10)
	page := loaded(t, reader.OpenBatches(t.Context(), b.Cluster(), reader.Query{Topics: []string{topic}, From: reader.AtOffset(15)}, 10))
	kafkatest.Equal(t, "batches", baseOffsets(page.Items), []int64{0, 10, 20})
	kafkatest.Equal(t, "item 0", slices.Index(baseOffsets(page.Items), 10), int(-page.First))
}

func TestWhatAFloodOverranIsCountedAndPagedBackOnce(t *testing.T) {
	t.Parallel()
	const total = 4 * reader.RingItems
	b := kafkatest.New(t)
	topic := b.Topic(4)
	w := tail(t, b, fromEnd(topic), 10)
	w.Pause()
	writeInLots(b, topic, 4000, numbered(0, total, 4))
	w.Follow()
	page := awaitSeen(t, w, total)
	kafkatest.Equal(t, "seen", page.Seen, total)
	found := map[int64]string{}
	for ; ; page = turn(t, w, w.Older) {
		for i, value := range values(page.Items) {
			found[page.First+int64(i)] = value
		}
		if page.Older == 0 {
			break
		}
	}
	kafkatest.Equal(t, "values", sorted(slices.Collect(maps.Values(found))), sorted(numbers(0, total)))
}
