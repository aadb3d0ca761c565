package filter

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/itchyny/gojq"
	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// childArgument, as the only argument, makes the program a filter's child.
const childArgument = "internal-jq-child"

// Serving from init makes any program that can filter, a test binary too, able to be its own child.
func init() {
	if len(os.Args) == 2 && os.Args[1] == childArgument {
		// On another goroutine, since this one is tied to its thread until main begins, which slows each wake.
		ended := make(chan error)
		go func() { ended <- serve(bufio.NewReader(os.Stdin), os.Stdout) }()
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

// A reply is one of these, and after replyFailed the message.
const (
	replyNoMatch = iota
	replyMatched
	replyFailed
)

// serve reads an expression and then records, until its input ends. It ends the process at a limit, so it never outlives its parent by more.
func serve(requests io.Reader, replies io.Writer) error {
	// These reach the whole process group, and the parent decides what they mean.
	signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	// The limits are watched beside a running builtin.
	runtime.GOMAXPROCS(2)
	// Below the limit, so that garbage is collected before it counts.
	debug.SetMemoryLimit(memoryLimit * 7 / 8)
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
	for {
		if frame, err = readFrame(requests, frame); err != nil {
			return err
		}
		in, err := readRequest(frame)
		if err != nil {
			return err
		}
		setBusy(true)
		object := in.object()
		clock.start()
		reply := []byte{replyNoMatch}
		if matched, err := evaluate(context.Background(), code, object); err != nil {
			reply = append([]byte{replyFailed}, shortened(err).Error()...)
		} else if matched {
			reply[0] = replyMatched
		}
		clock.stop()
		setBusy(false)
		if err := writeFrame(replies, reply); err != nil {
			return err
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

// A frame is its length in four bytes, and then its bytes.
const lengthSize = 4

func writeFrame(out io.Writer, data []byte) error {
	_, err := out.Write(kbin.AppendBytes(nil, data))
	return err
}

func readFrame(in io.Reader, reuse []byte) ([]byte, error) {
	var length [lengthSize]byte
	if _, err := io.ReadFull(in, length[:]); err != nil {
		return nil, err
	}
	size := int(binary.BigEndian.Uint32(length[:]))
	if size > memoryLimit {
		return nil, errTooLarge
	}
	frame := slices.Grow(reuse[:0], size)[:size]
	_, err := io.ReadFull(in, frame)
	return frame, err
}

// appendRequest makes a whole frame in an empty buffer.
func appendRequest(out []byte, in *input) []byte {
	out = kbin.AppendCompactString(append(out, make([]byte, lengthSize)...), in.Topic)
	out = kbin.AppendInt64(kbin.AppendInt64(kbin.AppendInt32(out, in.Partition), in.Offset), in.Timestamp)
	out = kbin.AppendBool(kbin.AppendNullableBytes(out, in.Key), in.keyDecoded)
	out = kbin.AppendBool(kbin.AppendNullableBytes(out, in.Value), in.valueDecoded)
	out = kbin.AppendArrayLen(out, len(in.Headers))
	for _, header := range in.Headers {
		out = kbin.AppendNullableBytes(kbin.AppendCompactString(out, header.Key), header.Value)
	}
	binary.BigEndian.PutUint32(out, uint32(len(out)-lengthSize))
	return out
}

func readRequest(frame []byte) (in input, err error) {
	r := kbin.Reader{Src: frame}
	in.Topic, in.Partition, in.Offset, in.Timestamp = r.CompactString(), r.Int32(), r.Int64(), r.Int64()
	in.Key, in.keyDecoded = r.NullableBytes(), r.Bool()
	in.Value, in.valueDecoded = r.NullableBytes(), r.Bool()
	for range r.ArrayLen() {
		in.Headers = append(in.Headers, kmsg.Header{Key: r.CompactString(), Value: r.NullableBytes()})
	}
	return in, r.Complete()
}
