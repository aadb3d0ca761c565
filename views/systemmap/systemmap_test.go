package systemmap

import (
	"context"
	"strings"
	"testing"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/graph"
	"batchscope/keymap"
	"batchscope/views"
	"batchscope/views/kit/widget"
	"batchscope/views/systemmap/maptest"
	"batchscope/views/words/maptext"
)

func TestTheSelectedThingsArrowsAreListedWithHowTheyAreKnown(t *testing.T) {
	t.Parallel()
	g := maptest.Company()
	r := open(t, "payments", g)
	r.want("──▶ seen ╌╌▶ polled ━━▶ bottleneck", maptext.Summary(r.env.Language, g), "↓ 9 off screen",
		"is written by billing, till seen", "audit polled")
	r.width, r.height = 160, 36
	r.want("is read by audit 38 records/s lag 12, stopped polled: group audit subscribes to the topic")
}

func TestThePictureIsLaidOutAgainOnlyForAnotherShapeOrSize(t *testing.T) {
	t.Parallel()
	r := open(t, "orders", maptest.Company())
	first := r.picture
	calm := maptest.Company()
	calm.Bottleneck, calm.Gaps = nil, []string{"The groups of broker 2 could not be listed."}
	r.take(calm)
	r.press(keymap.More, keymap.Down, keymap.Bottom, keymap.Less, keymap.Top, keymap.Next, keymap.Next)
	r.want("! The groups of broker 2 could not be listed.")
	if r.picture != first {
		t.Error("the picture was laid out again")
	}

	r.press(keymap.More)
	other := maptest.Graph(graph.Seen, "(web) clicks", "(shop) orders")
	other.Shape++
	r.take(other)
	r.want("clicks")
	r.wantSelected("Topic orders")
}

func TestTheSelectedThingOpensItsFlowTailGroupAndClients(t *testing.T) {
	t.Parallel()
	g := maptest.Company()
	billing := g.Node(maptest.ID("(billing)"))
	billing.Client, billing.HasClient = event.Client{ID: "billing-1"}, true
	r := open(t, "orders", g)
	r.press(keymap.More)
	for action, want := range map[keymap.Action]views.Effect{
		keymap.Open: views.OpenGroup{Name: "billing"}, keymap.ShowGroups: views.OpenGroup{Name: "billing"},
		keymap.ShowApps: views.Open{View: views.Apps}, keymap.ShowTail: views.Open{View: views.Tail},
	} {
		if got := r.press(action); got != want {
			t.Errorf("%s opens %v, want %v", action, got, want)
		}
	}
	if session := r.env.Session; session.App != billing.Client || session.Topic != "orders" {
		t.Errorf("the screens are left on %v and %s", session.App, session.Topic)
	}
	got := r.press(keymap.More, keymap.Open)
	if got != (views.Open{View: views.Flow}) || r.env.Session.Topic != "payments" {
		t.Errorf("enter on a topic opens %v on %s", got, r.env.Session.Topic)
	}
}

func TestALargeClusterIsWalkedOneNeighbourhoodAtATime(t *testing.T) {
	t.Parallel()
	g := maptest.Graph(graph.Polled, maptest.Numbered("events (reader-%04[1]d) out-%04[1]d", 5000)...)
	r := open(t, "out-4711", g)
	r.want("around out-4711", "reader-4711", "+4,997 more", "9,994 not shown")
	r.press(keymap.Less, keymap.Less)
	r.wantSelected("Topic events")
	r.want("around events", "reader-4711", "and 4,998 more")
	if len(r.focused) > 30 || r.focused[0] != maptest.ID("events") {
		t.Errorf("the focus is on %v", r.focused)
	}

	r.press(keymap.More, keymap.Bottom)
	r.want("Press enter to list all the arrows of events")
	r.press(keymap.Open, keymap.Down, keymap.Down, keymap.Down, keymap.Down, keymap.Down)
	r.want("10,000 arrows", "reader-0005")
	r.press(keymap.Open)
	r.wantSelected("Service reader-0005")
	r.want("out-0005")
}

func TestALargeClusterWithNoChosenTopicOpensOnItsBottleneck(t *testing.T) {
	t.Parallel()
	g := maptest.Graph(graph.Polled, maptest.Numbered("topic-%04[1]d (group-%04[1]d)", 500)...)
	r := open(t, "", g)
	later := *g
	later.Bottleneck = &graph.Bottleneck{Arrow: *maptest.Arrow(g, "topic-0333", "(group-0333)")}
	r.take(&later)
	r.wantSelected("Service group-0333")
	r.want("topic-0333")
}

func TestAFilterShowsItsMatchesWithTheirNeighbours(t *testing.T) {
	t.Parallel()
	r := open(t, "", maptest.Graph(graph.Polled, maptest.Numbered("topic-%04[1]d (group-%04[1]d)", 500)...))
	r.setFilter("GROUP-0123")
	r.want("1 match", "998 not shown", "topic-0123")
	r.press(keymap.Next)
	r.want("1 arrow")
	r.press(keymap.Next, keymap.Back)
	r.want("around group-0123")
	r.wantSelected("Service group-0123")
	r.setFilter("nothing")
	r.want("No name contains that text")
	r.press(keymap.More, keymap.PageDown, keymap.Next, keymap.Down, keymap.Back)
	r.want("500 arrows")
}

func TestAPauseHoldsTheFigures(t *testing.T) {
	t.Parallel()
	r := open(t, "orders", maptest.Company())
	r.press(keymap.Pause)
	later := maptest.Company()
	later.Node(maptest.ID("orders")).Rate.Value = 777
	r.take(later)
	if screen := r.screen(); strings.Contains(screen, "777/s") || !strings.Contains(screen, "paused") {
		t.Errorf("the pause does not hold:\n%s", screen)
	}
	r.SetPaused(false)
	r.want("777/s")
}

func TestInferringShowsItsProgressCanBeStoppedAndTellsWhatIsLeftOpen(t *testing.T) {
	t.Parallel()
	with := func(inference graph.Inference) *graph.Graph {
		g := maptest.Graph(graph.Polled, "orders (billing)", "payments", "audit-log")
		g.Inference = inference
		return g
	}
	r := open(t, "", with(graph.Inference{}))
	r.want("press i to infer them, or connect through batchscope proxy")
	r.press(keymap.Infer)
	r.take(with(graph.Inference{Asked: true, Running: true, Sampled: 1, Topics: 3}))
	r.want("1 of 3 topics")
	if r.press(keymap.Back); r.sampling.Err() == nil {
		t.Error("esc did not stop the sampling")
	}

	r.take(with(graph.Inference{Asked: true}))
	r.press(keymap.Infer)
	links := &event.TopicLinks{
		Topics: 3, Records: 900, Unsampled: 12, Problems: []string{"secrets: access denied"},
		Undecided: []event.TopicLink{{From: "orders", To: "audit-log", Why: event.DoubtTooFew}},
	}
	notice, _ := r.take(with(graph.Inference{Asked: true, Running: true, Last: links})).(views.Notice)
	for _, want := range []string{"900 records", "12 topics", "1 pair", "secrets: access denied"} {
		if !strings.Contains(notice.Text, want) {
			t.Errorf("%q is not in %q", want, notice.Text)
		}
	}
	r.take(with(graph.Inference{Asked: true, Last: links}))
	r.press(keymap.Next)
	r.want("Undecided, and so not drawn: orders and audit-log", "records match).")
}

func TestEverySizeIsFilledExactlyOrLeftShort(t *testing.T) {
	t.Parallel()
	r := open(t, "orders", maptest.Company())
	for _, table := range []bool{false, true} {
		for height := 5; height < 45; height += 3 {
			width := 60 + 3*height
			lines := r.Render(width, height)
			if !table && len(lines) != height {
				t.Errorf("%d lines for a height of %d", len(lines), height)
			}
			for _, line := range lines {
				if widget.Width(line) > width {
					t.Errorf("%q is wider than %d", line, width)
				}
			}
		}
		r.press(keymap.Next)
	}
}

func TestAnEmptyMapSaysWhy(t *testing.T) {
	t.Parallel()
	r := open(t, "", &graph.Graph{Loaded: true})
	r.want("The cluster has no topics and no groups yet")
	r.press(keymap.More, keymap.PageUp, keymap.Bottom)
	r.env.Session.Cluster.Err = context.DeadlineExceeded
	r.want("✗", "keeps trying")
	r.env.Cluster = nil
	r.want("The recording contains no service and no topic")
}

func TestAnInferredArrowThatAServiceExplainsIsListedAndNotDrawn(t *testing.T) {
	t.Parallel()
	g := maptest.Graph(graph.Seen, "orders (billing) payments", "orders payments")
	g.Inference = graph.Inference{Asked: true, Last: &event.TopicLinks{}}
	r := open(t, "orders", g)
	r.width, r.height = 160, 36
	r.want("feeds payments", "Only the table has the 1 arrow that a known service explains.")
	if screen := r.screen(); strings.Contains(screen, "▷") {
		t.Errorf("the arrow is drawn:\n%s", screen)
	}
	r.press(keymap.Next)
	r.want("3 arrows", "··▷ inferred")
}

func TestTheEmbeddedClusterOpensOnItsPipelineHoweverItsGraphGrows(t *testing.T) {
	t.Parallel()
	r := open(t, "courier-gps", maptest.Graph(graph.Seen, "(gps-gateway) courier-gps"))
	r.env.Sandbox = true
	r.wantSelected("Topic courier-gps")
	whole := maptest.Company()
	whole.Shape++
	r.take(whole)
	r.wantSelected("Service loyalty")
	r.want("till", "shop", "shipments")
}
