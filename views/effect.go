package views

import (
	"errors"
	"os/exec"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"batchscope/kafka"
	"batchscope/kafka/consume"
	"batchscope/kafka/filter"
	"batchscope/kafka/groups"
	"batchscope/kafka/produce"
)

// Effect is what a view asks of the root; nil asks nothing. The root applies it before it reads
// the next key, so keys that are typed ahead reach the screen or dialog that they were meant for.
type Effect interface{ effect() }

// All is several effects, in order.
type All []Effect

// Command runs off the UI's goroutine.
type Command tea.Cmd

// Exec hands the terminal to another program, such as an editor, until that ends.
type Exec struct {
	Command *exec.Cmd
	// Then runs off the UI's goroutine. If batchscope is ended first, StopNote is printed instead.
	Then     func(error) Delivery
	StopNote string
}

// Name names a view.
type Name string

// The views that --view opens.
const (
	Flow       Name = "flow"
	Topics     Name = "topics"
	Partitions Name = "partitions"
	Compose    Name = "compose"
	Tail       Name = "tail"
	Batches    Name = "batches"
	Groups     Name = "groups"
	Lessons    Name = "lessons"
)

// The views that are reached from others.
const (
	Record    Name = "record"
	Search    Name = "search"
	Export    Name = "export"
	Batch     Name = "batch"
	Summary   Name = "summary"
	Group     Name = "group"
	Trace     Name = "trace"
	Wire      Name = "wire"
	Settings  Name = "settings"
	Compare   Name = "compare"
	Brokers   Name = "brokers"
	Configs   Name = "configs"
	Reset     Name = "offsets"
	Consumers Name = "consumers"
	// ConsumerSettings is Settings for our consumers.
	ConsumerSettings Name = "consumer settings"
)

// Open puts a view on top of the present one. Each view reads the fields that concern it.
type Open struct {
	View Name
	// At and Offset are a place in the log. With no At, a view shows the chosen topic.
	At     *kafka.TopicPartition
	Offset *int64
	Row    *consume.Row
	Batch  *consume.Batch
	// Receipt has a Trace.
	Receipt *produce.Receipt
	Group   string
	Reset   *groups.Reset
	Setting string
	// Ready opens the composer with no field in use, on a draft that needs no typing.
	Ready bool
	// Query and Filter are what to search or export, and Path where to save it.
	Query  consume.Query
	Filter filter.Spec
	Path   string
	// Records, if set, are exported in place of what Query reads.
	Records []kafka.Record
}

// Show goes to a tab, and opens Top on it. A Top that names no view is for the tab itself.
type Show struct {
	Tab Name
	Top Open
}

// Close takes the present view off the stack, unless it is a tab.
type Close struct{}

// Level is how much a notice matters.
type Level int

// The levels. A Result and a Failure stay on screen until the next key.
const (
	Info Level = iota
	Success
	Result
	Failure
)

// Notice is a message for the user. It is kept among the earlier messages.
type Notice struct {
	Level Level
	Text  string
	// Shown means that the view has it on screen, so that it is only to be kept.
	Shown bool
}

// Fail makes a notice of an error, and nothing of nil.
func Fail(err error) Effect {
	if err == nil {
		return nil
	}
	return Notice{Level: Failure, Text: err.Error()}
}

// Option is one choice of a Pick.
type Option struct {
	Label, Detail string
	// Key is shown beside the option.
	Key string
	Run func() Effect
}

// Pick asks the user to choose, narrowing the options by what they type.
type Pick struct {
	Title   string
	Options []Option
	// Empty is shown when there are no options.
	Empty string
	// Other, if set, offers what was typed when no option is exactly that.
	Other func(typed string) Option
}

// Mode is one way of reading what is typed at a Prompt.
type Mode struct {
	Name, Help string
}

// Prompt asks for a line of text. An error from Submit is shown in place, and the text is kept.
type Prompt struct {
	Title string
	// Modes holds at least one mode; tab goes through them.
	Modes  []Mode
	Mode   int
	Text   string
	Submit func(typed string, mode int) (Effect, error)
	// Change, if set, hears of each edit, and of an empty text if the prompt is dismissed.
	Change func(typed string)
}

// Ask makes a Prompt with one mode.
func Ask(title, help, text string, submit func(typed string) (Effect, error)) Prompt {
	return Prompt{Title: title, Modes: []Mode{{Help: help}}, Text: text, Submit: func(typed string, _ int) (Effect, error) { return submit(typed) }}
}

// Confirm asks a question whose answer must be yes.
type Confirm struct {
	Question, Detail string
	Yes              func() Effect
}

// ConfirmByName asks for a name to be typed before something that cannot be undone.
func ConfirmByName(title, detail, name string, yes func() Effect) Effect {
	return Ask(title, detail+" To go on, type "+name, "", func(typed string) (Effect, error) {
		if strings.TrimSpace(typed) != name {
			return nil, errors.New("nothing was changed. To go on, type " + name)
		}
		return yes(), nil
	})
}

// Copy puts text on the clipboard.
type Copy struct{ Text string }

// Confirmed runs yes at once on the embedded cluster, or if the topic that it writes to is a lesson's own. Otherwise it asks first.
func (e *Env) Confirmed(topic, question, detail string, yes func() Effect) Effect {
	if e.Sandbox || e.Session.IsLessonTopic(topic) {
		return yes()
	}
	return Confirm{question, detail, yes}
}

// Invites reports whether an empty screen may suggest a write. In a lesson that would compete with the panel.
func (e *Env) Invites() bool { return e.Cluster.CheckWritable() == nil && e.Session.LessonTopic == "" }

func (All) effect()     {}
func (Command) effect() {}
func (Exec) effect()    {}
func (Open) effect()    {}
func (Show) effect()    {}
func (Close) effect()   {}
func (Notice) effect()  {}
func (Pick) effect()    {}
func (Prompt) effect()  {}
func (Confirm) effect() {}
func (Copy) effect()    {}
