package parts

import (
	"context"
	"errors"
	"fmt"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/consume"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/ui/text"
	"batchscope/ui/widget"
	"batchscope/views"
)

// Note is what a screen says when it has nothing else to show.
func Note(prose string, width int) []themes.Line {
	return append([]themes.Line{nil}, widget.Paragraph(themes.Muted, prose, width)...)
}

// Invitation follows a note that something has yet to be sent. It is "" where the user is not to be led to the composer.
func Invitation(env *views.Env) string {
	if !env.Invites() {
		return ""
	}
	return " Press " + env.Key(keymap.ShowCompose) + " to compose a record."
}

// NoNameMatches stands in for a list that its filter has emptied.
func NoNameMatches(env *views.Env, width int) []themes.Line {
	return Note("No name holds that text. Press "+env.Key(keymap.Back)+" to see all.", width)
}

// Failure says what went wrong and what to try.
func Failure(env *views.Env, err error, width int) []themes.Line {
	what, try := err.Error(), ""
	if problem, ok := errors.AsType[*kafka.Problem](err); ok {
		what, try = problem.What, problem.Try
	}
	lines := append([]themes.Line{nil}, widget.Paragraph(themes.Bad, "✗ "+what, width)...)
	lines = append(lines, widget.Paragraph(themes.Plain, try, width)...)
	next := "batchscope keeps trying."
	if kafka.IsUnknownTopic(err) {
		next = "Press " + env.Key(keymap.ChooseTopic) + " to choose another topic."
	}
	return append(lines, Note(next, width)...)
}

// Unready is the whole screen until a poll has given something to show, and nil after.
func Unready[T any](env *views.Env, reading kafka.Reading[T], loading string, width int) []themes.Line {
	switch {
	case !reading.At.IsZero():
		return nil
	case reading.Err != nil:
		return Failure(env, reading.Err, width)
	default:
		return Note(loading+" from "+env.Cluster.Address()+"…", width)
	}
}

// Stale warns that a poll has stopped giving news. It is empty while all is well.
func Stale[T any](reading kafka.Reading[T], width int) []themes.Line {
	// Twice the time in which a broker that does not answer is given up.
	const overdue = 8 * time.Second
	age := time.Since(reading.At)
	if reading.At.IsZero() || reading.Err == nil && age < overdue+reading.Every {
		return nil
	}
	warning := "stale: read " + text.Duration(age.Round(time.Second)) + " ago"
	if reading.Err != nil {
		warning += " · " + kafka.Brief(reading.Err)
	}
	return Warning(warning, width)
}

// Warning is something that a screen leaves out or cannot vouch for. It is empty for "".
func Warning(prose string, width int) []themes.Line {
	if prose == "" {
		return nil
	}
	return widget.Paragraph(themes.Warn, "! "+prose, width)
}

// TimeNotice warns of a typed time that looks like another unit than milliseconds. It is nil for any other text.
func TimeNotice(typed string) views.Effect {
	if warning := text.TimeWarning(typed); warning != "" {
		return views.Notice{Level: views.Result, Text: warning}
	}
	return nil
}

// Coverage says which partitions and offsets a read has left out.
func Coverage(coverage consume.Coverage, partitions, width int) []themes.Line {
	var lines []themes.Line
	if err := coverage.FirstUnreadable(); err != nil {
		unread := coverage.Unread()
		which := unread[0].String()
		if len(unread) > 1 {
			which += " and " + text.Count(len(unread)-1) + " more"
		}
		lines = Warning(fmt.Sprintf("only %d of %d partitions are covered; %s cannot be read: %v", max(0, partitions-len(unread)), partitions, which, err), width)
	}
	if coverage.Throttle != nil {
		lines = append(lines, Warning(coverage.Throttle.Error(), width)...)
	}
	if coverage.Moved != nil {
		lines = append(lines, Warning(coverage.Moved.String(), width)...)
	}
	if coverage.Misses == 1 {
		lines = append(lines, Warning(coverage.LastMiss.String(), width)...)
	} else if coverage.Misses > 1 {
		lines = append(lines, Warning(text.Plural(coverage.Misses, "gap")+", the last in "+coverage.LastMiss.String(), width)...)
	}
	return lines
}

// Unreached says for how many partitions the leader gave no offsets.
func Unreached(bounds map[kafka.TopicPartition]kafka.Bounds, width int) []themes.Line {
	coverage := consume.Coverage{Unreadable: map[kafka.TopicPartition]error{}}
	for tp, b := range bounds {
		if b.Err != nil {
			coverage.Unreadable[tp] = b.Err
		}
	}
	return Coverage(coverage, len(bounds), width)
}

// WatchTopic polls a topic's leaders and offsets, less often while they stand still, and feeds the session's rates.
func WatchTopic(ctx context.Context, env *views.Env, topic string, every time.Duration, into *kafka.Reading[kafka.Survey]) (_ views.Effect, refresh func()) {
	read := func(ctx context.Context) (kafka.Survey, error) { return env.Cluster.Survey(ctx, topic) }
	poller := kafka.PollPaced(ctx, kafka.Easing[kafka.Survey](every, 2*time.Second), read)
	return views.Subscribe(ctx, poller.Feed, func(reading kafka.Reading[kafka.Survey]) {
		if *into = reading; reading.Err == nil {
			env.Session.Rates.Observe(reading.At, reading.Value.Bounds)
			env.Session.Failovers.Observe(reading.At, reading.Value.Topics)
		}
	}), poller.Refresh
}

// PickTopic asks for one of the cluster's topics.
func PickTopic(env *views.Env, title string, take func(topic string) views.Effect) views.Pick {
	pick := views.Pick{Title: title, Options: TopicOptions(env, take), Empty: "No topics are known. Type a name to try it."}
	// The list is a few seconds old, and a user may be allowed a topic that they may not list.
	pick.Other = func(typed string) views.Option {
		return views.Option{Label: typed, Detail: "not in the list: try this name", Run: func() views.Effect { return take(typed) }}
	}
	return pick
}

// TopicOptions is an option for each known topic, the internal ones last.
func TopicOptions(env *views.Env, take func(topic string) views.Effect) []views.Option {
	var ordinary, internal []views.Option
	for _, topic := range env.Session.Cluster.Value.Topics {
		option := views.Option{Label: topic.Name, Detail: "topic, " + text.Plural(topic.Count(), "partition"), Run: func() views.Effect { return take(topic.Name) }}
		if topic.Internal {
			internal = append(internal, option)
		} else {
			ordinary = append(ordinary, option)
		}
	}
	return append(ordinary, internal...)
}

// FilterPrompt narrows a list as the user types.
func FilterPrompt(things string, filter string, change func(string)) views.Effect {
	prompt := views.Ask("Filter "+things, "Shows the names that hold this text.", filter, func(string) (views.Effect, error) { return nil, nil })
	prompt.Change = change
	return prompt
}
