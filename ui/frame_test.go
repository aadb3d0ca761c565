//go:build unix

package ui_test

import (
	"net"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
	"batchscope/themes"
	"batchscope/ui"
	"batchscope/views"
)

func TestEachViewOpensDirectlyOnLiveData(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, group := b.Topic(2), kafkatest.Name("g")
	b.Write(topic, kafkatest.Values(1, "привет 世界")...)
	b.Commit(group, topic, map[int32]int64{1: 0})
	shows := map[string]string{
		"flow": `(?s)no members.*lag 1`, "sequence": `sees only the requests of its own`, "topics": `›` + topic + ` +2 +3 +1 `, "partitions": `p1 +b\d .*\d \d \d +\d \d \d +0 +1 .* 100%`,
		"map": `is read by +` + group, "journey": `\[Journey\]`,
		"brokers": `3 brokers up`, "configs": `retention.ms`, "consumers": `of our own`,
		"transactions": `open transaction`, "apps": `No client has been seen`, "room": `This cluster has no room`, "lessons": `0 +.*The basics`, "compose": `one of 2 partitions`, "tail": `p1 +0 +\(null\) +привет 世界`, "batches": `p1 +0 +1 +\d+ B`, "groups": `›` + group + ` +(classic +)?0 +1 `,
	}
	for _, name := range ui.ViewNames() {
		t.Run(name, func(t *testing.T) {
			opening{view: views.Name(name), topic: topic}.on(t, b.Addresses).WaitForMatch(shows[name])
		})
	}
}

func TestTheTabsKeepTheTopicThatWasChosenInTheList(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(2)
	b.Topic(1)
	b.Write(topic, kafkatest.Values(1, "here")...)
	s := opening{}.on(t, b.Addresses)

	s.WaitFor("[2 Topics]", "offsets/s").Press("/").Type(topic).Press("enter").WaitFor("1 topic ·")
	s.Press("enter").WaitFor(topic+" · 2 partitions", "ISR").Press("down", "enter").WaitFor("only p1", "here")
	s.Press("5").WaitFor(topic + " · 2 partitions · batches")
}

func TestAGroupShowsItsMembersAndLeadsToTheRecordItWillReadNext(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, group := b.Topic(2), kafkatest.Name("g")
	b.Write(topic, kafkatest.Values(0, "done", "stuck", "later")...)
	b.Commit(group, topic, map[int32]int64{0: 1})
	b.Client(kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic), kgo.ClientID("worker-7"), kgo.DisableAutoCommit())
	s := opening{view: views.Groups, topic: topic}.on(t, b.Addresses)

	s.WaitFor("─ "+group).Press("enter").WaitFor("Stable", "worker-7 127.0.0.1")
	s.WaitForMatch(`p0 +worker-7 +1 +3 +2 `)
	s.WaitForMatch(`p1 +worker-7 +no commit`)
	s.Press("enter").WaitForMatch(`^›.*stuck`)
}

func TestLongNamesGiveWayToTheFactsBesideThem(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic, group := kafkatest.Name(strings.Repeat("topic-", 40)), kafkatest.Name(strings.Repeat("группа-世界-", 9))
	b.Remake(topic, 2)
	b.Write(topic, kafkatest.Values(0, make([]string, 1001)...)...)
	b.Commit(group, topic, map[int32]int64{0: 1, 1: 0})
	b.Client(kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic), kgo.ClientID("a-long-worker-7"), kgo.DisableAutoCommit())
	s := opening{view: views.Flow, topic: topic}.on(t, b.Addresses)

	s.WaitFor("…ong-worker-7", "reads p0 p1", "lag 1,000").Press("tab").WaitFor("lag 1,000 …ker-7", "lag 0 …ker-7")
	s.Press("6").WaitFor("… · Stable · classic").Press("enter").WaitFor("… p0 p1")
}

func TestThePaletteAndTheHelpComeFromTheSameBindings(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, other := b.Topic(1), b.Topic(1)
	s := opening{view: views.Tail, topic: topic, width: 140, height: 50}.on(t, b.Addresses)

	s.WaitFor("3 brokers", "No records yet").Press("?").WaitFor("Also show aborted and open transactions", "available: no record is selected)")
	s.Escape("No records yet").Type(":aborted and open").Press("enter").WaitFor("including uncommitted")
	s.Type(":" + other).Press("enter").WaitFor(other + " · 1 partition")
	s.Paste("q3").WaitFor("The paste was ignored")
}

func TestAnUnreachableBrokerIsNamedOnEveryTab(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	kafkatest.Must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	}()
	address := listener.Addr().String()
	s := opening{topic: "any"}.on(t, []string{address})

	for _, tab := range []string{"1", "2", "4", "5", "6", "3"} {
		s.Press(tab).WaitFor("["+tab, "unreachable", "cannot reach Kafka at", address+":", "Check the host and port")
	}
	s.Click("1 Flow").Press("`").WaitFor("[Map]", "cannot reach Kafka at", "Check the host and port")
}

func TestDataIsMarkedStaleWhenTheClusterGoesAway(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	s := opening{view: views.Partitions, topic: b.Topic(1)}.on(t, b.Addresses)

	s.WaitFor("ISR", "3 brokers")
	b.Stop()
	s.WaitFor("out of date", "cannot reach Kafka", "ISR")
	s.Press("*").WaitFor("[Configs]", "cannot reach Kafka")
	s.Press("4", "/", "x", "enter").WaitFor("The search did not finish")
	s.Press("2").WaitFor("by name", "out of date")
	s.Type("anew").Press("enter", "y").WaitFor("✗ cannot reach Kafka")
}

func TestASmallTerminalIsToldSo(t *testing.T) {
	t.Parallel()
	s := opening{width: 40, height: 10}.on(t, kafkatest.New(t).Addresses)

	s.WaitFor("The terminal is 40×10").Resize(100, 30).WaitFor("[2 Topics]")
}

func TestThemesColourTheScreenAndNoColorDoesNot(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	const darkAccent, lightAccent = "38;2;97;175;239", "38;2;5;80;174"

	s := opening{}.on(t, b.Addresses)
	s.WaitForOutput(darkAccent).WaitForOutput("\x1b]11;?")
	s.Type("\x1b]11;rgb:ffff/ffff/ffff\x1b\\").WaitForOutput(lightAccent).WaitFor("[2 Topics]")
	s.Press("T").Type("high").Press("enter").WaitForOutput("48;2;0;0;0")

	opening{theme: themes.Light}.on(t, b.Addresses).WaitForOutput("48;2;255;255;255")

	s = opening{theme: themes.Dark, colourless: true}.on(t, b.Addresses)
	s.WaitFor("[2 Topics]", "3 brokers")
	for _, style := range regexp.MustCompile(`\x1b\[([\d;]*)m`).FindAllStringSubmatch(s.Output(), -1) {
		if strings.Trim(style[1], "017;") != "" {
			t.Fatalf("NO_COLOR wrote the style %q", style[1])
		}
	}
}

func TestAClickSelectsATabARowOrAHint(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic := b.Topic(1)
	b.Write(topic, kafkatest.Values(0, "first", "second", "third")...)
	s := opening{view: views.Flow, topic: topic}.on(t, b.Addresses)

	s.Click("Tail").WaitFor("[4 Tail]").Click("first").WaitForMatch(`^›.*first`)
	s.Click("open").WaitFor("offset 0", "› Record")
	s.Press(":").Type("mouse capture").Press("enter").WaitFor("The mouse now selects text").WaitForOutput(ansi.ResetModeMouseButtonEvent)
}
