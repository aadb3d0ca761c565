package task

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"
)

func TestMapRunsAllItemsAtOnceAndKeepsTheirOrder(t *testing.T) {
	var all sync.WaitGroup
	all.Add(3)
	got := Map([]int{1, 2, 3}, func(n int) int {
		all.Done()
		all.Wait()
		return n * n
	})
	if !slices.Equal(got, []int{1, 4, 9}) {
		t.Errorf("got %v", got)
	}
}

func TestPauseTellsAnEndedContextFromTimePassing(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if !Pause(t.Context(), 0) || Pause(ended, 0) || Pause(ended, time.Hour) {
		t.Error("Pause should be true only while its context lasts")
	}
}

func TestAGuardedPanicRunsTheRescueOnceAndGoesOn(t *testing.T) {
	rescues := 0
	OnPanic(func() { rescues++ })
	for range 2 {
		func() {
			defer func() {
				if cause := recover(); cause != "boom" || rescues != 1 {
					t.Errorf("the panic was %v, after %d rescues", cause, rescues)
				}
			}()
			defer Guard()
			panic("boom")
		}()
	}
}
