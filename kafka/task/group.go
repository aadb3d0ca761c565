package task

import (
	"slices"
	"sync"
)

// Queue runs work in the background, one piece at a time, in the order of the calls. The zero value is ready to use.
type Queue struct {
	mu sync.Mutex
	// last waits for the work that was added last.
	last func() error
}

// Do runs work after all earlier work, and returns a function that waits for its result.
func (q *Queue) Do(work func() error) (wait func() error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	earlier := q.last
	q.last = start(func() error {
		if earlier != nil {
			// The error goes to the caller that added that work.
			_ = earlier()
		}
		return work()
	})
	return q.last
}

// start runs work at once. The function that it returns may be called any number of times.
func start(work func() error) (wait func() error) {
	done := make(chan struct{})
	var err error
	Go(func() {
		defer close(done)
		err = work()
	})
	return func() error {
		<-done
		return err
	}
}

// Group runs background work that must finish before the program ends. The zero value is ready to use.
type Group struct {
	running sync.WaitGroup
	queue   Queue

	mu   sync.Mutex
	jobs []*string
}

// Go runs work at once, and returns a function that waits for its result.
func (g *Group) Go(work func() error) (wait func() error) {
	g.running.Add(1)
	return start(func() error {
		defer g.running.Done()
		return work()
	})
}

// InOrder is like Go, but work begins only after that of every earlier call of InOrder has ended.
// It is for saves to a file, where an earlier save must not overwrite a later one.
func (g *Group) InOrder(work func() error) (wait func() error) { return g.Go(g.queue.Do(work)) }

// Job is like Go, for long work that quitting interrupts. Jobs lists its name for as long as it runs.
func (g *Group) Job(name string, work func() error) (wait func() error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.jobs = append(g.jobs, &name)
	return g.Go(func() error {
		err := work()
		g.mu.Lock()
		defer g.mu.Unlock()
		g.jobs = slices.DeleteFunc(g.jobs, func(job *string) bool { return job == &name })
		return err
	})
}

// Jobs names the jobs that are running.
func (g *Group) Jobs() (names []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, name := range g.jobs {
		names = append(names, *name)
	}
	return names
}

// Wait returns when all of the work has ended.
func (g *Group) Wait() { g.running.Wait() }
