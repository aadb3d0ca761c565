package ui

import (
	"slices"
	"strings"

	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/widget"
)

// navigation is the row of tabs and the row of views. On a short terminal a lesson needs that second row,
// and the view's name follows the tabs.
func (m *model) navigation() []themes.Line {
	const roomyRows = 28
	if m.panel() == nil || m.height >= roomyRows {
		return []themes.Line{m.tabLine(m.width), m.viewLine()}
	}
	var here themes.Line
	if name := m.top().name; name != tabOf(m.placeName()).main().name {
		here = themes.Line{themes.Muted.Of(" › "), themes.Strong.Of(m.env.Language.T(name.Title()))}
	}
	return []themes.Line{append(m.tabLine(m.width-widget.Width(here)), here...)}
}

// tabLine names all seven tabs. Where there is little room, the spaces give way first, and then the keys.
func (m *model) tabLine(width int) themes.Line {
	var line themes.Line
	for _, spacing := range []tabSpacing{{2, " ", true}, {1, " ", true}, {1, "", true}, {1, "", false}} {
		line = m.tabLabels(spacing)
		if widget.Width(line) <= width {
			break
		}
	}
	return line
}

type tabSpacing struct {
	between  int
	afterKey string
	keys     bool
}

func (m *model) tabLabels(spacing tabSpacing) themes.Line {
	var line themes.Line
	// The open tab's brackets take the place of a space on each side, so that no name moves.
	gap := 1
	for _, t := range tabs {
		key := ""
		if spacing.keys {
			key = m.env.Keys.Key(t.main().action, false) + spacing.afterKey
		}
		title := t.main().name.Title()
		if t.has(m.placeName()) {
			badge := themes.Badge.Line("[" + key + m.env.Language.T(title) + "]")
			line = slices.Concat(line, themes.Line{widget.Space(gap - 1)}, widget.Clickable(badge, t.main().action, 1))
			gap = spacing.between - 1
		} else {
			line = slices.Concat(line, themes.Line{widget.Space(gap)}, m.viewLabel(t.main(), key, title))
			gap = spacing.between
		}
	}
	return line
}

// viewLabel names a tab or a view that is not open. Its key is faint while that would be typed into a field.
func (m *model) viewLabel(view listedView, key, title string) themes.Line {
	title = m.env.Language.T(title)
	_, typing := m.typist()
	var label themes.Line
	switch {
	case !m.available(view.name):
		label = themes.Faint.Line(key + title)
	case typing:
		label = themes.Line{themes.Faint.Of(key), themes.Muted.Of(title)}
	default:
		label = themes.Line{themes.Accent.Of(key), themes.Muted.Of(title)}
	}
	return widget.Clickable(label, view.action, 1)
}

// viewLine is the rule under the tabs. It says where in the tab the user is, and how to get elsewhere from there.
func (m *model) viewLine() themes.Line {
	const leastFill = 2
	left := m.whereabouts()
	var right themes.Line
	for _, way := range m.ways() {
		if widget.Width(left)+leastFill+widget.Width(right)+widget.Width(way) <= m.width {
			right = slices.Concat(way, themes.Faint.Line("─"), right)
		}
	}
	fill := strings.Repeat("─", max(0, m.width-widget.Width(left)-widget.Width(right)))
	return slices.Concat(left, themes.Faint.Line(fill), right)
}

// whereabouts lists the tab's views, or else the path to a screen that was opened from one of them.
func (m *model) whereabouts() themes.Line {
	lang := m.env.Language
	here := tabOf(m.top().name)
	typist, isTypist := m.top().view.(views.Typist)
	switch {
	case here == nil:
		return m.path()
	case len(here) > 1:
		return m.viewLabels(here)
	case isTypist && typist.Typing() && m.dialog == nil:
		back := m.env.Keys.Key(keymap.Back, true)
		return themes.Line{themes.Faint.Of("─ "), themes.Warn.Of(lang.Tf("You are typing. Press %s to stop. ", back))}
	default:
		return themes.Line{themes.Faint.Of("─ "), themes.Muted.Of(lang.T(here[0].purpose) + " ")}
	}
}

func (m *model) viewLabels(t tab) themes.Line {
	line := themes.Faint.Line("─")
	for _, view := range t {
		name := m.env.Language.T(view.label())
		if view.name == m.top().name {
			// A second badge would merge with the tab's above it.
			line = append(line, themes.Accent.Of("["), themes.Strong.Of(name), themes.Accent.Of("]"))
			continue
		}
		label := m.viewLabel(view, "", view.label())
		if key := m.env.Keys.Key(view.action, false); flowTab.has(view.name) && key != "" {
			label = append(label, widget.Clickable(themes.Accent.Line(" ("+key+")"), view.action, 1)...)
		}
		line = slices.Concat(line, themes.Line{widget.Space(1)}, label, themes.Line{widget.Space(1)})
	}
	return line
}

// path keeps its end, and drops the screens at its start if there is no room for them.
func (m *model) path() themes.Line {
	lang := m.env.Language
	line := themes.Line{themes.Strong.Of(lang.T(m.top().name.Title())), widget.Space(1)}
	for _, p := range slices.Backward(m.stack[m.place() : len(m.stack)-1]) {
		if widget.Width(line) > m.width/3 {
			line = slices.Insert(line, 0, themes.Muted.Of("… › "))
			break
		}
		line = slices.Insert(line, 0, themes.Muted.Of(lang.T(p.name.Title())+" › "))
	}
	return slices.Insert(line, 0, themes.Faint.Of("─ "))
}

// ways lists the ways on from this screen, the most needed first.
func (m *model) ways() []themes.Line {
	lang := m.env.Language
	if m.dialog != nil {
		return nil
	}
	var ways []themes.Line
	if len(m.stack) > 1 && !m.viewBinds(keymap.Back) {
		name := m.stack[len(m.stack)-2].name
		below := lang.T(name.Title())
		if flowTab.has(m.top().name) {
			below = lang.T(listedView{name: name}.label())
		}
		ways = append(ways, cells.Hint(m.env.Key(keymap.Back), lang.Tf("back to %s", below), keymap.Back))
	}
	if m.offersFirstLesson() {
		offer := lang.Tf(" New to Kafka? Press %s for lesson 0. ", m.env.Key(keymap.ShowLessons))
		if m.width < usualWidth {
			offer = lang.Tf(" Press %s for lesson 0. ", m.env.Key(keymap.ShowLessons))
		}
		ways = append(ways, widget.Clickable(themes.Good.Line(offer), keymap.ShowLessons, 1))
	}
	if name := m.top().name; m.env.Live() && len(tabOf(name)) > 1 && !flowTab.has(name) {
		keys := m.env.Key(keymap.Less) + " " + m.env.Key(keymap.More)
		if m.viewBinds(keymap.More) {
			keys = m.env.Key(keymap.NextView)
		}
		ways = append(ways, cells.Hint(keys, lang.T("switch view"), keymap.NextView))
	}
	return ways
}

// viewBinds reports whether the view on screen has its own use for an action.
func (m *model) viewBinds(action keymap.Action) bool {
	return slices.ContainsFunc(m.top().view.Bindings(), func(b views.Binding) bool {
		return b.Action == action && b.Run != nil
	})
}

// offersFirstLesson is true on the embedded cluster's first screen, until the user has seen the lessons.
func (m *model) offersFirstLesson() bool {
	return m.env.Sandbox && !m.sawLessons && m.top().name == views.Flow
}
