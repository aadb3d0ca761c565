//go:build unix

package ui_test

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/recording"
	"batchscope/state/storage"
	"batchscope/ui"
	"batchscope/ui/screentest"
	"batchscope/views"
)

func TestTheMapIsFoundFromTheFirstScreenAndLeadsToAFlowATailAndAGroup(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	b.Remake("orders", 1)
	b.Remake("payments", 1)
	b.Write("payments", kafkatest.Values(0, "paid", "also paid")...)
	b.Commit("audit", "payments", map[int32]int64{0: 1})
	s := opening{view: views.Flow, topic: "orders"}.on(t, b.Addresses)

	s.Press("0").Click("Show the map of services and topics")
	s.WaitFor("[Map]", "› orders ▌", "no reader", "▐ payments ▌╌", "stopped", "lag 1", "press i to infer")
	s.Press("1").WaitFor("[Topic]", "topic orders").Click("Map").WaitFor("[Map]")
	s.Click("payments ▌").WaitFor("is read by", "group audit has committed offsets")
	s.Press("4").WaitFor("[4 Tail]", "also paid", "esc back to Map").Escape("› payments ▌")
	s.Press("enter").WaitFor("[Topic]", "topic payments").Press("8").WaitFor("[Sequence]")
	s.Press("1").WaitFor("[Topic]", "topic payments").Press("`").WaitFor("› payments ▌")
	s.Press("right", "enter").WaitFor("Map › Group", "No members").Escape("[Map]")
	s.Press("t").Type("orders").Press("enter").WaitFor("› orders ▌").Escape("[Topic]")
}

func TestTheMapShowsAnApplicationBehindTheProxyAndSavesItself(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	b.Remake("orders", 1)
	p := kafkatest.Proxy(t, b.Cluster())
	s := opening{view: views.Map, proxy: p, width: 120, height: 30}.on(t, b.Addresses)

	s.WaitFor("give it " + p.Address() + " as its bootstrap server")
	kafkatest.Must(t, p.Client("checkout").ProduceSync(t.Context(), &kgo.Record{Topic: "orders"}).FirstErr())
	s.WaitForMatch(`checkout +├─+▶. orders`)
	s.Press("tab").WaitFor("1 arrow", "pass through the proxy").Press("9").WaitFor("[Apps]", "checkout").Escape("[Map]")

	path := kafkatest.NewFolder(t).Path("map.mmd")
	s.Press("S", "enter").WaitFor("Save the map to").Press("ctrl+u").Type(path).Press("enter").WaitFor("Saved ")
	saved, err := os.ReadFile(path)
	kafkatest.Must(t, err)
	if mermaid := string(saved); !strings.HasPrefix(mermaid, "flowchart") || !strings.Contains(mermaid, "checkout") {
		t.Errorf("the file has:\n%s", mermaid)
	}
	s.Press("S", "down", "enter").WaitFor("map.jsonl").Press("ctrl+u").Type(path).Press("enter").WaitFor("already exists")
	s.Press("Y").WaitFor("batchscope map -b")
}

func TestTheMapSharesThePauseOfItsTab(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic := b.Topic(1)
	s := opening{view: views.Flow, topic: topic}.on(t, b.Addresses)

	s.WaitFor("leader empty").Press("p").WaitFor("paused").Press("`").WaitFor("[Map]", "paused", topic+" ▌")
	s.Press("p").WaitForNo("paused").Press("p").WaitFor("paused").Press("8").WaitFor("[Sequence]", "paused")
}

func TestTheMapOfARecordingOpensTheFlowOfTheSelectedTopic(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	b.Remake("orders", 1)
	b.Remake("payments", 1)
	b.Commit("audit", "payments", map[int32]int64{0: 0})
	path := kafkatest.NewFolder(t).Path("run.jsonl")
	live := opening{view: views.Map, topic: "orders"}.on(t, b.Addresses)
	live.WaitFor("audit", "lag 0").Press("1").WaitFor("leader empty")
	live.Press("S", "ctrl+u").Type(path).Press("enter").WaitFor("Saved the last")

	file, err := recording.Open(t.Context(), path)
	kafkatest.Must(t, err)
	defer io.Closer(file).Close()
	term := screentest.New(t, 80, 24)
	ctx, quit := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	options := ui.Options{
		Recording: file, View: views.Map, Store: storage.StoreIn(t.TempDir()), In: term.TTY, Out: term.TTY, Err: term.TTY,
	}
	go func() { ended <- ui.Run(ctx, options) }()
	defer func() {
		quit()
		kafkatest.Must(t, <-ended)
	}()

	term.WaitFor("[Map]").Press("o").Type("end").Press("enter").WaitFor("ended", "audit", "stopped")
	term.Press("i").WaitFor("a recording has no records to read")
	term.Click("payments ▌").WaitFor("is read by").Press("enter").WaitFor("[Topic]", "nothing about payments")
	term.Press("o").Type("start").Press("enter").WaitFor("nothing about payments").Escape("[Map]")
}
