package graph_test

import (
	"strings"
	"testing"
	"time"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/graph"
	"batchscope/kafka/traffic/recording"
)

func TestAGroupIsAServiceThatReadsWhatItSubscribesTo(t *testing.T) {
	s := newScene(t)
	s.survey("orders legacy orders.DLT orders-retry-1 __consumer_offsets _schemas connect-offsets",
		outline("billing", "a b", "orders orders-retry-1 never-created", "legacy orders"),
		outline("audit", "", "", "orders"),
		outline("forgotten", "", "", "deleted"),
	)
	s.wantServices("billing 2", "audit stopped")
	s.wantArrows("orders > billing polled", "orders-retry-1 > billing polled", "orders > audit polled")
	s.wantTopics(exists, "orders", "legacy", "orders.DLT", "orders-retry-1", "connect-offsets")
	s.wantTopics(isUnread, "legacy", "orders.DLT")
	s.wantTopics(func(n graph.Node) bool { return n.Role != deadletter.Ordinary }, "orders.DLT", "orders-retry-1")
}

func TestOldCommitsDoNotBecomeAnArrowInARebalanceOrAfterAStop(t *testing.T) {
	s := newScene(t)
	places := []event.Place{place("legacy", 5, 900), place("orders", 1, 1)}
	s.poll("billing", "a", "orders", places...)
	shape := s.wantArrows("orders > billing polled").Shape
	for _, members := range []string{"a", ""} {
		s.Wait(time.Second)
		s.poll("billing", members, "", places...)
		if g := s.wantArrows("orders > billing polled"); g.Shape != shape {
			t.Errorf("the shape has changed from %d to %d", shape, g.Shape)
		}
	}
	s.wantServices("billing stopped")
	s.poll("billing", "a", "legacy orders", places...)
	if s.wantArrows("orders > billing polled", "legacy > billing polled").Shape == shape {
		t.Error("a new arrow has left the shape as it was")
	}
}

func TestAGroupThatCommitsWithoutMembersIsRunning(t *testing.T) {
	s := newScene(t)
	s.during(0, 10, func(second int64) { s.poll("flink", "", "", place("orders", second/5*50, second*10)) })
	s.wantServices("flink 0")
	s.during(11, 80, func(second int64) { s.poll("flink", "", "", place("orders", 100, second*10)) })
	s.wantServices("flink stopped")
}

func TestATopicIsUnreadOnlyIfAllGroupsAreKnown(t *testing.T) {
	s := newScene(t)
	s.writes(local("shop", 1, "app"), "orders")
	s.wantTopics(isUnread)
	s.survey("orders")
	s.wantTopics(isUnread, "orders")
	for want, list := range map[string]*event.GroupList{
		"the list of groups may be incomplete: b1 is down": {Problem: "b1 is down"},
		"group secret could not be described: denied":      {Groups: []event.GroupOutline{{Name: "secret", Problem: "denied"}}},
	} {
		s.tell(event.Survey{Groups: list})
		s.wantTopics(isUnread)
		s.wantSame("gaps", s.build().Gaps, []string{want})
	}
}

func TestAStreamsGroupWritesTheTopicsOfItsTopology(t *testing.T) {
	s := newScene(t)
	app := outline("app", "app-7-StreamThread-1-consumer app-7-StreamThread-2-consumer", "app-r-repartition in table", "")
	app.Protocol, app.Sinks = "streams", []string{"out"}
	app.Repartitions, app.Changelogs = []string{"app-r-repartition"}, []string{"app-s-changelog", "table"}
	s.survey("in out table app-r-repartition app-s-changelog", app)

	s.wantServices("app 1")
	s.wantArrows("in > app polled", "table > app polled", "app-r-repartition > app polled",
		"app > app-r-repartition polled", "app > app-s-changelog polled", "app > out polled")
	s.wantTopics(isUnread, "out")
}

func TestAClassicStreamsApplicationWritesTheTopicsThatAreNamedAfterIt(t *testing.T) {
	s := newScene(t)
	running := outline("shop", "a", "in shop-r-repartition", "")
	running.Assignor = "stream"
	s.survey("in shop-r-repartition shop-old-repartition shop-s-changelog "+
		"shop-eu-r-repartition shop-eu-s-changelog plain-s-changelog",
		running, outline("shop-eu", "", "", "shop-eu-r-repartition"), outline("plain", "a", "in", "in"))

	s.wantArrows("in > shop polled", "in > plain polled",
		"shop-r-repartition > shop polled", "shop > shop-r-repartition polled", "shop > shop-s-changelog polled",
		"shop-eu-r-repartition > shop-eu polled", "shop-eu > shop-eu-r-repartition polled", "shop-eu > shop-eu-s-changelog polled")
	s.wantTopics(isUnread, "shop-old-repartition")
}

func TestASinkConnectorAndItsGroupAreOneService(t *testing.T) {
	s := newScene(t)
	s.survey("lines rejects", outline("connect-archive", "connector-consumer-archive-0", "lines", "lines"))
	s.tell(event.Survey{Connectors: &event.ConnectorList{Connectors: []event.Connector{
		{Name: "archive", Running: 2, Group: "connect-archive", DeadLetters: "rejects"},
		{Name: "files", Writes: []string{"lines", "elsewhere"}},
	}}})
	s.wantServices("archive 2", "files stopped")
	s.wantArrows("files > lines polled", "lines > archive polled", "archive > rejects polled")
	s.wantTopics(func(n graph.Node) bool { return n.Role == deadletter.DeadLetters }, "rejects")

	s.reads(local("ConnectDistributed", 1, "connector-consumer-archive-0"), "connect-archive", "lines")
	s.wantArrows("files > lines polled", "lines > archive seen", "archive > rejects polled")
}

func TestAnInferredArrowIsNoReader(t *testing.T) {
	s := newScene(t)
	s.survey("orders payments")
	s.tell(event.Survey{Links: &event.TopicLinks{Links: []event.TopicLink{
		{From: "orders", To: "payments"}, {From: "orders", To: "deleted"},
	}}})
	s.wantArrows("orders > payments inferred")
	s.wantTopics(isUnread, "orders", "payments")
}

func TestARecordingWithoutASurveyHasAMap(t *testing.T) {
	t.Parallel()
	file, err := recording.Open(t.Context(), "../recording/testdata/lost-ack.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	snapshot, err := file.Fold(t.Context())
	g := (&graph.Builder{Own: file.Client}).Build(snapshot)
	if err != nil || len(g.Arrows) != 1 || g.Arrows[0].From.Name != graph.OwnService || g.Arrows[0].To.Name != file.Topic {
		t.Errorf("the arrows are %+v (%v)", g.Arrows, err)
	}
}

func TestSurveysShowThatAGroupCommitsWithoutMembers(t *testing.T) {
	s := newScene(t)
	s.survey("t", outline("flink", "", "", "t"), outline("idle", "", "", "t"), outline("left", "", "", "t"))
	for step := range int64(2) {
		s.Wait(2 * time.Minute)
		s.tell(event.Survey{Tally: &event.Tally{Commits: []event.CommitTally{
			{Group: "flink", Topic: "t", Committed: 1200 * step, Lag: 5},
			{Group: "idle", Topic: "t", Committed: 7, Lag: 5},
			{Group: "left", Topic: "t", Committed: 1200 * step, Lag: 5, Members: int(1 - step)},
		}}})
	}
	s.wantServices("flink 0", "idle stopped", "left stopped")
	g := s.build()
	s.wantSame("suspects", g.Readers.Suspects, []string{"flink"})
	if !near(g.Arrows[0].Rate, 10) || g.Arrows[2].Rate.Value != 0 {
		t.Errorf("only the running group should have a positive rate: %+v", g.Arrows)
	}
}

func TestOnlyTopicsThatAreNamedAfterConnectAreItsOwn(t *testing.T) {
	s := newScene(t)
	own := []string{"connect-status", "docker-connect-offsets", "my_connect_configs", "mm2-offsets.east.internal"}
	s.survey("device-connection-status disconnect-status connected-car-config " + strings.Join(own, " "))
	s.wantTopics(func(n graph.Node) bool { return n.Internal }, own...)
}

func TestMissingOffsetsAndTopicsOfAConnectorAreGaps(t *testing.T) {
	s := newScene(t)
	s.tell(event.Survey{
		Tally:      &event.Tally{Problem: "no offsets"},
		Connectors: &event.ConnectorList{Connectors: []event.Connector{{Name: "files", Problem: "500"}, {Name: "well"}}},
	})
	s.wantSame("gaps", s.build().Gaps, []string{"no offsets", "the topics of connector files could not be listed: 500"})
}
