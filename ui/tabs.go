package ui

import (
	"slices"

	"batchscope/keymap"
	"batchscope/views"
)

// listedView is a view that has its name in the frame.
type listedView struct {
	name   views.Name
	action keymap.Action
	// purpose is shown in place of the row of views, in a tab that has no other view.
	purpose string
	// main marks the view that gives the tab its title and its key, where that is not the first.
	main bool
}

// tab is a group of views.
type tab []listedView

var tabs = []tab{
	{
		{name: views.Map, action: keymap.ShowMap},
		{name: views.Flow, action: keymap.ShowFlow, main: true},
		{name: views.Sequence, action: keymap.ShowSequence},
		{name: views.Apps, action: keymap.ShowApps},
	},
	{
		{name: views.Topics, action: keymap.ShowTopics},
		{name: views.Partitions, action: keymap.ShowPartitions},
		{name: views.Brokers, action: keymap.Brokers},
		{name: views.Configs, action: keymap.Configs},
		{name: views.Transactions, action: keymap.Transactions},
	},
	{{name: views.Compose, action: keymap.ShowCompose, purpose: "Write a record, send it, and see where it goes"}},
	{
		{name: views.Tail, action: keymap.ShowTail},
		{name: views.Journey, action: keymap.ShowJourney},
	},
	{{name: views.Batches, action: keymap.ShowBatches, purpose: "The topic's batches, as the brokers store them"}},
	{
		{name: views.Groups, action: keymap.ShowGroups},
		{name: views.Consumers, action: keymap.Consumers},
	},
	{
		{name: views.Lessons, action: keymap.ShowLessons},
		{name: views.Room, action: keymap.ShowRoom},
	},
}

// label is the view's name in the row of views. The tab called Flow has more than the flow of one topic.
func (v listedView) label() string {
	if v.name == views.Flow {
		return "Topic"
	}
	return v.name.Title()
}

// main is the view that gives the tab its title and its key.
func (t tab) main() listedView {
	return t[max(0, slices.IndexFunc(t, func(v listedView) bool { return v.main }))]
}

func (t tab) index(name views.Name) int {
	return slices.IndexFunc(t, func(v listedView) bool { return v.name == name })
}

func (t tab) has(name views.Name) bool { return t.index(name) >= 0 }

// tabOf returns the tab that lists a view, or nil.
func tabOf(name views.Name) tab {
	for _, t := range tabs {
		if t.has(name) {
			return t
		}
	}
	return nil
}

// flowTab has the views that share one clock, so that a pause holds across them. Each has a digit of its own.
var flowTab = tabOf(views.Flow)

// ViewNames lists the views that the UI can open on.
func ViewNames() []string {
	var names []string
	for _, view := range slices.Concat(tabs...) {
		names = append(names, string(view.name))
	}
	return names
}

var replayViews = []views.Name{views.Map, views.Flow, views.Groups, views.Sequence, views.Apps}

// ReplayViewNames lists the views that a recording can open on.
func ReplayViewNames() (names []string) {
	for _, name := range replayViews {
		names = append(names, string(name))
	}
	return names
}

func (m *model) available(name views.Name) bool {
	return m.env.Live() || slices.Contains(replayViews, name)
}

// place is the index in the stack of the view that the frame marks: the listed one that is nearest to the top.
func (m *model) place() int {
	for i, p := range slices.Backward(m.stack) {
		if tabOf(p.name) != nil {
			return i
		}
	}
	return 0
}

func (m *model) placeName() views.Name { return m.stack[m.place()].name }

// viewBindings opens each listed view, and moves between the views of the present tab.
func (m *model) viewBindings() []views.Binding {
	var bindings []views.Binding
	for _, view := range slices.Concat(tabs...) {
		open := views.Do(view.action, func() { m.visit(view.name) })
		bindings = append(bindings, open.Unless(!m.available(view.name), "a recording does not contain this"))
	}
	here := m.top().name
	siblings := slices.DeleteFunc(slices.Clone(tabOf(here)), func(v listedView) bool { return !m.available(v.name) })
	if len(siblings) < 2 {
		return bindings
	}
	step := func(action keymap.Action, by int) views.Binding {
		next := siblings[(siblings.index(here)+by+len(siblings))%len(siblings)]
		return views.Do(action, func() { m.stepTo(next.name) })
	}
	// A view's own bindings come first, so the plain arrows get here only if the view has no use for them.
	return append(bindings, step(keymap.NextView, 1), step(keymap.PreviousView, -1),
		step(keymap.More, 1).Means("", m.env.Keys.Entry(keymap.NextView).Help),
		step(keymap.Less, -1).Means("", m.env.Keys.Entry(keymap.PreviousView).Help))
}

// stepTo goes to another view of the tab. Esc then leads back to where the steps began, not through each view passed.
// The views of the Flow tab stay open, to keep their place in a pause.
func (m *model) stepTo(name views.Name) {
	if len(m.stack) > 1 && !flowTab.has(name) && tabOf(name).has(m.stack[len(m.stack)-2].name) {
		m.pop()
	}
	m.goTo(name)
}

// visit does what the key of a listed view asks for. A digit starts afresh, and any other key leaves a way back.
func (m *model) visit(name views.Name) {
	switch {
	case flowTab.has(name) && flowTab.has(m.placeName()):
		m.goTo(name)
	case flowTab.has(name) || tabOf(name).main().name == name:
		m.visitTab(name)
	default:
		m.goTo(name)
	}
}

// goTo returns to the nearest view of that name on the stack, or else opens it on top.
func (m *model) goTo(name views.Name) {
	if !m.isOpen(name) {
		m.push(views.Open{View: name})
		return
	}
	for m.top().name != name {
		m.pop()
	}
}

func (m *model) isOpen(name views.Name) bool {
	return slices.ContainsFunc(m.stack, func(p *page) bool { return p.name == name })
}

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
	search, ok := m.search.screen.(views.OpenSearch)
	if ok && search.Query.Has(m.env.Session.Topic) {
		m.top().topic = m.env.Session.Topic
		m.search.topic = m.env.Session.Topic
		m.stack = append(m.stack, m.search)
		m.search = nil
		m.uncover()
	}
}

// showView opens a listed view afresh, with the first view of its tab to go back to.
func (m *model) showView(name views.Name) {
	first := tabOf(name).main().name
	if name == first || flowTab.has(name) {
		m.showTab(name)
		return
	}
	m.showScreen(views.Show{Tab: first, Top: views.Open{View: name}})
}

func (m *model) openFirst(name views.Name) {
	switch {
	case name != "":
	case m.env.Sandbox:
		name = views.Flow
	case m.env.Session.Topic != "":
		name = views.Tail
	default:
		name = views.Topics
	}
	m.showView(name)
}

// showTopic opens the present view on another topic. The list of topics gives way to that topic's partitions.
func (m *model) showTopic(topic string) views.Effect {
	m.env.Session.Topic = topic
	if view, ok := m.top().view.(views.Retargeter); ok {
		return view.Retarget()
	}
	name := m.placeName()
	if name == views.Topics {
		name = views.Partitions
	}
	m.showView(name)
	return nil
}
