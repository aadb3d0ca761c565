package journey

import (
	"errors"
	"slices"
	"strings"
	"time"

	"batchscope/kafka/journey"
	"batchscope/kafka/text"
	"batchscope/state"
	"batchscope/views"
	"batchscope/views/actions/prompts"
	"batchscope/views/actions/topicadmin"
)

// askID keeps the topics and the time that the user has chosen.
func (v *view) askID() views.Effect {
	lang := v.env.Language
	help := lang.T("Type or paste an order number, a trace id or a key.") + " " +
		lang.T("It is matched as a whole word in keys, values and headers, so 4701 finds order-4701.")
	prompt := views.Ask(lang.T("Follow an id"), help, "", func(typed string) (views.Effect, error) {
		query := v.query
		if query.ID == "" {
			query.From = reachBack(time.Now(), nil)
		}
		query.ID = strings.TrimSpace(typed)
		if err := journey.CheckID(query.ID); err != nil {
			return nil, err
		}
		return v.search(query), nil
	})
	var history []state.Answer
	for _, earlier := range slices.Backward(v.env.Session.Journeys) {
		history = append(history, state.Answer{Text: earlier.ID})
	}
	prompt.History = &history
	return prompt
}

func (v *view) pickFrom() views.Effect {
	const day = 24 * time.Hour
	lang, now := v.env.Language, time.Now()
	option := func(label string, from time.Time) views.Option {
		detail := lang.T("the start of each log")
		if !from.IsZero() {
			detail = lang.Tf("since %s", text.Moment(from.UnixMilli()))
		}
		return views.Option{Label: label, Detail: detail, Run: func() views.Effect {
			query := v.query
			query.From = from
			return v.search(query)
		}}
	}
	ago := func(reach time.Duration) time.Time { return now.Add(-reach).Truncate(time.Second) }
	return views.Pick{
		Title: lang.T("How far back? Choose, or type a time such as -15m or 2026-03-01 12:00"),
		Options: []views.Option{
			option(lang.T("The last day"), ago(day)),
			option(lang.T("The last week"), ago(7*day)),
			option(lang.T("Everything"), time.Time{}),
			option(lang.T("The last hour"), ago(time.Hour)),
		},
		Other: func(typed string) views.Option {
			from, err := text.ParseTime(typed, now)
			if err == nil && from.After(now) {
				err = errors.New(lang.T("that time is in the future"))
			}
			if err != nil {
				fail := func() views.Effect { return views.Fail(err) }
				return views.Option{Label: typed, Detail: err.Error(), Run: fail}
			}
			since := option(typed, from.Truncate(time.Millisecond))
			search := since.Run
			since.Run = func() views.Effect { return views.All{search(), prompts.TimeNotice(typed)} }
			return since
		},
	}
}

// pickTopics narrows the search to one topic, and after that adds or removes one at a time.
func (v *view) pickTopics() views.Effect {
	lang, chosen := v.env.Language, v.query.Topics
	searchIn := func(topics []string) views.Effect {
		query := v.query
		query.Topics = topics
		return v.search(query)
	}
	title := lang.T("Search only in")
	if len(chosen) > 0 {
		title = lang.T("Add a topic to the search, or remove one")
	}
	pick := topicadmin.PickTopic(v.env, title, func(topic string) views.Effect {
		if at := slices.Index(chosen, topic); at >= 0 {
			return searchIn(slices.Delete(slices.Clone(chosen), at, at+1))
		}
		return searchIn(append(slices.Clone(chosen), topic))
	})
	for i, option := range pick.Options {
		if slices.Contains(chosen, option.Label) {
			pick.Options[i].Detail = lang.T("✓ searched now")
		}
	}
	var sets []views.Option
	if len(chosen) > 0 {
		widen := func() views.Effect { return searchIn(nil) }
		sets = append(sets, views.Option{Label: lang.T("All topics"), Run: widen})
	}
	if visited := topicsOf(v.found.Hops); len(visited) > 0 {
		sets = append(sets, views.Option{
			Label: lang.T("The topics in which it was found"), Detail: strings.Join(visited, ", "),
			Run: func() views.Effect { return searchIn(visited) },
		})
	}
	pick.Options = append(sets, pick.Options...)
	return pick
}

// topicsOf lists each topic of some hops once, in order of name.
func topicsOf(hops []journey.Hop) []string {
	topics := make([]string, len(hops))
	for i, hop := range hops {
		topics[i] = hop.Topic
	}
	slices.Sort(topics)
	return slices.Compact(topics)
}
