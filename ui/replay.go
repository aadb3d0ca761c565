package ui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"batchscope/kafka/config/settings"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
	"batchscope/kafka/traffic/recording"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/widget"
)

// replay is the recording that is being played.
type replay struct {
	*recording.Player
	// topicChosen ends the following of the topic that is being written to.
	topicChosen bool
	damageTold  bool
}

// openReplay starts to play a recording, on the topic that the user has asked for or else the one that it names.
func (m *model) openReplay(file *recording.Recording) {
	chosen := m.options.Topic
	if file.Mark != nil {
		chosen, m.env.Session.Inputs = cmp.Or(chosen, file.Mark.Topic), []string{file.Topic}
	}
	m.replay = &replay{Player: recording.NewPlayer(m.env.Life, file), topicChosen: chosen != ""}
	m.env.Source, m.env.Own, m.env.Session.Topic = m.replay.Player, file.Client, cmp.Or(chosen, file.Topic)
}

// firstView is the view in which the recording opens.
func (r *replay) firstView() views.Name {
	switch {
	case r.Mark != nil && !r.Mark.InLog:
		return views.Sequence
	case r.Mark == nil && r.Proxy:
		return views.Apps
	}
	return views.Flow
}

// followReplay keeps the screen on the topic that the recorded run was at work on: each step of a lesson has another.
func (m *model) followReplay(snapshot ledger.Snapshot) views.Effect {
	topic := activeTopic(snapshot, m.env.Own, m.env.Session.Topic)
	showsTopic := m.dialog == nil && slices.Contains(needsTopic, m.top().name)
	// A view that was opened from the map stays on the topic that was selected there.
	chosen := m.replay.topicChosen || m.isOpen(views.Map)
	if showsTopic && !chosen && topic != m.env.Session.Topic {
		m.apply(m.showTopic(topic))
	}
	if damage := m.replay.Position().Damage; damage != nil && !m.replay.damageTold {
		m.replay.damageTold = true
		return views.Fail(damage)
	}
	return nil
}

func activeTopic(snapshot ledger.Snapshot, own event.Client, shown string) string {
	// A topic that is followed is polled more often than this.
	const dropped = 5 * time.Second
	var latest event.Time
	active := shown
	for _, name := range slices.Sorted(maps.Keys(snapshot.Topics)) {
		if at := snapshot.Topics[name].Latest().At; at > latest {
			latest, active = at, name
		}
	}
	followed := func(topic string) bool { return latest.Sub(snapshot.Topic(topic).Latest().At) < dropped }
	if batches := snapshot.Client(own).Batches; len(batches) > 0 && followed(batches[len(batches)-1].Topic) {
		return batches[len(batches)-1].Topic
	}
	if followed(shown) {
		return shown
	}
	return active
}

var replaySpeeds = []float64{0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 100}

func (m *model) replayBindings() []views.Binding {
	player := m.replay
	position := player.Position()
	speed := func(by int) func() {
		return func() {
			player.SetSpeed(replaySpeeds[max(0, min(slices.Index(replaySpeeds, position.Speed)+by, len(replaySpeeds)-1))])
		}
	}
	return []views.Binding{
		views.Bind(keymap.ChooseTopic, m.pickRecordedTopic),
		views.Do(keymap.Pause, func() { player.SetPaused(!position.Paused) }),
		views.Bind(keymap.Seek, m.askMoment).Means("go to", "Go to a moment of the recording"),
		views.Do(keymap.Faster, speed(1)).Means("faster", "Play faster"), views.Do(keymap.Slower, speed(-1)).Means("slower", "Play slower"),
	}
}

func (m *model) pickRecordedTopic() views.Effect {
	pick := views.Pick{Title: "Choose a topic", Empty: "The recording contains no topic up to this moment."}
	for _, name := range slices.Sorted(maps.Keys(m.replay.Snapshot().Topics)) {
		pick.Options = append(pick.Options, views.Option{Label: name, Run: func() views.Effect {
			m.replay.topicChosen = true
			return m.showTopic(name)
		}})
	}
	return pick
}

func (m *model) askMoment() views.Effect {
	const help = "Type start, end, a time from the start such as 1:30 or 2.5s, or a move such as +10s or -1m."
	return views.Ask("Go to", help, "", func(typed string) (views.Effect, error) {
		to, err := parseMoment(strings.TrimSpace(typed), m.replay.Position())
		if err == nil {
			m.replay.Seek(to)
		}
		return nil, err
	})
}

func parseMoment(typed string, now recording.Position) (time.Duration, error) {
	if to, named := map[string]time.Duration{"start": 0, "end": now.Length}[typed]; named {
		return to, nil
	}
	written := typed
	if strings.TrimLeft(typed, "+-0123456789.:") == "" {
		written = strings.Replace(typed, ":", "m", 1) + "s"
	}
	to, err := time.ParseDuration(written)
	if err != nil {
		return 0, fmt.Errorf("%q is not a time such as 1:30, 2.5s or +10s", typed)
	}
	if strings.ContainsAny(typed[:1], "+-") {
		to += now.At
	}
	return to, nil
}

func minutes(d time.Duration) string {
	d = d.Truncate(100 * time.Millisecond)
	return fmt.Sprintf("%d:%04.1f", d/time.Minute, (d % time.Minute).Seconds())
}

func (m *model) replayStatus() themes.Line {
	position := m.replay.Position()
	state := themes.Good.Of("▶ playing")
	switch {
	case position.Seeking:
		state = themes.Warn.Of("reading…")
	case position.Paused:
		state = themes.Warn.Of("paused")
	case position.At == position.Length:
		state = themes.Muted.Of("ended")
	}
	if position.Speed != 1 {
		state.Text += fmt.Sprintf(" %g×", position.Speed)
	}
	right := slices.Concat(
		themes.Line{state, widget.Space(1)}, widget.Bar(themes.Accent, float64(position.At)/float64(max(1, position.Length)), m.width/10),
		themes.Plain.Line(" "+minutes(position.At)+" of "+minutes(position.Length)+"  "), widget.Cut(m.topicName(), m.width/4))
	return widget.Spread(themes.Line{themes.Accent.Of(" replay "), themes.Plain.Of(m.replay.Name)}, right, m.width-1)
}

// askRecordingPath saves the last minutes after the fact.
func (m *model) askRecordingPath() views.Effect {
	help := "The file gets the events of the last few minutes, without keys and values. `batchscope replay` plays it."
	if m.live.Journal.Content {
		help = "The file gets the events of the last few minutes, with keys and values. `batchscope replay` plays it."
	}
	header := recording.Header{Program: m.options.Program, Topic: m.env.Session.Topic, Client: m.env.Own, Proxy: m.env.Proxy != nil}
	return views.Ask("Save a recording to", help, time.Now().Format("recording-20060102-150405.jsonl"), func(typed string) (views.Effect, error) {
		path, saved := settings.Beside("", strings.TrimSpace(typed)), ""
		save := m.env.Background.Go(func() error {
			written, covered, err := m.live.SaveRecent(path, header)
			saved = fmt.Sprintf("Saved the last %s (%s) in %s.", text.Duration(covered.Round(time.Second)), text.Plural(written.Events, "event"), path)
			return err
		})
		return views.Await(m.env.Life, save, func(err error) views.Effect {
			if err != nil {
				return views.Fail(err)
			}
			return views.Notice{Level: views.Result, Text: saved}
		}), nil
	})
}
