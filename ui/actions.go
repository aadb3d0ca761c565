package ui

import (
	"cmp"
	"slices"

	"batchscope/kafka/config/settings"
	"batchscope/keymap"
	"batchscope/views"
	"batchscope/views/actions/topicadmin"
	"batchscope/views/words/glossary"
)

// rootBindings is what can be done on every screen.
func (m *model) rootBindings() []views.Binding {
	bindings := []views.Binding{
		views.Bind(keymap.Messages, m.notices.list),
		views.Bind(keymap.Glossary, func() views.Effect { return glossary.Pick(m.env.Language) }),
		views.Bind(keymap.Theme, m.pickTheme),
		views.Bind(keymap.Mouse, m.toggleMouse),
		views.Bind(keymap.Palette, m.palette),
		views.Do(keymap.Help, func() { m.dialog = &help{keys: m.env.Keys, bindings: m.bindings(), close: m.closeDialog} }),
		views.Bind(keymap.Quit, m.quit), m.suspendBinding(), m.opener(keymap.WireLog, views.Wire),
	}
	for _, tab := range m.tabs() {
		bindings = append(bindings, views.Do(tab.action, func() { m.visitTab(tab.view) }))
	}
	if m.env.Live() {
		bindings = slices.Concat(bindings, m.clusterBindings(), m.producerBindings())
	} else {
		bindings = append(bindings, m.replayBindings()...)
	}
	for i := range bindings {
		bindings[i].Quiet = true
	}
	if len(m.stack) > 1 {
		bindings = append(bindings, views.Do(keymap.Back, m.pop))
	}
	return bindings
}

func (m *model) clusterBindings() []views.Binding {
	bindings := []views.Binding{
		views.Bind(keymap.ChooseTopic, func() views.Effect { return topicadmin.PickTopic(m.env, "Topic", m.showTopic) }),
		views.Bind(keymap.Cluster, m.pickCluster).Unless(len(m.options.Config.Profiles) == 0, "there are no profiles in "+m.options.Config.Path).
			Unless(m.env.Proxy != nil, "the proxy's clients are connected to this one"),
		m.opener(keymap.Brokers, views.Brokers), m.opener(keymap.Transactions, views.Transactions), m.opener(keymap.Consumers, views.Consumers),
		m.opener(keymap.Configs, views.Configs).Unless(m.env.Session.Topic == "", "choose a topic first"),
		views.Bind(keymap.Code, m.showCode).Unless(m.env.Session.Topic == "", "choose a topic first").Unless(m.top().name == views.Code, "it is on screen"),
	}
	above := []views.Name{views.Wire, views.Trace, views.Group}
	if name := m.top().name; slices.Contains(replayViews, name) || slices.Contains(above, name) {
		bindings = append(bindings, views.Bind(keymap.Export, m.askRecordingPath).Means("save", "Save the last minutes as a recording"))
	}
	return bindings
}

// opener offers a view that makes no sense twice on the stack.
func (m *model) opener(action keymap.Action, name views.Name) views.Binding {
	return views.Bind(action, func() views.Effect {
		at := slices.IndexFunc(m.stack, func(p *page) bool { return p.name == name })
		if at < 0 {
			return views.Open{View: name}
		}
		for len(m.stack) > at+1 {
			m.pop()
		}
		return nil
	})
}

func (m *model) asOptions(bindings []views.Binding) []views.Option {
	var options []views.Option
	for _, binding := range bindings {
		entry := m.env.Keys.Entry(binding.Action)
		options = append(options, views.Option{
			Label: cmp.Or(binding.Help, entry.Help), Detail: m.env.Language.T(binding.Off), Key: m.env.Key(binding.Action), Run: func() views.Effect { return m.perform(binding) },
		})
	}
	return options
}

func (m *model) palette() views.Effect {
	offered := slices.DeleteFunc(m.bindings(), func(b views.Binding) bool {
		return b.Action == keymap.Palette || slices.Contains(views.Movements, b.Action)
	})
	if !m.env.Live() {
		return views.Pick{Title: "Actions", Options: m.asOptions(offered)}
	}
	options := append(m.asOptions(offered), topicadmin.TopicOptions(m.env, m.showTopic)...)
	for _, setting := range settings.ProducerCatalog {
		options = append(options, views.Option{Label: setting.Name, Detail: "producer setting", Run: func() views.Effect {
			return views.OpenSettings{Setting: setting.Name}
		}})
	}
	for _, setting := range settings.ConsumerCatalog {
		options = append(options, views.Option{Label: setting.Name, Detail: "consumer setting", Run: func() views.Effect {
			return views.OpenSettings{ForConsumers: true, Setting: setting.Name}
		}})
	}
	return views.Pick{Title: "Actions, topics and settings", Options: options}
}
