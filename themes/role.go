// Package themes gives text its colours. Screens name a role for each piece
// of text, and only the last step of drawing turns roles into escape codes.
package themes

import "strings"

// Role is what a piece of text means.
type Role uint8

// The roles.
const (
	Plain Role = iota
	Muted
	Strong
	Accent
	Good
	Warn
	Bad
	// Faint is for rules and the empty part of a bar.
	Faint
	// Caret is the text cursor, and Badge the open tab.
	Caret
	Badge
	// Cluster is the name of a profile, in its own colour.
	Cluster
	// Topic is a topic on the map, and TopicFill the same in reverse video.
	Topic
	TopicFill
	// These colour JSON.
	Name
	Text
	Number
	firstPartition

	partitionColours = 6
	roleCount        = firstPartition + partitionColours
)

// Partition is the role that a partition has on every screen.
func Partition(id int32) Role { return firstPartition + Role(max(id, 0)%partitionColours) }

// Key is the role of the records with a key, by the key's hash.
func Key(hash uint64) Role { return firstPartition + Role(hash%partitionColours) }

// Click is what a click on some text does: the action of that name, so many times.
type Click struct {
	Action string
	Times  int
	// Choose, if it is set, is called first. It selects something that a number of moves would not lead to.
	Choose func()
}

// Span is text in one role. The text may hold anything: it is made safe when it is measured or drawn.
type Span struct {
	Text     string
	Role     Role
	Selected bool
	// Chart means that its blocks show a quantity.
	Chart bool
	Click *Click
}

// Line is one row of a screen.
type Line []Span

// Of makes a span.
func (r Role) Of(text string) Span { return Span{Text: text, Role: r} }

// Line makes a line of one span.
func (r Role) Line(text string) Line { return Line{r.Of(text)} }

// String is the text alone.
func (l Line) String() string {
	var plain strings.Builder
	for _, span := range l {
		plain.WriteString(span.Text)
	}
	return plain.String()
}
