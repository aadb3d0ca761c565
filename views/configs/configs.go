// Package configs shows a topic's configs, the changed ones first, and edits them.
package configs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/topics"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/actions/prompts"
	"batchscope/views/actions/topicadmin"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/widget"
)

type view struct {
	env     *views.Env
	topic   string
	poller  *kafka.Poller[[]topics.Config]
	reading kafka.Reading[[]topics.Config]
	filter  string
	// chosen keeps the selection on a config that moves up the list as it is set.
	chosen string
	cursor widget.Cursor
}

// New makes the view.
func New(env *views.Env) views.View { return &view{env: env, topic: env.Session.Topic} }

func (v *view) Start(ctx context.Context) views.Effect {
	v.poller = kafka.Poll(ctx, 2*time.Second, func(ctx context.Context) ([]topics.Config, error) { return topics.Configs(ctx, v.env.Cluster, v.topic) })
	return views.Subscribe(ctx, v.poller.Feed, func(reading kafka.Reading[[]topics.Config]) { v.reading = reading })
}

func (v *view) rows() []topics.Config {
	wanted := strings.ToLower(strings.TrimSpace(v.filter))
	rows := slices.DeleteFunc(slices.Clone(v.reading.Value), func(c topics.Config) bool { return !strings.Contains(c.Name, wanted) })
	v.cursor.Keep(slices.IndexFunc(rows, func(c topics.Config) bool { return c.Name == v.chosen }), len(rows))
	return rows
}

func (v *view) Bindings() []views.Binding {
	rows := v.rows()
	var config topics.Config
	if len(rows) > 0 {
		config = rows[v.cursor.Index]
	}
	bindings := []views.Binding{
		views.Bind(keymap.Open, func() views.Effect {
			return views.Ask(config.Name, "The topic's own value. The broker checks it.", config.Value, func(typed string) (views.Effect, error) {
				if typed = strings.TrimSpace(typed); typed == "" {
					return nil, errors.New("give a value. To remove the topic's own value, unset the config")
				}
				return v.set(config, &typed), nil
			})
		}).Means("edit", "Edit the config").Writing().Unless(len(rows) == 0, "no config is selected"),
		views.Bind(keymap.Delete, func() views.Effect { return v.set(config, nil) }).Means("unset", "Remove the topic's own value").Writing().
			Unless(len(rows) == 0 || config.Origin != topics.OnTopic, "the topic has no value of its own"),
		views.Bind(keymap.Filter, func() views.Effect {
			return prompts.Filter("configs", v.filter, func(typed string) { v.filter = typed })
		}),
	}
	if v.filter != "" {
		bindings = append(bindings, views.Do(keymap.Back, func() { v.filter = "" }).As("all configs"))
	}
	return append(bindings, views.Moves(func(action keymap.Action) {
		v.cursor.Move(action, len(rows))
		if len(rows) > 0 {
			v.chosen = rows[v.cursor.Index].Name
		}
	})...)
}

// set asks for the topic's name where a wrong value deletes records.
func (v *view) set(config topics.Config, value *string) views.Effect {
	after := "the broker's value"
	if known := cmp.Or(value, config.Otherwise); known != nil {
		after = strconv.Quote(*known)
	}
	change := fmt.Sprintf("%s of %s from %q to %s", config.Name, v.topic, config.Value, after)
	apply := func() views.Effect {
		v.chosen = config.Name
		return topicadmin.Change(v.env, topicadmin.Done("Changed "+change+"."), func(ctx context.Context) error {
			defer v.poller.Refresh()
			return topics.SetConfig(ctx, v.env.Cluster, v.topic, config.Name, value)
		}, nil)
	}
	if strings.Contains(config.Name, "retention") || config.Name == "cleanup.policy" {
		return views.ConfirmByName("Change "+config.Name, "Changing "+change+" can delete records for good.", v.topic, apply)
	}
	return v.env.Confirmed(v.topic, "Change "+change+"?", "It applies to every client of the topic.", apply)
}

func (v *view) Render(width, height int) []themes.Line {
	if lines := feedback.Unready(v.env, v.reading, "Reading the configs of "+v.topic, width); lines != nil {
		return lines
	}
	rows := v.rows()
	lines := append([]themes.Line{cells.Title(cells.Heading(v.topic, text.Plural(len(rows), "config"), "the changed ones first"), nil, width)}, feedback.Stale(v.reading, width)...)
	if len(rows) == 0 {
		return append(lines, feedback.NoNameMatches(v.env, width)...)
	}
	return append(lines, widget.Table{
		Columns: []widget.Column{{Title: "config", Least: 30}, {Title: "value", Least: 20}, {Spare: 1}, {Title: "from", Least: 7}},
		Count:   len(rows), Row: func(index int) widget.Row { return row(rows[index]) },
	}.Render(&v.cursor, width, height-len(lines))...)
}

func row(config topics.Config) widget.Row {
	role := map[topics.Origin]themes.Role{topics.OnTopic: themes.Accent, topics.KafkaDefault: themes.Muted}[config.Origin]
	origin := map[topics.Origin]string{topics.OnTopic: "topic", topics.OnBroker: "broker", topics.KafkaDefault: "default"}[config.Origin]
	if config.Otherwise != nil {
		origin += ", else " + *config.Otherwise
	}
	value, meaning := role.Line(config.Value), ""
	switch n, _ := strconv.ParseInt(config.Value, 10, 64); {
	case config.Hidden:
		value = themes.Muted.Line("(hidden by the broker)")
	case n < 1024 || n > math.MaxInt64/int64(time.Millisecond):
	case strings.HasSuffix(config.Name, ".ms"):
		meaning = text.Duration(time.Duration(n) * time.Millisecond)
	case strings.HasSuffix(config.Name, ".bytes"):
		meaning = text.Size(n)
	}
	return widget.Row{themes.Plain.Line(config.Name), value, themes.Muted.Line(meaning), role.Line(origin)}
}
