package graph_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/eventtest"
	"batchscope/kafka/traffic/graph"
	"batchscope/kafka/traffic/ledger"
)

// scene makes up the events of a system, and maps them.
type scene struct {
	*eventtest.Run
	t       *testing.T
	state   ledger.State
	builder graph.Builder
}

func newScene(t *testing.T) *scene {
	t.Parallel()
	run := eventtest.NewRun(1)
	run.Events = nil
	return &scene{Run: run, t: t, builder: graph.Builder{Own: event.Client{ID: "batchscope"}}}
}

func (s *scene) build() *graph.Graph {
	for i := range s.Events {
		s.state.Apply(&s.Events[i])
	}
	s.Events = nil
	return s.builder.Build(s.state.Snapshot(s.Now))
}

// survey lists some topics, which are separated by spaces, and some groups.
func (s *scene) survey(topics string, groups ...event.GroupOutline) {
	list := &event.TopicList{}
	for _, name := range slices.Sorted(strings.FieldsSeq(topics)) {
		list.Topics = append(list.Topics, event.ListedTopic{Name: name, Partitions: 1})
	}
	slices.SortFunc(groups, func(a, b event.GroupOutline) int { return cmp.Compare(a.Name, b.Name) })
	s.tell(event.Survey{Topics: list, Groups: &event.GroupList{Groups: groups}, Listed: s.Now})
}

func (s *scene) tell(found event.Survey) { s.Add(event.Event{Survey: &found}) }

// outline makes a group from lists that are separated by spaces.
func outline(name, members, subscribed, committed string) event.GroupOutline {
	return event.GroupOutline{
		Name: name, Protocol: "classic",
		Members: strings.Fields(members), Subscribed: strings.Fields(subscribed), Committed: strings.Fields(committed),
	}
}

// place is a group's commit in the only partition of a topic.
func place(topic string, committed, end int64) event.Place {
	p := eventtest.PlaceIn(0, committed, end)
	p.Topic = topic
	return p
}

// poll shows a group whose members, separated by spaces, subscribe to some topics.
func (s *scene) poll(group, members, subscribed string, places ...event.Place) {
	description := &event.GroupDescription{State: "Stable", Protocol: "classic"}
	for i, id := range strings.Fields(members) {
		member := event.GroupMember{ID: fmt.Sprint(id, i), ClientID: id, Subscribed: strings.Fields(subscribed)}
		description.Members = append(description.Members, member)
	}
	update := event.GroupUpdate{Name: group, Description: description, Places: places}
	ends := &event.EndsPoll{}
	for _, p := range places {
		ends.Topics = append(ends.Topics, event.TopicEnds{Topic: p.Topic, Ends: []int64{p.End}})
	}
	s.Add(event.Event{GroupListing: &event.GroupListing{Groups: []event.GroupUpdate{update}}})
	s.Add(event.Event{Ends: ends})
}

// during calls each once a second, with the number of the second.
func (s *scene) during(first, last int64, each func(second int64)) {
	for second := first; second <= last; second++ {
		s.Now = eventtest.Second(second)
		each(second)
	}
}

func local(program string, pid int32, id string) event.Client {
	return event.Client{ID: id, Host: "127.0.0.1", Process: event.Process{Program: program, PID: pid}}
}

// reads connects a client that fetches from a topic, in a group unless that is "".
func (s *scene) reads(client event.Client, group, topic string) eventtest.Connection {
	c := s.Connect(client)
	if group != "" {
		c.Join(group, "member")
	}
	s.Topic = topic
	c.Fetch(1, 0, 0, 1)
	return c
}

func (s *scene) writes(client event.Client, topic string) {
	s.Connect(client)
	s.send(topic, 1)
}

// send has the client that connected last write some records.
func (s *scene) send(topic string, records int) {
	s.Topic = topic
	s.Ack(s.Send(s.Batch(0, slices.Repeat([]string{"key"}, records)...)), s.Ends[0])
	s.Ends[0] += int64(records)
}

func (s *scene) wantArrows(want ...string) *graph.Graph {
	s.t.Helper()
	g := s.build()
	var got []string
	for _, a := range g.Arrows {
		got = append(got, fmt.Sprint(a.From.Name, " > ", a.To.Name, " ", a.KnownBy))
		if g.Node(a.From) == nil || g.Node(a.To) == nil {
			s.t.Errorf("an end of %v is not a node", a)
		}
	}
	s.wantSame("arrows", got, want)
	return g
}

// wantServices takes each as its name and its number of instances, or "stopped".
func (s *scene) wantServices(want ...string) {
	s.t.Helper()
	var got []string
	for _, n := range s.build().Nodes {
		if n.Stopped {
			got = append(got, n.Name+" stopped")
		} else if n.Kind == graph.Service {
			got = append(got, fmt.Sprint(n.Name, " ", n.Instances))
		}
	}
	s.wantSame("services", got, want)
}

func (s *scene) wantTopics(that func(graph.Node) bool, want ...string) {
	s.t.Helper()
	var got []string
	for _, n := range s.build().Nodes {
		if n.Kind == graph.Topic && that(n) {
			got = append(got, n.Name)
		}
	}
	s.wantSame("topics", got, want)
}

func (s *scene) wantSame(what string, got, want []string) {
	s.t.Helper()
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		s.t.Errorf("after %v the %s are %q, not %q", s.Now.Sub(eventtest.Second(0)).Round(time.Second), what, got, want)
	}
}

func exists(graph.Node) bool     { return true }
func isUnread(n graph.Node) bool { return n.Unread }
