package ui

import (
	"cmp"
	"context"
	"slices"

	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/feedback"
)

var needsTopic = []views.Name{views.Flow, views.Sequence, views.Partitions, views.Compose, views.Tail, views.Batches, views.Compare, views.Configs}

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
	{"Sequence", views.Sequence, keymap.ShowSequence},
	{"Apps", views.Apps, keymap.ShowApps},
}

// aboveTab has the views that the UI can open on, and that are no tabs themselves.
var aboveTab = map[views.Name]views.Name{views.Topics: views.Partitions, views.Groups: views.Transactions, views.Lessons: views.Room}

// ViewNames lists the views that the UI can open on.
func ViewNames() []string {
	var names []string
	for _, tab := range tabs {
		names = append(names, string(tab.view))
		if above, ok := aboveTab[tab.view]; ok {
			names = append(names, string(above))
		}
	}
	return names
}

var replayViews = []views.Name{views.Flow, views.Groups, views.Sequence, views.Apps}

// ReplayViewNames lists the views that a recording can open on.
func ReplayViewNames() (names []string) {
	for _, name := range replayViews {
		names = append(names, string(name))
	}
	return names
}

func (m *model) tabs() []tab {
	if m.env.Live() {
		return tabs
	}
	return slices.DeleteFunc(slices.Clone(tabs), func(t tab) bool { return !slices.Contains(replayViews, t.view) })
}

// page is a view on the stack.
type page struct {
	name   views.Name
	screen views.Screen
	view   views.View
	close  context.CancelFunc
	// topic is the chosen topic when the page was covered, and held what has arrived for it since.
	topic string
	held  []views.Delivery
}

// pageKey finds a delivery's page from its context.
type pageKey struct{}

func (m *model) top() *page { return m.stack[len(m.stack)-1] }

// underSheet is the picture that stays in view above a sheet, or nil.
func (m *model) underSheet() *page {
	if _, sheet := m.top().view.(views.Sheet); sheet && len(m.stack) == 2 && (m.stack[0].name == views.Flow || m.stack[0].name == views.Sequence) {
		return m.stack[0]
	}
	return nil
}

func (m *model) front() (view views.Name, setting string) {
	if chooser, ok := m.top().view.(views.SettingChooser); ok {
		setting = chooser.Setting()
	}
	return m.top().name, setting
}

func (m *model) openFirst(name views.Name) {
	for tab, above := range aboveTab {
		if name == above {
			m.push(views.Open{View: tab})
		}
	}
	switch {
	case name == "" && m.env.Sandbox:
		name = views.Flow
	case name == "" && m.env.Session.Topic != "":
		name = views.Tail
	case name == "":
		name = views.Topics
	}
	m.push(views.Open{View: name})
}

func (m *model) push(screen views.Screen) {
	// Every figure leads on to another, so a stack can be made to grow for ever.
	const deepest = 12
	if len(m.stack) == deepest {
		m.stack[1].close()
		m.stack = slices.Delete(m.stack, 1, 2)
	}
	if len(m.stack) > 0 {
		m.top().topic = m.env.Session.Topic
	}
	name, topic := screen.Destination()
	m.env.Session.Topic = cmp.Or(topic, m.env.Session.Topic)
	p := &page{name: name, screen: screen, view: noTopic{m.env}}
	if m.env.Session.Topic != "" || !slices.Contains(needsTopic, name) {
		p.view = m.newView(screen)
	}
	var ctx context.Context
	ctx, p.close = context.WithCancel(context.WithValue(m.env.Life, pageKey{}, p))
	m.stack = append(m.stack, p)
	m.apply(p.view.Start(ctx))
}

func (m *model) pop() {
	m.top().close()
	m.stack = m.stack[:len(m.stack)-1]
	m.uncover()
}

func (m *model) uncover() {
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
	// A pause belongs to the screens that show it. A recording's clock stays as it is.
	if m.env.Live() {
		m.env.Source.SetPaused(false)
	}
}

func (m *model) showTab(name views.Name) { m.showScreen(views.Show{Tab: name}) }

// visitTab is showTab for the user, who finds Tail's search as it was left.
func (m *model) visitTab(name views.Name) {
	at := slices.IndexFunc(m.stack, func(p *page) bool { return p.name == views.Search })
	if at > 0 && m.stack[0].name == views.Tail && name != views.Tail {
		if m.search != nil {
			m.search.close()
		}
		m.search = m.stack[at]
		m.stack = slices.Delete(m.stack, at, at+1)
	}
	m.showTab(name)
	if name == views.Lessons && m.env.Hosting && m.controller.Panel() == nil {
		m.push(views.Open{View: views.Room})
	}
	if m.search == nil || name != views.Tail {
		return
	}
	if search, ok := m.search.screen.(views.OpenSearch); ok && slices.Contains(search.Query.Topics, m.env.Session.Topic) {
		m.top().topic, m.search.topic = m.env.Session.Topic, m.env.Session.Topic
		m.stack, m.search = append(m.stack, m.search), nil
		m.uncover()
	}
}

func (m *model) showScreen(target views.Show) {
	m.closeAll()
	if target.Front() != target.Tab || target.Top == nil {
		m.push(views.Open{View: target.Tab})
	}
	if target.Top != nil {
		m.push(target.Top)
	}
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
	if !n.env.Live() {
		return feedback.Note("No topic has been polled up to this moment of the recording.", width)
	}
	if cluster := n.env.Session.Cluster; cluster.Err != nil {
		return feedback.Failure(n.env, cluster.Err, width)
	}
	return feedback.Note("No topic is chosen. Press "+n.env.Key(keymap.ChooseTopic)+" to choose one, or "+n.env.Key(keymap.ShowTopics)+" to look through them.", width)
}
