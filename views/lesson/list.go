// Package lesson lists the lessons, and guides one in a panel beside the other screens.
package lesson

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"batchscope/demo/lessons"
	"batchscope/kafka/traffic/journal"
	"batchscope/keymap"
	"batchscope/state"
	"batchscope/state/storage"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/widget"
)

// Workshop is how the lessons are to be given.
type Workshop = lessons.Workshop

// Controller is the workshop as it goes on. It outlives the list.
type Controller struct {
	Workshop
	env      *views.Env
	journal  *journal.Journal
	progress map[string]storage.Progress
	// current is nil between lessons, and ending is closed once the last has been cleared away.
	current *panel
	ending  chan struct{}
	// endErr is the last clearing's, and may be read once ending is closed.
	endErr error
	own    *lessons.Lesson
	// finished is the lesson whose last page is on screen, or nil.
	finished *lessons.Lesson
	lastCode *views.OpenCode
	recap    []recapStep
}

// NewController opens with no lesson under way. Close must follow.
func NewController(env *views.Env, events *journal.Journal, workshop Workshop) *Controller {
	s := &Controller{Workshop: workshop, env: env, journal: events, progress: map[string]storage.Progress{}, ending: make(chan struct{}), own: workshop.First}
	close(s.ending)
	return s
}

func (s *Controller) lessons() []*lessons.Lesson {
	if s.own == nil || slices.Contains(lessons.Course(), s.own) {
		return lessons.Course()
	}
	return append(slices.Clone(lessons.Course()), s.own)
}

// Panel is the guide of the lesson that is under way, or nil.
func (s *Controller) Panel() views.Panel {
	if s.current == nil {
		return nil
	}
	return s.current
}

// InRussian reports whether the lessons are given in that language.
func (s *Controller) InRussian() bool { return s.Language == lessons.Russian }

func (s *Controller) ask(lesson *lessons.Lesson) views.Effect {
	if s.env.Sandbox || s.env.Cluster.CheckWritable() != nil {
		return s.begin(lesson)
	}
	return views.Confirm{
		Question: fmt.Sprintf(s.words(askCluster), s.env.Cluster.Address()), Detail: fmt.Sprintf(s.words(askClusterDetail), lesson.Name),
		Yes: func() views.Effect { return s.begin(lesson) },
	}
}

func (s *Controller) begin(lesson *lessons.Lesson) views.Effect {
	ended, ending := s.end(), s.ending
	return views.All{ended, views.Await(s.env.Life, func() bool {
		<-ending
		return true
	}, func(bool) views.Effect {
		if s.current != nil {
			return nil
		}
		env := s.env
		run, err := lessons.NewRun(lessons.Clients{Cluster: env.Cluster, Producer: env.Producer, SendQueue: env.SendQueue, Group: env.Consumers, Schemas: env.Schemas, Journal: s.journal, OnScreen: true, Nodes: s.Nodes}, lesson)
		if errors.Is(err, lessons.ErrConsumersRunning) {
			return s.askToRemoveConsumers(lesson)
		}
		if err != nil {
			return views.Fail(err)
		}
		s.current, s.finished = &panel{controller: s, lesson: lesson, run: run, usual: *env.Session}, nil
		return s.current.start(min(s.progress[lesson.Name].Step, len(lesson.Steps)-1))
	})}
}

func (s *Controller) askToRemoveConsumers(lesson *lessons.Lesson) views.Effect {
	return views.Confirm{Question: s.words(askRemove), Detail: s.words(askRemoveDetail), Yes: func() views.Effect {
		return views.Await(s.env.Life, func() bool {
			s.env.Consumers.RemoveAll(s.env.Life)
			return true
		}, func(bool) views.Effect { return s.begin(lesson) })
	}}
}

// end puts the user's own topic and draft back at once, and clears the lesson away in the background.
func (s *Controller) end() views.Effect {
	const patience = 15 * time.Second
	p := s.current
	if p == nil {
		return nil
	}
	p.watching.Cancel()
	p.resting.Cancel()
	session := s.env.Session
	session.Topic, session.Composer, session.Rate, session.Uncommitted, session.Lesson = p.usual.Topic, p.usual.Composer, p.usual.Rate, p.usual.Uncommitted, state.Lesson{}
	ending := make(chan struct{})
	s.current, s.ending = nil, ending
	s.tellRoom()
	return views.All{views.Show{Tab: views.Lessons}, views.Await(s.env.Life, s.env.Background.Go(func() error {
		defer close(ending)
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		s.endErr = p.run.Close(ctx)
		return s.endErr
	}), views.Fail)}
}

// Close clears away a lesson that is under way, once the screen has gone.
func (s *Controller) Close() error {
	underWay := s.current != nil
	s.end()
	<-s.ending
	if underWay {
		return s.endErr
	}
	return nil
}

type list struct {
	*Controller
	cursor widget.Cursor
}

// NewList makes the view.
func (s *Controller) NewList() views.View { return &list{Controller: s} }

func (l *list) Start(ctx context.Context) views.Effect {
	all, stored := l.lessons(), map[string]storage.Progress{}
	return views.Await(ctx, func() (failure error) {
		for _, lesson := range all {
			progress, err := l.env.Store.Progress(lesson.Name)
			stored[lesson.Name], failure = progress, cmp.Or(failure, err)
		}
		return failure
	}, func(err error) views.Effect {
		// What this run has seen is the newer.
		maps.Copy(stored, l.progress)
		l.progress = stored
		l.cursor.Set(slices.IndexFunc(all, func(lesson *lessons.Lesson) bool {
			return l.current != nil && lesson == l.current.lesson || l.current == nil && !stored[lesson.Name].Done
		}), len(all))
		first := l.First
		l.First = nil
		if first != nil {
			return views.All{views.Fail(err), l.ask(first)}
		}
		return views.Fail(err)
	})
}

func (l *list) Bindings() []views.Binding {
	if l.finished != nil {
		return l.endingBindings()
	}
	all := l.lessons()
	other := lessons.Russian
	if l.InRussian() {
		other = lessons.English
	}
	return append(views.Moves(func(action keymap.Action) { l.cursor.Move(action, len(all)) }),
		views.Bind(keymap.Open, func() views.Effect { return l.ask(all[l.cursor.Index]) }).Means(l.words(hintBegin), "Begin the lesson, or go on with it").Writing(),
		views.Do(keymap.Format, func() { l.Language = other }).Means(languageName.In(other), "Switch between English and Russian"),
		views.Bind(keymap.Delete, l.end).Means(l.words(hintEnd), "End the lesson, and remove its topics").Unless(l.current == nil, "no lesson is under way"),
		l.recapBinding(), views.Mention(keymap.Glossary),
		views.Bind(keymap.Next, func() views.Effect { return views.Open{View: views.Room} }).Means("room", "Show the room to its trainer").Unless(l.env.Sandbox, "the cluster is not shared"))
}

func (l *list) Render(width, height int) []themes.Line {
	if l.finished != nil {
		return l.ending(width)
	}
	all := l.lessons()
	lines := widget.Paragraph(themes.Muted, l.words(introduction), width)
	if l.Room != nil {
		lines = widget.Paragraph(themes.Muted, l.roomNote(), width)
	}
	if err := l.env.Cluster.CheckWritable(); err != nil {
		lines = feedback.Warning(err.Error(), width)
	}
	return append(lines, widget.Table{
		Columns: []widget.Column{{Right: true}, {Least: 30}, {}, {Spare: 1}},
		Count:   len(all),
		Row: func(index int) widget.Row {
			lesson := all[index]
			var standing themes.Line
			if progress := l.progress[lesson.Name]; progress.Step > 0 {
				standing = themes.Accent.Line(fmt.Sprintf("%d/%d", progress.Step, len(lesson.Steps)))
			} else if progress.Done {
				standing = themes.Good.Line("✓")
			}
			return widget.Row{cells.Count(index), themes.Plain.Line(lesson.Title.In(l.Language)), standing, themes.Muted.Line(lesson.Name)}
		},
	}.Render(&l.cursor, width, height-len(lines))...)
}
