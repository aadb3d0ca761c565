package systemmap

import (
	"maps"
	"slices"
	"strings"

	"batchscope/kafka/format/decode"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/graph"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/widget"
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
		return views.Notice{Level: views.Result, Text: outcome(lang, now.Last)}
	case now.Problem != before.Problem && now.Problem != "":
		v.awaitsLinks = false
		return views.Notice{Level: views.Failure, Text: lang.Tf("No arrows could be inferred: %s", now.Problem)}
	}
	return nil
}

func (v *view) progress(width int) []themes.Line {
	const barCells = 12
	lang, now := v.env.Language, v.latest.Inference
	if !now.Running {
		return nil
	}
	words := lang.Tf("Reading records: %s of %s. Press %s to stop.",
		lang.Count(int64(now.Sampled)), lang.Plural(int64(now.Topics), "topic"), v.env.Key(keymap.Back))
	bar := widget.Bar(themes.Accent, float64(now.Sampled)/float64(max(1, now.Topics)), barCells)
	line := slices.Concat(themes.Line{widget.Space(1)}, bar, themes.Plain.Line(" "+words))
	return []themes.Line{widget.Cut(line, width)}
}

func (v *view) inferenceReport(width int) []themes.Line {
	lang := v.env.Language
	switch now := v.latest.Inference; {
	case now.Problem != "":
		return widget.Paragraph(themes.Warn, "! "+lang.Tf("No arrows could be inferred: %s", now.Problem), width)
	case v.graph.Inference.Last != nil:
		return widget.Paragraph(themes.Muted, outcome(lang, v.graph.Inference.Last), width)
	}
	return nil
}

// outcome says what a sample has shown, and what it has left open.
func outcome(lang text.Language, links *event.TopicLinks) string {
	sentences := []string{lang.Tf("Inferred %s from %s in %s.", lang.Plural(int64(len(links.Links)), "arrow"),
		lang.Plural(links.Records, "record"), lang.Plural(int64(links.Topics), "topic"))}
	if links.Unsampled > 0 {
		sentences = append(sentences, lang.Tf("Not sampled: %s.", lang.Plural(int64(links.Unsampled), "topic")))
	}
	if len(links.Undecided) > 0 {
		var pairs []string
		for _, link := range links.Undecided {
			pairs = append(pairs, link.From+" → "+link.To)
		}
		sentences = append(sentences, lang.Tf("Undecided, and so not drawn: %s.", some(lang, pairs)))
	}
	if len(links.Problems) > 0 {
		sentences = append(sentences, lang.Tf("Not read: %s.", some(lang, links.Problems)))
	}
	return strings.Join(sentences, " ")
}
