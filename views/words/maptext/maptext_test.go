package maptext_test

import (
	"strings"
	"testing"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/graph"
	"batchscope/kafka/traffic/ledger"
	"batchscope/views/words/maptext"
)

func topic(name string) graph.ID   { return graph.ID{Kind: graph.Topic, Name: name} }
func service(name string) graph.ID { return graph.ID{Kind: graph.Service, Name: name} }

func rate(n float64) graph.Figure[float64] { return graph.Figure[float64]{Value: n, Known: true} }

func reading(status ledger.LagStatus) *graph.Arrow {
	return &graph.Arrow{
		From: topic("payments"), To: service("shipping"), Group: "ship", KnownBy: graph.Polled, InOffsets: true,
		Rate: rate(25.004), Lag: graph.Figure[int64]{Value: 1240, Known: true}, Verdict: ledger.LagVerdict{Status: status},
	}
}

func TestTheSummaryClaimsOnlyWhatIsKnown(t *testing.T) {
	t.Parallel()
	falling := graph.Bottleneck{Arrow: *reading(ledger.LagFallingBehind), Read: rate(25), Arriving: rate(38)}
	marked := falling
	marked.Markers = true
	for want, g := range map[string]graph.Graph{
		"shipping is the bottleneck: it reads 25 of the 38 records that arrive in payments each second.": {
			Bottleneck: &falling,
		},
		"shipping is the bottleneck: it reads 25 of the 38 records and transaction markers that arrive in payments each second.": {
			Bottleneck: &marked,
		},
		"shipping is the bottleneck: it has stalled in payments, with a lag of 1,240.": {
			Bottleneck: &graph.Bottleneck{Arrow: *reading(ledger.LagStalled)},
		},
		"No consumer group is running.":                                      {},
		"No running consumer group is known, so no bottleneck can be named.": {Gaps: []string{"denied"}},
		"It is too early to tell whether there is a bottleneck.":             {Readers: graph.Readers{Running: 2}},
		"No bottleneck has been found so far. It is too early to tell whether shipping keeps up with payments.": {
			Readers: graph.Readers{Running: 2, Watched: 2, Undecided: 1, Doubtful: reading(ledger.LagBehind)},
		},
		"No bottleneck has been found. shipping has a lag of 1,240 in payments, and is catching up.": {
			Readers: graph.Readers{Running: 1, Watched: 1, Troubled: reading(ledger.LagCatchingUp)},
		},
		"No bottleneck has been found. Only 30 of the 5,000 running readers are being watched.": {
			Readers: graph.Readers{Running: 5000, Watched: 30},
		},
		"There is no bottleneck: every running reader keeps up. shipping has stopped, with a lag of 1,240 in payments.": {
			Readers: graph.Readers{Running: 1, Watched: 1, Stopped: reading(ledger.LagStopped)},
		},
	} {
		g.Loaded = true
		if got := maptext.Summary(text.English, &g); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func sampleGraph() *graph.Graph {
	const hostile = "end\"]) <b>`x`\n%%{init}"
	slow := *reading(ledger.LagFallingBehind)
	return &graph.Graph{
		Nodes: []graph.Node{
			{ID: service(hostile), Stopped: true}, {ID: service("shipping"), Instances: 2},
			{ID: topic("alone")}, {ID: topic("orders.dlq"), Role: deadletter.DeadLetters, Unread: true}, {ID: topic("payments")},
		},
		Arrows: []graph.Arrow{
			{From: service(hostile), To: topic("payments"), KnownBy: graph.Seen, Rate: rate(0)},
			slow,
			{From: topic("payments"), To: topic("orders.dlq"), KnownBy: graph.Inferred},
		},
		Bottleneck: &graph.Bottleneck{Arrow: slow},
	}
}

func TestJSONHasNullForWhatIsNotKnown(t *testing.T) {
	t.Parallel()
	const want = `{"from":"end\"]) <b>` + "`x`" + `\n%%{init}","from_kind":"service","to":"payments","to_kind":"topic","group":null,"records_per_second":0,"lag":null,"known_by":"seen"}
{"from":"payments","from_kind":"topic","to":"shipping","to_kind":"service","group":"ship","records_per_second":25,"lag":1240,"known_by":"polled"}
{"from":"payments","from_kind":"topic","to":"orders.dlq","to_kind":"topic","group":null,"records_per_second":null,"lag":null,"known_by":"inferred"}
`
	var got strings.Builder
	if err := maptext.WriteJSON(&got, sampleGraph()); err != nil || got.String() != want {
		t.Errorf("got\n%s(%v), want\n%s", &got, err, want)
	}
}

func TestMermaidHasEveryNodeAndKeepsNamesAsText(t *testing.T) {
	t.Parallel()
	const want = `flowchart LR
    n1(["end#34;#93;) #60;b#62;#96;x#96;#92;n#37;#37;#123;init#125;<br>stopped"])
    n2(["shipping ×2"])
    n3["alone"]
    n4["orders.dlq<br>dead letters<br>no group reads it"]
    n5["payments"]
    n1 -->|"seen · 0 records/s"| n5
    n5 ==>|"polled · 25 offsets/s · lag 1,240 · bottleneck"| n2
    n5 -.->|"inferred"| n4
`
	var got strings.Builder
	if err := maptext.WriteMermaid(&got, sampleGraph()); err != nil || got.String() != want {
		t.Errorf("got\n%s(%v), want\n%s", &got, err, want)
	}
}
