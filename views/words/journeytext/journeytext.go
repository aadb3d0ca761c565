// Package journeytext puts a journey into words, and writes it as JSON, Markdown and Mermaid.
package journeytext

import (
	"errors"
	"io"

	"batchscope/kafka/journey"
	"batchscope/kafka/text"
)

// Ending says in one sentence where the id has stopped, and why if that is known.
func Ending(text.Language, journey.Journey) string { return "" }

// Covered says which topics and times were searched.
func Covered(text.Language, journey.Journey) string { return "" }

// Warnings has a sentence for each thing that the search has left out.
func Warnings(text.Language, journey.Journey) []string { return nil }

// Note is what a hop's headers say of a retry or a failure, or "".
func Note(text.Language, journey.Hop) string { return "" }

// Readers has a clause for each group of a hop's topic, or one that says that no group reads it.
func Readers(text.Language, journey.Hop) []string { return nil }

// WriteMarkdown writes a report for a ticket. command is the command line that repeats the search.
func WriteMarkdown(_ io.Writer, _ journey.Journey, command string) error {
	return errors.ErrUnsupported
}
