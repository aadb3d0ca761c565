package task_test

import (
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"batchscope/kafka/task"
)

// held is work that ends, with the error that it is sent, when the test lets it.
type held chan error

func (h held) work() error { return <-h }

func TestWorkInOrderWaitsForEarlierWorkInOrderAndForNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var group task.Group
		other, first := make(held), make(held)
		group.Go(other.work)
		waitForFirst := group.InOrder(first.work)
		var secondRan atomic.Bool
		waitForSecond := group.InOrder(func() error {
			secondRan.Store(true)
			return nil
		})
		synctest.Wait()
		if secondRan.Load() {
			t.Error("the second save overtook the first")
		}

		full := errors.New("the disk is full")
		first <- full
		if err := waitForSecond(); err != nil || !secondRan.Load() {
			t.Errorf("the second save did not run after the first had failed: %v", err)
		}
		if err := waitForFirst(); !errors.Is(err, full) {
			t.Errorf("the first save gave %v, want %v", err, full)
		}
		close(other)
	})
}

func TestAGroupWaitsForEveryKindOfWork(t *testing.T) {
	for kind, add := range map[string]func(*task.Group, func() error) func() error{
		"Go":      (*task.Group).Go,
		"InOrder": (*task.Group).InOrder,
		"Job":     func(g *task.Group, work func() error) func() error { return g.Job("the export", work) },
	} {
		synctest.Test(t, func(t *testing.T) {
			var group task.Group
			var returned atomic.Bool
			work := make(held)
			add(&group, work.work)
			go func() {
				group.Wait()
				returned.Store(true)
			}()
			synctest.Wait()
			if returned.Load() {
				t.Errorf("Wait did not wait for the work of %s", kind)
			}
			close(work)
			synctest.Wait()
			if !returned.Load() {
				t.Errorf("Wait did not return after the work of %s", kind)
			}
		})
	}
}

func TestAJobIsListedWhileItRuns(t *testing.T) {
	var group task.Group
	first, second := make(held), make(held)
	waitForFirst := group.Job("the export", first.work)
	group.Job("the export", second.work)
	close(first)
	if err := waitForFirst(); err != nil {
		t.Fatal(err)
	}
	if got := group.Jobs(); !slices.Equal(got, []string{"the export"}) {
		t.Errorf("with one of two jobs running, Jobs gave %q", got)
	}
	close(second)
	group.Wait()
	if got := group.Jobs(); len(got) > 0 {
		t.Errorf("with no job running, Jobs gave %q", got)
	}
}
