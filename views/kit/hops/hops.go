// Package hops draws the parts of a journey's hop that the Journey screen and the composer both show.
package hops

import (
	"time"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/journey"
	"batchscope/kafka/text"
	"batchscope/themes"
	"batchscope/views/kit/cells"
)

// Sign tells an ordinary hop from a retry, a dead letter, and a record whose transaction has not committed.
func Sign(hop journey.Hop) themes.Span {
	switch {
	case !hop.Arrived():
		return themes.Warn.Of("◇")
	case hop.Role() == deadletter.DeadLetters:
		return themes.Bad.Of("✗")
	case hop.Role() == deadletter.Retries:
		return themes.Warn.Of("↻")
	}
	return themes.Plain.Of("●")
}

// After is the time since the first hop.
func After(lang text.Language, after time.Duration) string { return "+ " + lang.Duration(after) }

// Place is a hop's partition and offset, as in "p2 at 118".
func Place(lang text.Language, hop journey.Hop) themes.Line {
	return themes.Line{cells.Partition(hop.Partition), themes.Plain.Of(" " + lang.Tf("at %s", lang.Count(hop.Offset)))}
}
