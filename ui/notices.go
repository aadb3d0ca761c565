package ui

import (
	"context"
	"slices"
	"time"

	"batchscope/kafka/text"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/widget"
)

const (
	keptNotices = 200
	noticeTime  = 5 * time.Second
)

type notice struct {
	views.Notice
	at time.Time
}

// notices shows the latest message, and keeps the earlier ones.
type notices struct {
	log   []*notice
	shown *notice
}

func (n *notices) add(ctx context.Context, message views.Notice) views.Effect {
	added := &notice{message, time.Now()}
	n.log = append(n.log[max(0, len(n.log)+1-keptNotices):], added)
	// A failure that nobody has seen yet is not covered by better news.
	if message.Shown || n.shown != nil && n.shown.Level == views.Failure && message.Level != views.Failure {
		return nil
	}
	n.shown = added
	if message.Level >= views.Result {
		return nil
	}
	return views.After(ctx, noticeTime, func() views.Effect {
		if n.shown == added {
			n.dismiss()
		}
		return nil
	})
}

func (n *notices) dismiss() { n.shown = nil }

func (n *notice) sign() (string, themes.Role) {
	switch n.Level {
	case views.Failure:
		return "✗ ", themes.Bad
	case views.Result:
		return "! ", themes.Warn
	case views.Success:
		return "✓ ", themes.Good
	default:
		return "· ", themes.Accent
	}
}

func (n *notices) render(lang text.Language, width int) []themes.Line {
	if n.shown == nil {
		return nil
	}
	sign, role := n.shown.sign()
	return widget.Paragraph(role, sign+lang.T(n.shown.Text), width)
}

func (n *notices) list() views.Effect {
	pick := views.Pick{Title: "Messages, newest first (" + text.Zone() + ")", Empty: "There have been no messages."}
	for _, earlier := range slices.Backward(n.log) {
		sign, _ := earlier.sign()
		pick.Options = append(pick.Options, views.Option{Label: text.Clock(earlier.at) + " " + sign + earlier.Text, Run: func() views.Effect {
			n.shown = earlier
			return nil
		}})
	}
	return pick
}
