package systemmap

import (
	"maps"
	"slices"

	"batchscope/kafka/format/decode"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/graph"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/widget"
	"batchscope/views/words/maptext"
)

func (v *view) inferBinding() views.Binding {
	return views.Do(keymap.Infer, v.infer).
		Unless(!v.env.Live(), "a recording has no records to read").
		Unless(v.index.Topics < 2, "the map has fewer than two topics").
		Unless(v.latest.Inference.Running, "the records are being read").
		Unless(v.env.Source.Paused(), "the map is paused")
}

func (v *view) infer() {
	// The session may be read only on this goroutine.
	formats, schemas := maps.Clone(v.env.Session.Formats), v.env.Schemas
	decoder := func(topic string) decode.Decoder { return decode.Decoder{Formats: formats[topic], Schemas: schemas} }
	v.awaitsLinks = true
	v.watcher.Infer(v.inferring.Renew(v.ctx), decoder)
}

func (v *view) stopInferring() views.Effect {
	v.inferring.Cancel()
	v.awaitsLinks = false
	return views.Notice{Text: v.env.Language.T("The reading was stopped, and the map is unchanged.")}
}

// tellInference reports the end of the search that the user has asked for.
func (v *view) tellInference(before, now graph.Inference) views.Effect {
	lang := v.env.Language
	switch {
	case !v.awaitsLinks:
		return nil
	case now.Last != before.Last && now.Last != nil:
		v.awaitsLinks = false
		// The links arrive a moment before the search is marked as ended.
		now.Running = false
		return views.Notice{Level: views.Result, Text: text.Dots(v.outcome(now), some(lang, now.Last.Problems))}
	case now.Problem != before.Problem && now.Problem != "":
		v.awaitsLinks = false
		return views.Notice{Level: views.Failure, Text: v.outcome(now)}
	}
	return nil
}

func (v *view) progress(width int) []themes.Line {
	const barCells = 8
	lang, now := v.env.Language, v.latest.Inference
	if !now.Running {
		return nil
	}
	words := maptext.Inference(lang, now) + " " + lang.Tf("Press %s to stop.", v.env.Key(keymap.Back))
	bar := widget.Bar(themes.Accent, float64(now.Sampled)/float64(max(1, now.Topics)), barCells)
	line := slices.Concat(themes.Line{widget.Space(1)}, bar, themes.Plain.Line(" "+words))
	return []themes.Line{widget.Cut(line, width)}
}

func (v *view) inferenceReport(width int) []themes.Line {
	if v.latest.Inference.Running {
		return nil
	}
	return widget.Paragraph(themes.Muted, v.outcome(v.latest.Inference), width)
}

// outcome says what a sample has shown, and names what it has left open.
func (v *view) outcome(inference graph.Inference) string {
	lang := v.env.Language
	prose := maptext.Inference(lang, inference)
	if inference.Last == nil || inference.Problem != "" {
		return prose
	}
	if count := int64(v.index.Explained); count > 0 {
		prose += " " + lang.Tf("Only the table has the %s that a known service explains.", lang.Plural(count, "arrow"))
	}
	var pairs []string
	for _, link := range inference.Last.Undecided {
		pair := lang.Tf("%s and %s", link.From, link.To)
		if reason := link.Why.Reason(); reason != "" {
			pair += " (" + lang.T(reason) + ")"
		}
		pairs = append(pairs, pair)
	}
	// Only the table has room for their names.
	if len(pairs) > 0 && v.table != nil {
		prose += " " + lang.Tf("Undecided, and so not drawn: %s.", some(lang, pairs))
	}
	return prose
}
