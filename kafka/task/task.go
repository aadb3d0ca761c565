// Package task starts goroutines whose panic first runs the program's rescue.
// A bare panic would end the process with the terminal still in raw mode.
package task

import "sync/atomic"

var rescue atomic.Pointer[func()]

// OnPanic sets what runs before a guarded goroutine's panic ends the process.
func OnPanic(fn func()) { rescue.Store(&fn) }

// Go runs fn in a guarded goroutine.
func Go(fn func()) {
	go func() {
		defer Guard()
		fn()
	}()
}

// Guard is deferred by code that runs on a library's goroutine.
func Guard() {
	if cause := recover(); cause != nil {
		Rescue()
		panic(cause)
	}
}

// Rescue runs what OnPanic has set, once. It is for any sudden end of the process.
func Rescue() {
	if fn := rescue.Swap(nil); fn != nil {
		(*fn)()
	}
}
