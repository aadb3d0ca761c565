package filter

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/itchyny/gojq"
	"github.com/twmb/franz-go/pkg/kbin"
)

// One of these, as the only argument, makes the program the child of a Filter or of a Rewriter.
const (
	childArgument    = "internal-jq-child"
	rewriterArgument = "internal-jq-rewriter"
)

// Serving from init makes any program that can filter, a test binary too, able to be its own child.
func init() {
	if len(os.Args) == 2 && (os.Args[1] == childArgument || os.Args[1] == rewriterArgument) {
		// On another goroutine, since this one is tied to its thread until main begins, which slows each wake.
		ended := make(chan error)
		go func() { ended <- serve(bufio.NewReader(os.Stdin), os.Stdout, os.Args[1] == rewriterArgument) }()
		exit(<-ended)
	}
}

func exit(cause error) {
	if errors.Is(cause, io.EOF) {
		os.Exit(0)
	}
	fmt.Fprintln(os.Stderr, cause)
	os.Exit(1)
}

// serve reads an expression and then requests, until its input ends. It ends the process at a limit, or when a reply
// cannot be written, so it outlives its parent by little more than the time of one record.
func serve(requests io.Reader, replies io.Writer, rewrites bool) error {
	// These reach the whole process group, and the parent decides what they mean.
	signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	// The limits are watched beside a running builtin.
	runtime.GOMAXPROCS(2)
	// Below the limit, so that garbage is collected before it counts.
	debug.SetMemoryLimit(memoryLimit * 7 / 8)
	// Nearly all that is allocated is garbage after its record, and the heap is small, so collect less often.
	debug.SetGCPercent(400)
	frame, err := readFrame(requests, nil)
	if err != nil {
		return err
	}
	query, err := gojq.Parse(string(frame))
	if err != nil {
		return err
	}
	code, err := gojq.Compile(query)
	if err != nil {
		return err
	}
	setBusy := watchMemory()
	clock := newWatchdog(recordTimeLimit, func(expired bool) {
		if expired {
			exit(ErrTooSlow)
		}
	})
	var unsent []byte
	for {
		if frame, err = readFrame(requests, frame); err != nil {
			return err
		}
		lastSent := time.Now()
		for inputs := (kbin.Reader{Src: frame}); len(inputs.Src) > 0; {
			in, err := readInput(&inputs)
			if err != nil {
				return err
			}
			setBusy(true)
			var answer reply
			if rewrites {
				value := parseJSON(in.Value)
				clock.start()
				answer.value, answer.failure = rewrite(code, in.Value, value)
			} else {
				object := in.object()
				clock.start()
				answer.matched, answer.failure = evaluate(code, object)
			}
			clock.stop()
			setBusy(false)
			unsent = appendReply(unsent, answer)
			// A slow request is answered in parts, which show the parent that the child is making progress.
			if len(inputs.Src) == 0 || time.Since(lastSent) > tick {
				if _, err := replies.Write(unsent); err != nil {
					return err
				}
				unsent = unsent[:0]
				lastSent = time.Now()
			}
		}
	}
}

// watchMemory asks the Go runtime, which counts an allocation before its pages are touched. The systems' own limits differ too much.
func watchMemory() (setBusy func(bool)) {
	const interval = 2 * time.Millisecond
	var busy atomic.Bool
	var began time.Time
	wake := make(chan struct{}, 1)
	go func() {
		for range wake {
			for time.Sleep(interval); busy.Load(); time.Sleep(interval) {
				checkMemory()
			}
		}
	}()
	return func(now bool) {
		busy.Store(now)
		if now {
			began = time.Now()
			if len(wake) == 0 {
				wake <- struct{}{}
			}
		} else if time.Since(began) > interval {
			// The goroutine above may have had no turn.
			checkMemory()
		}
	}
}

func checkMemory() {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}, {Name: "/memory/classes/heap/free:bytes"}}
	metrics.Read(samples)
	if samples[0].Value.Uint64()-samples[1].Value.Uint64()-samples[2].Value.Uint64() > memoryLimit {
		exit(errTooLarge)
	}
}

func evaluate(code *gojq.Code, object jqValue) (matched bool, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			matched, err = false, fmt.Errorf("the jq library failed: %v", cause)
		}
	}()
	for results := code.Run(object); ; {
		result, ok := results.Next()
		if err, failed := result.(error); failed {
			return false, shortened(err)
		}
		if !ok || result != nil && result != false {
			return ok, nil
		}
	}
}

// shortened is for jq's error(), whose message can be a whole value.
func shortened(err error) error {
	const longest = 1000
	if message := err.Error(); len(message) > longest {
		return errors.New(strings.ToValidUTF8(message[:longest], "") + "…")
	}
	return err
}
