// Package ui is the root of the terminal UI: the tabs, the stack of views, the dialogs and the status lines.
package ui

import (
	"cmp"
	"io"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"batchscope/kafka"
	"batchscope/kafka/producer"
	"batchscope/kafka/traffic/live"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/actions/browsing"
	"batchscope/views/lesson"
)

// model owns no screen's logic: it routes keys and deliveries, and applies the effects that come back.
type model struct {
	env        *views.Env
	options    Options
	look       look
	theme      *themes.Theme
	controller *lesson.Controller
	probe      backgroundProbe
	console    console
	tty        *tty
	// One of these is set.
	live   *live.Source
	replay *replay

	width, height int
	// frame is the last that was drawn, for finding what a click is on.
	frame []themes.Line
	stack []*page
	// search is the one that was open on Tail when the user went to another tab.
	search *page
	dialog dialog
	// behindMenu has what has arrived since the menu was opened.
	behindMenu []views.Delivery
	notices    notices
	// sawLessons means that the user has been to the lessons, and need not be offered one.
	sawLessons bool
	// injections await the batch that an armed fault meets, one for each producer's queue.
	injections map[*producer.SendQueue]*views.Request
	// commands gathers what the effects of one message have started.
	commands []tea.Cmd
}

func (m *model) watchCluster() {
	m.env.Polls.WatchInBackground(m.env.Life)
	m.env.ClusterPoll = kafka.PollPaced(m.env.Life, clusterPace, m.env.Polls.Metadata)
	m.apply(views.Subscribe(m.env.Life, m.env.ClusterPoll.Feed, func(reading kafka.Reading[kafka.Metadata]) {
		m.env.Session.Cluster = reading
		if reading.Err == nil {
			m.env.Fleet.Notice(reading.Value)
			limitGarbage(reading.Value)
		}
	}))
	m.apply(views.React(m.env.Life, m.env.Fleet.Failures, views.Fail))
	// A schema that arrives needs only a new frame.
	m.apply(views.Subscribe(m.env.Life, m.env.Schemas.Feed, func(int64) {}))
}

func (m *model) Init() tea.Cmd {
	if m.env.Live() {
		m.watchCluster()
		m.apply(m.controlBrokers(m.options.Nodes))
		m.live.WatchReplication(m.env.Life)
		m.apply(browsing.Recall(m.env))
		m.openFirst(m.options.View)
		m.apply(m.controller.WatchRoom())
	} else {
		m.showTab(cmp.Or(m.options.View, m.replay.firstView()))
		m.apply(views.WatchSource(m.env.Life, m.replay, m.followReplay))
	}
	notes := m.options.Warnings
	if m.replay != nil && m.replay.Mark != nil {
		notes = append([]string{m.replay.Mark.Text}, notes...)
	}
	if len(notes) > 0 {
		m.apply(views.Notice{Level: views.Result, Text: strings.Join(notes, " · ")})
	}
	if m.tty.mouse.Load() {
		m.apply(views.Command(tea.EnableMouseCellMotion))
	}
	if m.options.AskBackground {
		m.apply(m.emit(ansi.RequestBackgroundColor))
	}
	return m.started()
}

// clusterPace asks a large cluster for all its partitions less often: every 52 s for 50,000.
func clusterPace(metadata kafka.Metadata) time.Duration {
	return 2*time.Second + time.Duration(partitionCount(metadata))*time.Millisecond
}

func partitionCount(metadata kafka.Metadata) (count int) {
	for _, topic := range metadata.Topics {
		count += len(topic.Partitions)
	}
	return count
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.describeScreen()
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.KeyMsg:
		m.readKey(msg)
	case tea.MouseMsg:
		m.readMouse(msg)
	case views.Delivery:
		m.deliver(msg)
	}
	// The menu may have closed.
	m.redeliver(&m.behindMenu)
	return m, m.started()
}

func (m *model) started() tea.Cmd {
	commands := m.commands
	m.commands = nil
	return tea.Batch(commands...)
}

// deliver holds back what is for a covered view, whose feeds and polls then pause.
// While the menu is open it holds back everything, so that the menu's actions still apply to what it names.
func (m *model) deliver(delivery views.Delivery) {
	_, inMenu := m.dialog.(*menu)
	owner, owned := delivery.Context.Value(pageKey{}).(*page)
	switch {
	case delivery.Context.Err() != nil:
	case inMenu:
		m.behindMenu = append(m.behindMenu, delivery)
	case owned && owner != m.top() && owner != m.underSheet():
		owner.held = append(owner.held, delivery)
	default:
		m.apply(delivery.Apply())
	}
}

// redeliver tries the deliveries in a queue again, and empties it first.
func (m *model) redeliver(queue *[]views.Delivery) {
	held := *queue
	*queue = nil
	for _, delivery := range held {
		m.deliver(delivery)
	}
}

func (m *model) apply(effect views.Effect) {
	switch effect := effect.(type) {
	case views.All:
		for _, one := range effect {
			m.apply(one)
		}
	case views.Command:
		m.commands = append(m.commands, tea.Cmd(effect))
	case views.Exec:
		m.commands = append(m.commands, m.tty.run(effect))
	case views.Screen:
		m.push(effect)
	case views.Show:
		// A question or a prompt belongs to the screen that is going.
		m.closeDialog()
		m.showScreen(effect)
	case views.Close:
		if len(m.stack) > 1 {
			m.pop()
		}
	case views.Notice:
		effect.Shown = effect.Shown || effect.Narrated && m.showsPicture()
		m.apply(m.notices.add(m.env.Life, effect))
	case views.Pick:
		m.dialog = newPicker(effect, m.closeDialog)
	case views.PickFault:
		m.apply(m.pickFault(m.faultTargetOf(effect.Client)))
	case views.Prompt:
		m.dialog = m.newPrompt(effect)
	case views.Confirm:
		m.dialog = m.newQuestion(effect)
	case views.Copy:
		m.apply(m.emit(ansi.SetSystemClipboard(effect.Text)))
	}
}

func (m *model) closeDialog() { m.dialog = nil }

// emit writes a sequence that draws nothing. It is one write, so it cannot land inside a frame.
func (m *model) emit(sequence string) views.Effect {
	return views.Await(m.env.Life, func() error {
		_, err := io.WriteString(m.tty.output, sequence)
		return err
	}, views.Fail)
}
