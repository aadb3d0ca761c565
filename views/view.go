// Package views is what every screen has in common: the interface that the
// root drives it by, the effects that it asks for, and its subscriptions.
package views

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"batchscope/kafka"
	"batchscope/kafka/admin/connect"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/schema"
	"batchscope/kafka/members"
	"batchscope/kafka/producer"
	"batchscope/kafka/task"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/live"
	"batchscope/kafka/traffic/proxy"
	"batchscope/keymap"
	"batchscope/state"
	"batchscope/state/storage"
	"batchscope/themes"
)

// View is one screen. Its methods run on the UI's goroutine and do no I/O.
type View interface {
	// Start subscribes to what the view shows. ctx ends when the view closes.
	Start(ctx context.Context) Effect
	// Bindings is what can be done now, the most useful first.
	Bindings() []Binding
	Render(width, height int) []themes.Line
}

// Panel stands beside or below every screen. Its bindings come before the screen's.
type Panel interface {
	Bindings() []Binding
	// Render is told the rows that it shares with the screen.
	Render(width, height int) []themes.Line
	// Hinted lists the only actions that have hints, and is nil where all may.
	Hinted() []keymap.Action
	// Badge, if not "", goes in the status line.
	Badge() string
}

// Sheet is a view that may take only the foot of the screen, and leave a picture in view above it.
type Sheet interface {
	RenderSheet(width int) []themes.Line
}

// SettingChooser is a view with its cursor on a setting.
type SettingChooser interface {
	Setting() string
}

// ClientChooser is a view with its cursor on a client.
type ClientChooser interface {
	Client() (client event.Client, chosen bool)
}

// Typist is a view that has text fields.
type Typist interface {
	// Typing reports whether a field has the cursor. Keys that write characters then go to Type.
	Typing() bool
	Type(tea.KeyMsg) Effect
}

// Retargeter is a view that holds the user's work, and so stays open when another topic is chosen.
type Retargeter interface {
	Retarget() Effect
}

// Env is what all views share.
type Env struct {
	// Life ends when the program does. A receipt waits on it, so that it outlives the view that asked.
	Life context.Context
	// Source is what has happened, and Own the name that our producer has in it.
	Source Source
	Own    event.Client
	// Cluster and all that acts on it are nil while a recording is played.
	Cluster *kafka.Cluster
	// Polls is how a screen asks for what has a history: leaders, log ends and groups.
	Polls *live.Polls
	// ClusterPoll keeps Session.Cluster fresh.
	ClusterPoll *kafka.Poller[kafka.Metadata]
	Producer    *producer.Producer
	SendQueue   *producer.SendQueue
	Consumers   *members.Group
	Schemas     *schema.Library
	// Proxy is nil unless one is running.
	Proxy *proxy.Proxy
	// Connect is nil if no Kafka Connect is named.
	Connect *connect.Worker
	Session *state.Session
	Store   *storage.Store
	// Background runs the work that quitting waits for, such as saving a draft or changing a topic.
	Background task.Group
	Keys       keymap.Map
	// Language is English unless a lesson is being given in another language. The root sets it before each message
	// and each frame, so it may be read only on the UI's goroutine.
	Language text.Language
	// Profile and ConnectionFile are those that named the cluster, or "".
	Profile, ConnectionFile string
	// Sandbox means that the cluster is ours alone and ends with the program, so nothing needs confirming.
	Sandbox bool
	// Hosting means that the cluster is ours, and is served to a room.
	Hosting bool
	// InFront reports whether the view that was started with ctx is the one on screen.
	InFront func(ctx context.Context) bool
	// Front names the view on screen and, if that is a SettingChooser, its setting.
	Front func() (view Name, setting string)
	// Rester is the view on screen if it is one, or else nil.
	Rester func() Rester
}

// Key is the key to name in a message about an action.
func (e *Env) Key(action keymap.Action) string { return e.Keys.Key(action, false) }

// Decoder reads a topic's records as the user has chosen, and never waits for the registry.
func (e *Env) Decoder(topic string) decode.Decoder {
	return decode.Decoder{Formats: e.Session.Formats[topic], Schemas: e.Schemas, NonBlocking: true}
}

// Binding offers an action.
type Binding struct {
	Action keymap.Action
	// Run is nil in a binding that only puts one of the root's actions among the hints.
	Run func() Effect
	// Hint and Help, if set, replace the action's own.
	Hint, Help string
	// Writes marks an action that changes the cluster here, though not on every screen.
	Writes bool
	// Quiet keeps the action out of the hints. It stays in the help and the palette.
	Quiet bool
	// Off says why the action cannot be done now.
	Off string
}

// Bind offers an action.
func Bind(action keymap.Action, run func() Effect) Binding { return Binding{Action: action, Run: run} }

// Do offers an action that only changes the view.
func Do(action keymap.Action, run func()) Binding {
	return Bind(action, func() Effect {
		run()
		return nil
	})
}

// Mention puts one of the root's actions among the hints.
func Mention(action keymap.Action) Binding { return Binding{Action: action} }

// As gives the binding another hint.
func (b Binding) As(hint string) Binding {
	b.Hint = hint
	return b
}

// Means says what a general action does on this screen.
func (b Binding) Means(hint, help string) Binding {
	b.Hint, b.Help = hint, help
	return b
}

// Writing marks the binding as one that read-only mode turns off.
func (b Binding) Writing() Binding {
	b.Writes = true
	return b
}

// Quietly keeps the binding out of the hints.
func (b Binding) Quietly() Binding {
	b.Quiet = true
	return b
}

// Unless turns the binding off, for a reason, while off holds.
func (b Binding) Unless(off bool, reason string) Binding {
	if off && b.Off == "" {
		b.Off = reason
	}
	return b
}

// Movements are the actions that move through a list.
var Movements = []keymap.Action{keymap.Up, keymap.Down, keymap.PageUp, keymap.PageDown, keymap.Top, keymap.Bottom}

// Moves offers the Movements.
func Moves(move func(keymap.Action)) []Binding {
	var bindings []Binding
	for _, action := range Movements {
		bindings = append(bindings, Do(action, func() { move(action) }).Quietly())
	}
	return bindings
}
