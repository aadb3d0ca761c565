package compose

import (
	"slices"

	"batchscope/kafka/format/ids"
	"batchscope/kafka/text"
	"batchscope/themes"
	"batchscope/views/actions/browsing"
	"batchscope/views/kit/hops"
	"batchscope/views/kit/widget"
	"batchscope/views/words/journeytext"
)

// hasHops reports whether the record has been found in another topic.
func (o *onward) hasHops() bool { return o.trail != nil && len(o.trail.journey.Hops) > 1 }

// steps tells of the record's later hops, or of why it cannot be followed.
func (o *onward) steps(lang text.Language, cells int) []step {
	switch {
	case o.listed && len(o.untried) == 0:
		return []step{awaited(major, unfollowableWords(lang, o.rejected))}
	case o.trail == nil:
		return nil
	}
	id, found := o.untried[0], o.trail.journey
	var steps []step
	switch {
	case o.hasHops():
		steps = o.hopSteps(lang, cells)
	case found.Err != nil:
		steps = []step{warned(major, journeytext.Ending(lang, found))}
	case o.rejected != nil:
		steps = []step{awaited(major, unfollowableWords(lang, o.rejected))}
	default:
		steps = []step{awaited(useful, lang.Tf("No other topic has a later record with %s.", shortID(id)))}
	}
	if !found.Complete() || found.Stalled != nil {
		steps = append(steps, warned(steps[0].weight, lang.T("Not everything could be searched.")))
	}
	return steps
}

func (o *onward) hopSteps(lang text.Language, cells int) []step {
	const mostListed = 6
	id, found := o.untried[0], o.trail.journey
	steps := []step{done(essential, lang.Tf("Traced by %s, %s:", browsing.IDSource(lang, id), shortID(id)))}
	later := found.Hops[1:]
	var lines []themes.Line
	if earlier := len(later) - mostListed; earlier > 0 {
		lines = append(lines, themes.Muted.Line(lang.Tf("… %s, and then", lang.Plural(int64(earlier), "record"))))
		later = later[earlier:]
	}
	const leastForPlace, mostCells = 44, 56
	for _, hop := range later {
		left := themes.Line{hops.Sign(hop), widget.Space(1), themes.Strong.Of(hop.Topic)}
		if cells >= leastForPlace {
			left = slices.Concat(left, themes.Line{widget.Space(1)}, hops.Place(lang, hop))
		}
		after := themes.Muted.Line(hops.After(lang, hop.After))
		lines = append(lines, widget.Spread(left, after, min(cells, mostCells)))
	}
	ending := step{weight: essential, text: journeytext.Ending(lang, found)}
	steps = append(steps, step{weight: essential, lines: lines}, ending)
	if o.trail.repeated {
		steps = append(steps, warned(essential, lang.T("Another record had this id, and a hop may come from it.")))
	}
	return steps
}

func unfollowableWords(lang text.Language, rejected *ids.ID) string {
	switch {
	case rejected == nil:
		return lang.T("To follow it further, give it an id field or a correlation-id header.")
	case isCommonplace(rejected.Text):
		return lang.Tf("%s is too short to follow. Use a longer id field or a correlation-id header.", rejected.Text)
	}
	return lang.Tf("Other records have %s too. To follow yours, use a unique id field or correlation-id header.",
		shortID(*rejected))
}

func shortID(id ids.ID) string {
	const mostCells = 24
	return widget.Cut(themes.Plain.Line(id.Text), mostCells).String()
}
