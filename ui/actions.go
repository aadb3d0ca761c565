package ui

import (
	"cmp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"batchscope/kafka/settings"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/ui/parts"
	"batchscope/ui/text"
	"batchscope/views"
)

// rootBindings is what can be done on every screen.
func (m *model) rootBindings() []views.Binding {
	bindings := []views.Binding{
		views.Bind(keymap.ChooseTopic, func() views.Effect { return parts.PickTopic(m.env, "Topic", m.showTopic) }),
		views.Bind(keymap.Messages, m.notices.list),
		views.Bind(keymap.Theme, m.pickTheme),
		views.Bind(keymap.Palette, m.palette),
		views.Do(keymap.Help, func() { m.dialog = &help{keys: m.env.Keys, bindings: m.bindings(), close: m.closeDialog} }),
		views.Bind(keymap.Quit, m.quit),
		m.opener(keymap.Brokers, views.Brokers), m.opener(keymap.Consumers, views.Consumers),
		m.opener(keymap.Configs, views.Configs).Unless(m.env.Session.Topic == "", "choose a topic first"),
	}
	for _, tab := range tabs {
		bindings = append(bindings, views.Do(tab.action, func() { m.showTab(tab.view) }))
	}
	bindings = append(bindings, m.producerBindings()...)
	for i := range bindings {
		bindings[i].Quiet = true
	}
	if len(m.stack) > 1 {
		bindings = append(bindings, views.Do(keymap.Back, m.pop))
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
			Label: cmp.Or(binding.Help, entry.Help), Detail: binding.Off, Key: m.env.Key(binding.Action), Run: func() views.Effect { return m.perform(binding) },
		})
	}
	return options
}

func (m *model) palette() views.Effect {
	offered := slices.DeleteFunc(m.bindings(), func(b views.Binding) bool {
		return b.Action == keymap.Palette || slices.Contains(views.Movements, b.Action)
	})
	options := append(m.asOptions(offered), parts.TopicOptions(m.env, m.showTopic)...)
	for _, setting := range settings.ProducerCatalog {
		options = append(options, views.Option{Label: setting.Name, Detail: "producer setting", Run: func() views.Effect {
			return views.Open{View: views.Settings, Setting: setting.Name}
		}})
	}
	for _, setting := range settings.ConsumerCatalog {
		options = append(options, views.Option{Label: setting.Name, Detail: "consumer setting", Run: func() views.Effect {
			return views.Open{View: views.ConsumerSettings, Setting: setting.Name}
		}})
	}
	return views.Pick{Title: "Actions, topics and settings", Options: options}
}

func (m *model) pickTheme() views.Effect {
	pick := views.Pick{Title: "Theme"}
	for _, name := range themes.Names {
		pick.Options = append(pick.Options, views.Option{Label: name, Run: func() views.Effect {
			m.options.Theme = name
			m.restyle()
			return nil
		}})
	}
	pick.Options[0].Detail = "suits the terminal's own background"
	return pick
}

func (m *model) restyle() { m.theme = themes.New(m.options.Theme, m.options.Terminal) }

const quitQuestion = "Quit now?"

// quit asks first if the producer has work in hand. Asking to quit again is a yes.
func (m *model) quit() views.Effect {
	leave := func() views.Effect { return views.Command(tea.Quit) }
	var unfinished []string
	for _, job := range m.env.Outbox.Jobs() {
		unfinished = append(unfinished, "stop "+job)
	}
	if records := m.env.Outbox.Unsettled(); records > 0 {
		unfinished = append(unfinished, "flush "+text.Plural(records, "buffered record"))
	}
	if txn := m.env.Producer.Status().Transaction; txn.Open() {
		unfinished = append(unfinished, "abort the open transaction "+txn.ID)
	}
	if asking, ok := m.dialog.(question); len(unfinished) == 0 || ok && asking.Question == quitQuestion {
		return leave()
	}
	return views.Confirm{Question: quitQuestion, Detail: "batchscope will first " + strings.Join(unfinished, ", then ") + ".", Yes: leave}
}
