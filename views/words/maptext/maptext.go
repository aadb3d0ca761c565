// Package maptext puts the map of a system into words, and writes it as JSON and Mermaid.
package maptext

import (
	"errors"
	"io"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/graph"
)

// Summary is a sentence that names the bottleneck, or says that there is none or that it is too early to tell.
func Summary(text.Language, *graph.Graph) string { return "" }

// HowKnown says how an arrow is known, as a lower-case clause.
func HowKnown(text.Language, graph.Arrow) string { return "" }

// WriteJSON writes one line for each arrow.
func WriteJSON(io.Writer, *graph.Graph) error { return errors.ErrUnsupported }

// WriteMermaid writes a flowchart.
func WriteMermaid(io.Writer, *graph.Graph) error { return errors.ErrUnsupported }
