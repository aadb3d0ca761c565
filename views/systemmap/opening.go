package systemmap

import (
	"slices"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/traffic/graph"
	"batchscope/keymap"
	"batchscope/views"
)

// subject is what the other screens can show of the selected thing. Any of its fields may be zero.
type subject struct {
	topic   string
	groups  []string
	service *graph.Node
}

func (v *view) subject() subject {
	if v.table != nil {
		return v.subjectOfArrow(v.table.selected(v.graph))
	}
	at, found := v.index.Find(v.selected.ID)
	if !found || v.selected.More {
		return subject{}
	}
	node := &v.graph.Nodes[at]
	if node.Kind == graph.Topic {
		return subject{topic: node.Name}
	}
	s := v.subjectOfArrow(v.mainArrow(at))
	s.groups, s.service = node.Groups, node
	return s
}

// mainArrow is the one by which a service is the bottleneck, or else its first with an ordinary topic. What it reads
// comes before what it writes. The result is nil for a service without arrows.
func (v *view) mainArrow(service int) *graph.Arrow {
	if b := v.graph.Bottleneck; b != nil && b.Arrow.To == v.graph.Nodes[service].ID {
		return &b.Arrow
	}
	arrows := v.index.Arrows(service)
	if len(arrows) == 0 {
		return nil
	}
	ordinary := slices.IndexFunc(arrows, func(index int) bool {
		arrow := &v.graph.Arrows[index]
		return v.node(arrow.From).Role == deadletter.Ordinary && v.node(arrow.To).Role == deadletter.Ordinary
	})
	return &v.graph.Arrows[arrows[max(0, ordinary)]]
}

func (v *view) subjectOfArrow(arrow *graph.Arrow) (s subject) {
	if arrow == nil {
		return s
	}
	for _, id := range []graph.ID{arrow.From, arrow.To} {
		if id.Kind == graph.Topic {
			s.topic = id.Name
		} else {
			s.service = v.node(id)
		}
	}
	if arrow.Group != "" {
		s.groups = []string{arrow.Group}
	}
	return s
}

func (s subject) isTapped() bool { return s.service != nil && s.service.HasClient }

// enterBinding opens what tells the most about the selected thing.
func (v *view) enterBinding() views.Binding {
	var binding views.Binding
	switch s := v.subject(); {
	case v.selected.More && v.selected.ID == (graph.ID{}):
		binding = v.filterBinding()
	case v.selected.More:
		binding = views.Do(keymap.Open, v.openTable).Means("list", "List the arrows in a table")
	case len(s.groups) > 0:
		binding = v.groupBinding(s)
	case s.topic != "":
		binding = v.flowBinding(s)
	default:
		binding = v.appBinding(s).Unless(!s.isTapped(), "nothing that can be opened is selected")
	}
	binding.Action = keymap.Open
	return binding
}

// openBindings give the keys of other screens to the selected thing. Those that do not apply keep their usual meaning.
func (v *view) openBindings() (bindings []views.Binding) {
	s := v.subject()
	if s.topic != "" {
		flow := v.flowBinding(s)
		if s.topic == v.openedOn && s.topic == v.env.Session.Topic && s.service == nil {
			// The root returns to that topic's flow if it is still open, so that it keeps its place in a pause.
			flow.Run = nil
		}
		tail := views.Bind(keymap.ShowTail, func() views.Effect { return v.openTopic(s, views.Tail) }).
			Means("its records", v.env.Language.Tf("Read the records of %s", s.topic)).
			OnSelection().Unless(!v.env.Live(), "a recording does not contain this")
		bindings = append(bindings, flow, tail)
	}
	if len(s.groups) > 0 {
		bindings = append(bindings, v.groupBinding(s))
	}
	if s.isTapped() {
		bindings = append(bindings, v.appBinding(s))
	}
	for i := range bindings {
		bindings[i].Quiet = true
	}
	return bindings
}

func (v *view) flowBinding(s subject) views.Binding {
	return views.Bind(keymap.ShowFlow, func() views.Effect { return v.openTopic(s, views.Flow) }).
		Means("its flow", v.env.Language.Tf("Watch records flow through %s", s.topic)).OnSelection()
}

func (v *view) openTopic(s subject, name views.Name) views.Effect {
	v.settled = true
	session := v.env.Session
	session.Topic = s.topic
	if s.isTapped() && v.env.Source.Snapshot().Client(s.service.Client).Writes(s.topic) {
		session.Watched[s.topic] = s.service.Client
	}
	return views.Open{View: name}
}

func (v *view) groupBinding(s subject) views.Binding {
	open := func() views.Effect {
		v.settled = true
		if len(s.groups) == 1 {
			return views.OpenGroup{Name: s.groups[0]}
		}
		pick := views.Pick{Title: v.env.Language.T("Choose a group")}
		for _, name := range s.groups {
			run := func() views.Effect { return views.OpenGroup{Name: name} }
			pick.Options = append(pick.Options, views.Option{Label: name, Run: run})
		}
		return pick
	}
	return views.Bind(keymap.ShowGroups, open).Means("its group", "Show its consumer group").OnSelection()
}

func (v *view) appBinding(s subject) views.Binding {
	open := func() views.Effect {
		v.settled = true
		v.env.Session.App = s.service.Client
		return views.Open{View: views.Apps}
	}
	return views.Bind(keymap.ShowApps, open).Means("its clients", "Show its clients and their problems").OnSelection()
}
