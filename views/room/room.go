// Package room shows a trainer where each student is, who is stuck, and what they have predicted.
package room

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"batchscope/demo/lessons"
	"batchscope/demo/room"
	"batchscope/kafka"
	"batchscope/keymap"
	"batchscope/views"
	"batchscope/views/kit/widget"
)

type view struct {
	env      *views.Env
	language lessons.Language
	roster   room.Roster
	read     bool
	// places are the steps at which someone is, or has predicted, in the course's order.
	places []room.Place
	// chosen is the step whose predictions are shown. It follows the crowd until the trainer moves it.
	chosen room.Place
	moved  bool
	// names and answer are hidden at first, since this is on a projector.
	names, answer bool
	students      widget.Scroller
}

// New makes the view. Questions are shown in the workshop's language.
func New(env *views.Env, workshop lessons.Workshop) views.View {
	return &view{env: env, language: workshop.Language}
}

func (v *view) Start(ctx context.Context) views.Effect {
	return views.All{views.Redraw(ctx, time.Second, nil), views.Subscribe(ctx, room.Watch(ctx, v.env.Cluster), v.take)}
}

// numberOf puts a lesson that is not built in after those that are.
func numberOf(name string) (number int, builtIn bool) {
	at := slices.IndexFunc(lessons.Course(), func(l *lessons.Lesson) bool { return l.Name == name })
	if at < 0 {
		return len(lessons.Course()), false
	}
	return at, true
}

func placeName(place room.Place) string {
	if number, builtIn := numberOf(place.Lesson); builtIn {
		return fmt.Sprintf("%d.%d", number, place.Step)
	}
	return fmt.Sprintf("%.12s.%d", place.Lesson, place.Step)
}

// stepAt is nil in a lesson that is not built in.
func stepAt(place room.Place) *lessons.Step {
	if number, builtIn := numberOf(place.Lesson); builtIn && place.Step >= 1 && place.Step <= len(lessons.Course()[number].Steps) {
		return &lessons.Course()[number].Steps[place.Step-1]
	}
	return nil
}

func (v *view) take(roster room.Roster) {
	v.roster, v.read = roster, true
	present := map[room.Place]int{}
	for _, seat := range roster.Seats {
		for _, prediction := range seat.Predictions {
			present[prediction.Place] += 0
		}
		if seat.State != room.Idle && !seat.Gone(time.Now()) {
			present[seat.Place]++
		}
	}
	v.places = slices.SortedFunc(maps.Keys(present), func(a, b room.Place) int {
		first, _ := numberOf(a.Lesson)
		second, _ := numberOf(b.Lesson)
		return cmp.Or(first-second, strings.Compare(a.Lesson, b.Lesson), cmp.Compare(a.Step, b.Step))
	})
	if len(v.places) > 0 && (!v.moved || !slices.Contains(v.places, v.chosen)) {
		v.choose(slices.MaxFunc(v.places, func(a, b room.Place) int { return present[a] - present[b] }))
	}
}

func (v *view) choose(place room.Place) {
	v.answer, v.chosen = v.answer && place == v.chosen, place
}

func (v *view) Bindings() []views.Binding {
	step := func(action keymap.Action, by int) views.Binding {
		return views.Do(action, func() {
			v.moved = true
			v.choose(v.places[max(0, min(len(v.places)-1, slices.Index(v.places, v.chosen)+by))])
		}).Unless(len(v.places) == 0, "nobody is in a lesson")
	}
	either := func(shown bool, what string) string {
		if shown {
			return "hide " + what
		}
		return "show " + what
	}
	return append([]views.Binding{
		step(keymap.Less, -1).Means("earlier step", "Show the predictions at an earlier step"), step(keymap.More, 1).Means("later", "Show the predictions at a later step"),
		views.Do(keymap.Open, func() { v.answer, v.moved = !v.answer, true }).Means(either(v.answer, "answer"), "Show or hide the right choice").
			Unless(stepAt(v.chosen) == nil, "its lesson is not a built-in one"),
		views.Do(keymap.Internal, func() { v.names = !v.names }).Means(either(v.names, "names"), "Show or hide the students' names"),
	}, views.Moves(v.students.Move)...)
}

func (v *view) trouble() string {
	if kafka.IsUnknownTopic(v.roster.Err) {
		return "This cluster has no room. `batchscope demo --ui` makes one, and so does `batchscope topics create " + room.Topic + " --partitions 1`."
	}
	if v.roster.Err != nil {
		return "The room cannot be read: " + kafka.Brief(v.roster.Err)
	}
	return ""
}
