package recording

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"batchscope/kafka/traffic/event"
)

// Recording is an open file whose lines have been checked. Its events are read only as they are played.
type Recording struct {
	Header
	Name   string
	Events int64
	// From and Until are the times of its first event and of its latest.
	From, Until event.Time
	// Mark is nil unless it names a moment at which to open.
	Mark *event.Mark
	// Warnings say what it lacks.
	Warnings []string

	file *os.File
	// first is where the events begin, and end the offset after the last whole one.
	first place
	end   int64
}

// place is the start of a line.
type place struct{ offset, line int64 }

// lines reads a file from a place on, and passes over blank lines.
type lines struct {
	*bufio.Scanner
	next place
	// ended says that the last line had its line break.
	ended bool
}

func (r *Recording) linesFrom(at place, end int64) *lines {
	l := &lines{Scanner: bufio.NewScanner(io.NewSectionReader(r.file, at.offset, end-at.offset)), next: at}
	l.Buffer(make([]byte, 256<<10), longestLine+len("\r\n"))
	l.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		size, line, err := bufio.ScanLines(data, atEOF)
		if size > 0 {
			l.next, l.ended = place{l.next.offset + int64(size), l.next.line + 1}, data[size-1] == '\n'
		}
		return size, line, err
	})
	return l
}

func (l *lines) read() (line []byte, ok bool) {
	for l.Scan() {
		line = bytes.TrimSpace(l.Bytes())
		if len(line) > 0 {
			return line, true
		}
	}
	return nil, false
}

// Open checks a whole file. One that was cut off opens up to its last whole event.
func Open(ctx context.Context, path string) (*Recording, error) {
	// Opening a named pipe would wait for its writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file; a recording must be one so that it can be rewound", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r := &Recording{Name: filepath.Base(path), file: file}
	if err := r.check(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return r, nil
}

// Close closes the file.
func (r *Recording) Close() error { return r.file.Close() }

var gzipMagic = []byte{0x1f, 0x8b}

func (r *Recording) readHeader(line []byte) error {
	var first firstLine
	err := json.Unmarshal(bytes.TrimPrefix(line, []byte("\ufeff")), &first)
	switch {
	case bytes.Contains(line[:min(len(line), 4)], []byte("{\x00")):
		return errors.New("the file is encoded as UTF-16; save it as UTF-8")
	case bytes.HasPrefix(line, gzipMagic):
		return errors.New("the file is compressed with gzip; decompress it first")
	case first.Format != formatName:
		return errors.New("the file is not a recording: its first line does not contain the format name " +
			formatName + ". Create a recording with --record")
	case first.Version > version:
		return fmt.Errorf("the recording has format version %d, but this release reads only up to version %d; "+
			"upgrade batchscope", first.Version, version)
	case err != nil || first.Version < 1:
		return errors.New("line 1 is damaged")
	}
	r.Header = first.Header
	return nil
}

func (r *Recording) check(ctx context.Context) error {
	in := r.linesFrom(place{}, math.MaxInt64)
	line, _ := in.read()
	if err := r.readHeader(line); err != nil {
		return err
	}
	r.first, r.end = in.next, in.next.offset
	promised := int64(-1)
	for line, ok := in.read(); ok; line, ok = in.read() {
		valid := gjson.ValidBytes(line)
		at := event.Time(gjson.GetBytes(line, "at_us").Int())
		switch {
		case r.Events%4096 == 0 && ctx.Err() != nil:
			return ctx.Err()
		case promised >= 0:
			return fmt.Errorf("line %d comes after the end of the recording; two recordings cannot be joined",
				in.next.line)
		case valid && at > 0:
			r.Events, r.From, r.Until, r.end = r.Events+1, cmp.Or(r.From, at), max(r.Until, at), in.next.offset
			r.noteMark(line)
		case valid && gjson.GetBytes(line, "end.events").Exists():
			promised = gjson.GetBytes(line, "end.events").Int()
		case in.ended:
			return fmt.Errorf("line %d is damaged: it is not an event. Remove that line to open the rest", in.next.line)
		}
	}
	if errors.Is(in.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d exceeds the limit of %d MiB", in.next.line+1, longestLine>>20)
	}
	if promised < 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf(
			"%s was cut off or is still being written, so it was read up to its last complete event, number %d",
			r.Name, r.Events))
	} else if promised != r.Events {
		r.Warnings = append(r.Warnings, fmt.Sprintf(
			"%s was written with %d events, but now contains %d", r.Name, promised, r.Events))
	}
	return in.Err()
}

// noteMark keeps the mark, if a line has one. A line that cannot be read is reported when it is played.
func (r *Recording) noteMark(line []byte) {
	if !bytes.Contains(line, []byte(`"mark"`)) {
		return
	}
	if e, err := decode(line); err == nil && e.Mark != nil {
		r.Mark = e.Mark
	}
}
