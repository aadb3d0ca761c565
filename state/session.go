// Package state holds what the screens share while the program runs.
package state

import (
	"batchscope/kafka"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/journey"
	"batchscope/kafka/reader"
	"batchscope/kafka/traffic/event"
	"batchscope/state/storage"
)

// Session is what the screens share while the program runs. Only the UI's goroutine uses it.
type Session struct {
	// Topic is the chosen topic, which every tab keeps.
	Topic  string
	Lesson Lesson
	// Watched has the client that the user has chosen to watch on a topic.
	Watched map[string]event.Client
	// Inputs are the topics that the service in a test's recording reads. Sequence shows their readers on any topic.
	Inputs []string
	// App is the client that was last followed from Apps.
	App event.Client
	// Tables means that Flow shows its tables in place of the picture, and Still that the picture has no slow motion.
	Tables, Still bool
	// Dismissed is the time of the last problem that the user has dismissed.
	Dismissed event.Time
	// Cluster is the latest look at the brokers and all topics.
	Cluster kafka.Reading[kafka.Metadata]

	// Composer is the draft that the Compose tab shows. Another may take its place at any time, because Outbox keeps
	// every draft that has unsent text.
	Composer *Composer
	Outbox   Outbox
	Own      OwnRecords
	// Picked is the record that the user has picked as the first of two to compare, or nil.
	Picked *reader.Row
	// Comparison is the compare screen's rows as typed: both sides, the count and the rate.
	Comparison [4]string
	// CodeLanguage is the index of the language that code was last shown in.
	CodeLanguage int
	// Rate is the sample traffic's, in records a second.
	Rate float64

	Uncommitted bool
	// TailTopics and the topics that match TailPattern are read together whenever one of them is the chosen topic.
	TailTopics  []string
	TailPattern *reader.Pattern
	// Searches are the latest that were typed, oldest first.
	Searches []Answer
	// Journeys are the latest that were searched, newest first.
	Journeys []journey.Query
	// Formats holds the formats that the user has chosen to read each topic in.
	Formats map[string]decode.Formats
	// Columns holds the paths of the fields that each topic's lists show.
	Columns map[string][][]string
}

// Lesson is what the screens know of the step that is under way. It is zero if there is none.
type Lesson struct {
	// Topic is the step's own. The user has agreed to its being written to.
	Topic string
	// Since is when the step began. Earlier requests are another step's.
	Since event.Time
	// Routine has more requests for the diagram, and Point the parts of the picture to name.
	Routine, Point []string
	// Proxy is the address for the student's own program, or "". Idempotent is the setting that the step asks of that program.
	Proxy      string
	Idempotent bool
}

// Answer is what was typed at a prompt, and in which of its modes.
type Answer struct {
	Text string
	Mode int
}

// NewSession starts on a topic, which may be "".
func NewSession(topic string) *Session {
	return &Session{
		Topic: topic, Composer: &Composer{Draft: storage.BlankDraft()}, Rate: 2,
		Watched: map[string]event.Client{}, Formats: map[string]decode.Formats{}, Columns: map[string][][]string{},
	}
}

// IsLessonTopic reports whether a lesson made the topic for the step that is under way.
func (s *Session) IsLessonTopic(topic string) bool { return topic != "" && topic == s.Lesson.Topic }

// IsLessonGroup reports whether a group is the running lesson's own, which has the name of the lesson's topic.
func (s *Session) IsLessonGroup(group string) bool { return s.IsLessonTopic(group) }
