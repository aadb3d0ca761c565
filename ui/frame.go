package ui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/traffic/event"
	"batchscope/keymap"
	"batchscope/state/configfile"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/widget"
)

// Screens are laid out for 80×24, and lose detail down to this.
const leastWidth, leastHeight = 60, 18

func (m *model) View() string {
	if m.width == 0 {
		return ""
	}
	if m.width < leastWidth || m.height < leastHeight {
		complaint := fmt.Sprintf("The terminal is %d×%d. batchscope needs %d×%d, and every screen fits 80×24.", m.width, m.height, leastWidth, leastHeight)
		return widget.Paint(m.theme, widget.Wrap(themes.Warn, complaint, m.width), m.width, m.height)
	}
	m.chooseLanguage()
	head := []themes.Line{m.statusLine(), m.tabLine()}
	notice := m.notices.render(m.env.Language, m.width)
	foot := append(notice[:min(len(notice), m.height/3)], m.hintLine())
	height := m.height - len(head) - len(foot)
	body := m.body(height)
	m.frame = slices.Concat(head, body, foot)
	return widget.Paint(m.theme, m.frame, m.width, m.height)
}

// body sets a lesson's panel beside the screen where there is room, and else below it. No dialog covers the panel.
func (m *model) body(height int) []themes.Line {
	const besideFrom, panelCells, leastRows = 140, 52, 5
	panel := m.panel()
	switch {
	case panel == nil:
		return m.screen(m.width, height)
	case m.width >= besideFrom:
		lines, guide := m.screen(m.width-panelCells, height), widget.Pad(panel.Render(panelCells-1, height), height)
		for i := range lines {
			lines[i] = slices.Concat(widget.Fit(lines[i], m.width-panelCells), themes.Faint.Line("│"), guide[i])
		}
		return lines
	}
	guide := widget.Clip(m.env.Language, panel.Render(m.width, height), max(2, height-leastRows))
	return append(m.screen(m.width, height-len(guide)), guide...)
}

func (m *model) screen(width, height int) []themes.Line {
	const leastAboveSheet = 8
	var lines []themes.Line
	if above := m.underSheet(); above != nil {
		sheet := m.top().view.(views.Sheet).RenderSheet(width)
		if rows := height - len(sheet); rows >= leastAboveSheet {
			lines = append(widget.Unclickable(widget.Pad(above.view.Render(width, rows), rows)), sheet...)
		}
	}
	if lines == nil {
		lines = widget.Pad(m.top().view.Render(width, height), height)
	}
	if m.dialog != nil {
		lines = widget.Unclickable(lines)
		sheet := m.dialog.Render(m.env.Language, width, height)
		copy(lines[max(0, height-len(sheet)):], sheet)
	}
	return lines
}

func (m *model) statusLine() themes.Line {
	lang := m.env.Language
	if !m.env.Live() {
		return m.replayStatus()
	}
	cluster := m.env.Session.Cluster
	name := themes.Plain.Of(m.env.Cluster.Config().Brokers[0])
	if profile := m.options.Profile; m.env.Sandbox {
		name.Text = lang.T(configfile.EmbeddedProfile)
	} else if profile.Name != "" {
		name = themes.Cluster.Of(" " + profile.Name + " ")
	}
	health := themes.Muted.Of(" · " + lang.Plural(int64(len(cluster.Value.Brokers)), "broker"))
	if kafka.IsRefused(cluster.Err) {
		health = themes.Bad.Of(" · refused")
	} else if cluster.Err != nil {
		health = themes.Bad.Of(lang.T(" · unreachable"))
	} else if cluster.At.IsZero() {
		health = themes.Muted.Of(lang.T(" · connecting"))
	}
	left := themes.Line{themes.Accent.Of(" batchscope  "), name, health}
	right := m.badges()
	// The topic gives way before the cluster's name does: a wrong cluster is the worse mistake.
	room := max(12, m.width-3-widget.Width(left)-widget.Width(right))
	return widget.Spread(left, append(right, widget.Cut(m.topicName(), room)...), m.width-1)
}

func (m *model) topicName() themes.Line {
	session := m.env.Session
	_, listed := session.Cluster.Value.Find(session.Topic)
	if session.Topic != "" && !session.IsLessonTopic(session.Topic) && !listed && !session.Cluster.At.IsZero() {
		return themes.Bad.Line("unknown topic " + session.Topic)
	}
	return themes.Strong.Line(session.Topic)
}

// badges shows what the producer is doing, or is set to do, on every screen.
func (m *model) badges() themes.Line {
	lang := m.env.Language
	var line themes.Line
	add := func(role themes.Role, badge string) { line = append(line, role.Of(badge), widget.Space(2)) }
	if panel := m.controller.Panel(); panel != nil && panel.Badge() != "" {
		add(themes.Warn, panel.Badge())
	}
	if badge := m.controller.RoomBadge(); badge.Text != "" {
		add(badge.Role, badge.Text)
	}
	if unverified := m.env.Cluster.Unverified(); unverified != "" {
		add(themes.Bad, unverified)
	}
	if m.env.Cluster.CheckWritable() != nil {
		add(themes.Warn, "read-only")
	}
	if p := m.env.Proxy; p != nil {
		add(themes.Good, "proxy")
		if len(p.Pending()) > 0 {
			add(themes.Warn, "fault armed")
		}
	}
	if on, err := m.live.Recording(); err != nil {
		add(themes.Bad, "recording failed")
	} else if on {
		add(themes.Warn, "● rec")
	}
	// Most throttles are too short to be read while they last.
	const throttleShownFor = 3 * time.Second
	if throttle, ends := m.env.Cluster.Throttled(); time.Since(ends) < throttleShownFor {
		add(themes.Warn, "throttled "+lang.Duration(throttle.For))
	}
	// A lesson's own words say what its clients are doing, and its topic needs the room.
	if m.env.Session.IsLessonTopic(m.env.Session.Topic) {
		if !m.env.Producer.Status().Fault.Idle() {
			add(themes.Warn, lang.T("fault armed"))
		}
		return line
	}
	if traffic := m.env.SendQueue.Traffic(); traffic != nil {
		badge := "▶ sending"
		if traffic.Rate() > 0 {
			badge = "▶ " + lang.Rate(traffic.Rate()) + "/s"
		}
		if traffic.Topic != m.env.Session.Topic {
			badge += " to " + traffic.Topic + ";"
		}
		add(themes.Good, badge)
	}
	if running := m.env.Consumers.Snapshot().Running(); running > 0 {
		add(themes.Good, lang.Plural(int64(running), "consumer"))
	}
	status := m.env.Producer.Status()
	if !status.Fault.Idle() {
		name, _, _ := strings.Cut(status.Fault.String(), "=")
		add(themes.Warn, name+" armed")
	}
	switch txn := status.Transaction; {
	case txn.State == event.InTransaction && time.Since(txn.Began) > txn.Timeout:
		add(themes.Bad, "txn past its timeout")
	case txn.State == event.InTransaction:
		add(themes.Warn, "txn open: "+lang.Count(int64(txn.Records)+status.Buffered))
	case txn.State == event.MustAbort:
		add(themes.Bad, "txn must abort")
	case txn.State == event.Fenced:
		add(themes.Bad, "fenced")
	}
	return line
}

// tabLine leaves the last tabs their keys alone, as far as the name of the view in front needs the room.
func (m *model) tabLine() themes.Line {
	lang := m.env.Language
	var line, trail themes.Line
	crumb := func(p *page) themes.Line {
		return themes.Line{themes.Muted.Of(" › "), themes.Plain.Of(lang.T(string(p.name)))}
	}
	room := m.width
	if len(m.stack) > 1 {
		room -= widget.Width(crumb(m.top()))
	}
	for named := len(tabs); named > 0 && (line == nil || widget.Width(line) > room); named-- {
		line = nil
		for i, tab := range m.tabs() {
			key := m.env.Key(tab.action)
			label := themes.Accent.Line(" " + key)
			if tab.view == m.stack[0].name {
				label = themes.Line{widget.Space(min(1, i)), themes.Badge.Of("[" + key + " " + lang.T(tab.title) + "]")}
			} else if i < named {
				label = append(label, themes.Muted.Of(" "+lang.T(tab.title)))
			}
			if m.width >= 90 {
				label = append(label, widget.Space(1))
			}
			line = append(line, widget.Clickable(label, tab.action, 1)...)
		}
	}
	for _, p := range slices.Backward(m.stack[1:]) {
		if widget.Width(line)+widget.Width(trail)+widget.Width(crumb(p)) > m.width {
			break
		}
		trail = append(crumb(p), trail...)
	}
	return append(line, trail...)
}

// hintLine shows as many of the useful keys as fit, and always the ways back and to the help.
func (m *model) hintLine() themes.Line {
	_, typing := m.typist()
	var hints, closing []themes.Line
	urgent := m.urgentActions()
	bindings := m.bindings()
	if m.guided() && m.panel().Hinted() != nil {
		// Stepping comes straight after going on.
		hinted := m.panel().Hinted()
		urgent = []keymap.Action{keymap.LastProblem, keymap.More, keymap.Less, keymap.Open}
		bindings = slices.DeleteFunc(bindings, func(b views.Binding) bool { return !slices.Contains(hinted, b.Action) })
	}
	slices.SortStableFunc(bindings, func(a, b views.Binding) int { return slices.Index(urgent, b.Action) - slices.Index(urgent, a.Action) })
	for _, binding := range bindings {
		key := m.env.Keys.Key(binding.Action, typing)
		hint := cells.Hint(key, m.env.Language.T(binding.Hint), binding.Action)
		switch {
		case key == "" || binding.Off != "":
		case binding.Action == keymap.Back && !binding.Quiet:
			closing = slices.Insert(closing, 0, hint)
		case m.dialog == nil && (binding.Action == keymap.Help || binding.Action == keymap.Quit && !typing && len(m.stack) == 1):
			closing = append(closing, hint)
		case !binding.Quiet || slices.Contains(urgent, binding.Action):
			hints = append(hints, hint)
		}
	}
	var line themes.Line
	end := slices.Concat(closing...)
	for _, hint := range hints {
		if widget.Width(line)+widget.Width(hint)+widget.Width(end) > m.width {
			break
		}
		line = append(line, hint...)
	}
	return append(line, end...)
}

// urgentActions lead the hints on every screen, the last first: they end something that the user has left running.
func (m *model) urgentActions() (actions []keymap.Action) {
	if !m.env.Live() {
		return nil
	}
	if m.env.SendQueue.Traffic() != nil {
		actions = append(actions, keymap.Traffic)
	}
	switch m.env.Producer.Status().Transaction.State {
	case event.InTransaction:
		actions = append(actions, keymap.Abort, keymap.Commit)
	case event.MustAbort:
		actions = append(actions, keymap.Abort)
	case event.Fenced:
		actions = append(actions, keymap.Recover)
	}
	return actions
}
