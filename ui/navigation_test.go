//go:build unix

package ui_test

import (
	"regexp"
	"strings"
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/views"
)

var tabNames = []string{"Flow", "Topics", "Compose", "Tail", "Batches", "Groups", "Lessons"}

func TestTheSevenTabsKeepTheirNamesOnTheSmallestTerminal(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic := b.Topic(1)
	b.Write(topic, kafkatest.Values(0, "only")...)
	s := opening{view: views.Tail, topic: topic, width: 60, height: 18}.on(t, b.Addresses)

	s.WaitFor("only").Press("enter").WaitFor("Tail › Record", "esc back to Tail")
	s.WaitForMatch(strings.Join(tabNames, ".*"))
}

func TestTheArrowsAndClicksReachEveryViewOfATab(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic := b.Topic(1)
	s := opening{view: views.Topics, topic: topic}.on(t, b.Addresses)

	for _, view := range []string{"Partitions", "Brokers", "Configs", "Transactions"} {
		s.Press("right").WaitFor("[2 Topics]", "["+view+"]", "topic "+topic, "esc back to Topics")
	}
	s.Press("right").WaitFor("[Topics]")
	s.Click("Configs").WaitFor("[Configs]", "esc back to Topics").Escape("[Topics]")
	s.Press("6", "right").WaitFor("[6 Groups]", "[Our consumers]").Press("left").WaitFor("[Groups]")
	s.Press("1", "shift+right").WaitFor("[1 Flow]", "[Sequence]").Click("Apps").WaitFor("[Apps]")
	s.Press("right").WaitFor("[Map]").Press("shift+right").WaitFor("[Topic]").Press("shift+left").WaitFor("[Map]")
	s.Press("4", "right").WaitFor("[4 Tail]", "[Journey]")
	// A view's own key works from any tab, and leaves a way back.
	s.Press("4", "@").WaitFor("[2 Topics]", "[Brokers]", "esc back to Tail").Escape("[4 Tail]")
}

func TestAnotherTopicOpensInTheSameView(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic, other := b.Topic(1), b.Topic(1)
	s := opening{view: views.Flow, topic: topic}.on(t, b.Addresses)

	s.Press("8").Click("topic " + topic).WaitFor("Choose a topic").Type(other).Press("enter")
	s.WaitFor("[Sequence]", "topic "+other+" ▾")
}

func TestAPauseHoldsAcrossFlowAndSequence(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	s := opening{view: views.Flow, topic: b.Topic(1), sandbox: true}.on(t, b.Addresses)

	s.WaitFor("leader empty").Press("space").WaitFor("◀ ack 0").Press("p")
	moment := s.WaitForMatch(`paused · event \d+/\d+ · [\d:.]+`)[0]
	s.Press("8").WaitFor("[Sequence]", "Produce", "paused")
	s.Press("1").WaitFor("[Topic]", moment)
	s.Press("4", "1").WaitFor("[Topic]", "p pause").WaitForNo("paused")
}

func TestTheFirstScreenExplainsItsSignsAndOffersTheFirstLesson(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	s := opening{topic: b.Topic(3), sandbox: true}.on(t, b.Addresses)

	s.WaitFor("a = a record", "[a b] = a batch", "b1 = broker 1", "┃ = consumers can read to here")
	s.Press("?").WaitForMatch(`(?s)Help: Flow.*Legend.*A record\.`)
	s.Escape("New to Kafka?").Click("New to Kafka?").WaitFor("[7 Lessons]").Press("enter").WaitFor("lesson-basics")
}

func TestTheMenuRunsAnActionByEnterByItsKeyAndByAClick(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	s := opening{view: views.Flow, topic: b.Topic(1)}.on(t, b.Addresses)

	s.WaitFor("leader empty").Press("enter").WaitForMatch(`╭─ Actions`)
	s.Press("down", "down").WaitForMatch(`› Pause, to step through what has happened +p`)
	s.Press("enter").WaitFor("paused").WaitForNo("╭─ Actions")
	s.Press("4").WaitFor("[4 Tail]")
	s.Press("0").WaitFor("╭─ Actions").Press("1").WaitFor("[1 Flow]").WaitForNo("╭─ Actions")
	s.Press("0").Click("Choose another topic").WaitFor("╭─ Choose a topic")
}

func TestAQuestionIsAnsweredWithTheArrowsAndEnterAloneSaysNo(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic := b.Topic(1)
	s := opening{view: views.Flow, topic: topic}.on(t, b.Addresses)

	s.WaitFor("leader empty").Press("space").WaitFor("╭─ Confirm").Press("enter").WaitForNo("╭─ Confirm")
	s.WaitFor("space send samples")
	s.Press("space").WaitFor("╭─ Confirm").Press("down", "enter").WaitFor("space stop sending")
}

func TestThePaletteAndTheGlossarySearchDefinitions(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	s := opening{view: views.Flow, topic: b.Topic(1)}.on(t, b.Addresses)

	s.Press("'").Type("kafka server").WaitForMatch(`›broker`)
	s.Escape("[Topic]").WaitForNo("╭─ Glossary,").Press(":").Type("compact").WaitForMatch(`›Show the topic.s configs`)
}

func TestTheFooterHasAtMostSevenHints(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	s := opening{view: views.Flow, topic: b.Topic(1), width: 250, height: 40}.on(t, b.Addresses)

	footer := s.WaitForMatch(`^ ↓ select.*0 actions  \? help  q quit`)[0]
	kafkatest.Equal(t, "hints", len(regexp.MustCompile(`  +`).Split(footer, -1)), 7)
}
