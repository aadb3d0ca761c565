package flow

import (
	"slices"
	"strings"
	"time"

	"batchscope/kafka/members"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/widget"
)

// RestOn implements views.Rester.
func (v *view) RestOn(m views.Moment) views.Rest {
	v.env.Session.Tables = false
	v.takeSteps()
	switch {
	case v.player.Moving() && !m.Now:
		return views.Moving
	case len(v.polled.Polls) == 0 || !v.player.Mark(m.Name, m.Last, m.Since):
		return views.NotSeen
	}
	v.setPaused(true)
	v.player.ShowMarked()
	return views.Rested
}

// Diagram implements views.Rester.
func (v *view) Diagram() []themes.Line {
	const width, height = 80, 20
	return v.lessonPicture(width, height)
}

// lessonPicture leaves out the figures that a step does not need. Its panel has those that it does.
func (v *view) lessonPicture(width, height int) []themes.Line {
	const captionRows = 2
	f := v.player.Frame(time.Now())
	f.Pointed, f.MemberPrefix = v.env.Session.Lesson.Point, members.ClientPrefix
	role, sentence := f.Caption()
	foot := widget.Paragraph(role, strings.ReplaceAll(sentence, f.MemberPrefix, ""), width)
	if !v.paused {
		foot = widget.Pad(foot, max(captionRows, len(foot)))
	}
	foot = slices.Insert(foot, 0, widget.Rule(f.Mode(), width))
	head := v.warnings(v.polled.Latest().Poll, width)
	name := v.env.Language.T(v.env.Name(v.client.Client))
	return slices.Concat(head, f.Draw(name, v.order, width, height-len(head)-len(foot)), foot)
}
