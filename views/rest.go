package views

import (
	"batchscope/kafka/producer"
	"batchscope/kafka/traffic/event"
	"batchscope/themes"
)

// Moment names the event that shows a lesson's point: the first or the last of its kind since a time.
type Moment struct {
	// Name is "" for the latest event of any kind.
	Name  string
	Last  bool
	Since event.Time
	// Now does not let slow motion finish first.
	Now bool
}

// Rest is what came of asking a view to stop at a Moment.
type Rest int

// The answers. Moving and NotSeen may change with time.
const (
	Rested Rest = iota
	Moving
	NotSeen
)

// Rester is a view that can stop at a moment, and mark it.
type Rester interface {
	RestOn(Moment) Rest
	// Diagram is what it then shows, for a student's recap.
	Diagram() []themes.Line
}

// Drafter is a view with a record that is being composed.
type Drafter interface {
	Draft() (producer.Draft, error)
}
