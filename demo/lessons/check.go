package lessons

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/consumers"
	"batchscope/kafka/produce"
	"batchscope/kafka/schema"
	"batchscope/state"
)

// Workshop is how the lessons are to be given.
type Workshop struct {
	Language Language
	Nodes    Nodes
	// First, if set, is begun at once.
	First *Lesson
}

// Check plays a lesson with no student, on clients of its own. tell hears of each step that is explained,
// and of each command that someone must run. A step fails if it makes no headway within patience.
func Check(ctx context.Context, cluster *kafka.Cluster, nodes Nodes, lesson *Lesson, patience time.Duration, tell func(Status)) (err error) {
	schemas, err := schema.NewLibrary(cluster.Config().Settings)
	if err != nil {
		return err
	}
	producer := produce.New(cluster, cluster.Config().Settings)
	bench := Bench{cluster, producer, state.NewOutbox(producer), consumers.New(cluster, cluster.Config().Settings), schemas, nodes}
	run, err := NewRun(bench, lesson)
	defer func() {
		closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), 20*time.Second)
		defer cancel()
		if run != nil {
			err = errors.Join(err, run.Close(closing))
		}
		bench.Team.Close(closing)
		bench.Outbox.Close(closing)
	}()
	for i := 0; i < len(lesson.Steps) && err == nil; i++ {
		if err = run.checkStep(ctx, i, patience, tell); err != nil {
			err = fmt.Errorf("%s, step %d: %w", lesson.Name, i+1, err)
		}
	}
	return err
}

func (r *Run) checkStep(ctx context.Context, index int, patience time.Duration, tell func(Status)) error {
	r.GoTo(index)
	var last Status
	for giveUp := time.Now().Add(patience); ; {
		waiting, cancel := context.WithDeadline(ctx, giveUp)
		status, inTime := r.Next(waiting)
		if cancel(); !inTime {
			return cmp.Or(ctx.Err(), fmt.Errorf("not met within %s: %s", patience, cmp.Or(last.Unmet, last.Command, "its set-up")))
		}
		news := status.Phase != last.Phase || status.Action != last.Action
		if last = status; !news {
			continue
		}
		switch giveUp = time.Now().Add(patience); status.Phase {
		case Predicting:
			r.Answer(r.lesson.Steps[index].Right())
		case Acting:
			if r.Assist(status.Action); status.Command != "" && r.bench.Nodes == nil {
				tell(status)
			}
		case Explained:
			tell(status)
			return nil
		case Failed:
			return status.Err
		}
	}
}
