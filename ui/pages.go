package ui

import (
	"context"
	"slices"

	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/ui/parts"
	"batchscope/views"
	"batchscope/views/batch"
	"batchscope/views/batches"
	"batchscope/views/brokers"
	"batchscope/views/compare"
	"batchscope/views/compose"
	"batchscope/views/configs"
	"batchscope/views/consumers"
	"batchscope/views/flow"
	"batchscope/views/groups"
	"batchscope/views/partitions"
	"batchscope/views/record"
	"batchscope/views/settings"
	"batchscope/views/summary"
	"batchscope/views/tail"
	"batchscope/views/topics"
	"batchscope/views/trace"
	"batchscope/views/wirelog"
)

var constructors = map[views.Name]func(*views.Env, views.Open) views.View{
	views.Flow: flow.New, views.Topics: topics.New, views.Partitions: partitions.New, views.Compose: compose.New,
	views.Tail: tail.New, views.Search: tail.NewSearch, views.Export: tail.NewExport, views.Record: record.New,
	views.Batches: batches.New, views.Batch: batch.New, views.Summary: summary.New,
	views.Groups: groups.New, views.Group: groups.NewOne, views.Reset: groups.NewReset,
	views.Consumers: consumers.New, views.ConsumerSettings: settings.NewForConsumers, views.Brokers: brokers.New, views.Configs: configs.New,
	views.Trace: trace.New, views.Wire: wirelog.New, views.Settings: settings.New, views.Compare: compare.New,
}

var needsTopic = []views.Name{views.Flow, views.Partitions, views.Compose, views.Tail, views.Batches, views.Compare, views.Configs}

type tab struct {
	title  string
	view   views.Name
	action keymap.Action
}

var tabs = []tab{
	{"Flow", views.Flow, keymap.ShowFlow},
	{"Topics", views.Topics, keymap.ShowTopics},
	{"Compose", views.Compose, keymap.ShowCompose},
	{"Tail", views.Tail, keymap.ShowTail},
	{"Batches", views.Batches, keymap.ShowBatches},
	{"Groups", views.Groups, keymap.ShowGroups},
	{"Lessons", views.Lessons, keymap.ShowLessons},
}

// ViewNames lists the views that the UI can open on.
func ViewNames() []string {
	var names []string
	for _, tab := range tabs {
		if names = append(names, string(tab.view)); tab.view == views.Topics {
			names = append(names, string(views.Partitions))
		}
	}
	return names
}

// page is a view on the stack.
type page struct {
	name  views.Name
	view  views.View
	close context.CancelFunc
	// topic is the chosen topic when the page was covered, and held what has arrived for it since.
	topic string
	held  []views.Delivery
}

// pageKey finds a delivery's page from its context.
type pageKey struct{}

func (m *model) top() *page { return m.stack[len(m.stack)-1] }

func (m *model) front() (view views.Name, setting string) {
	if chooser, ok := m.top().view.(views.SettingChooser); ok {
		setting = chooser.Setting()
	}
	return m.top().name, setting
}

func (m *model) openFirst(name views.Name) {
	switch {
	case name == views.Partitions:
		m.push(views.Open{View: views.Topics})
	case name == "" && m.env.Sandbox:
		name = views.Flow
	case name == "" && m.env.Session.Topic != "":
		name = views.Tail
	case name == "":
		name = views.Topics
	}
	m.push(views.Open{View: name})
}

func (m *model) push(target views.Open) {
	// Every figure leads on to another, so a stack can be made to grow for ever.
	const deepest = 12
	if len(m.stack) == deepest {
		m.stack[1].close()
		m.stack = slices.Delete(m.stack, 1, 2)
	}
	if len(m.stack) > 0 {
		m.top().topic = m.env.Session.Topic
	}
	if target.At != nil {
		m.env.Session.Topic = target.At.Topic
	}
	p := &page{name: target.View, view: noTopic{m.env}}
	if target.View == views.Lessons {
		p.view = m.school.NewList(m.env, target)
	} else if m.env.Session.Topic != "" || !slices.Contains(needsTopic, target.View) {
		p.view = constructors[target.View](m.env, target)
	}
	var ctx context.Context
	ctx, p.close = context.WithCancel(context.WithValue(m.env.Life, pageKey{}, p))
	m.stack = append(m.stack, p)
	m.apply(p.view.Start(ctx))
}

func (m *model) pop() {
	m.top().close()
	m.stack = m.stack[:len(m.stack)-1]
	uncovered := m.top()
	m.env.Session.Topic = uncovered.topic
	held := uncovered.held
	uncovered.held = nil
	for _, delivery := range held {
		m.deliver(delivery)
	}
}

func (m *model) closeAll() {
	for _, p := range m.stack {
		p.close()
	}
	m.stack = nil
}

func (m *model) showTab(name views.Name) {
	m.closeAll()
	m.push(views.Open{View: name})
}

// showTopic opens the present tab on another topic.
func (m *model) showTopic(topic string) views.Effect {
	m.env.Session.Topic = topic
	if view, ok := m.top().view.(views.Retargeter); ok {
		return view.Retarget()
	}
	if name := m.top().name; name == views.Consumers || name == views.Configs {
		m.showTab(m.stack[0].name)
		return views.Open{View: name}
	}
	m.showTab(m.stack[0].name)
	if m.top().name == views.Topics {
		return views.Open{View: views.Partitions}
	}
	return nil
}

// noTopic stands in for a view that needs a topic.
type noTopic struct{ env *views.Env }

func (noTopic) Start(context.Context) views.Effect { return nil }

func (noTopic) Bindings() []views.Binding { return []views.Binding{views.Mention(keymap.ChooseTopic)} }

func (n noTopic) Render(width, _ int) []themes.Line {
	if cluster := n.env.Session.Cluster; cluster.Err != nil {
		return parts.Failure(n.env, cluster.Err, width)
	}
	return parts.Note("No topic is chosen. Press "+n.env.Key(keymap.ChooseTopic)+" to choose one, or "+n.env.Key(keymap.ShowTopics)+" to look through them.", width)
}
