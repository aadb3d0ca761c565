package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"batchscope/kafka/delivery"
	"batchscope/kafka/traffic/recording"
)

// testFiles are the files that a test writes.
type testFiles struct {
	folder string
	// temporary means that the user named no folder, so only the files that explain a verdict are kept.
	temporary bool
	// junit is nil unless a report was asked for.
	junit *os.File
}

// openTestFiles refuses a folder or a report that cannot be written. Either path may be "".
// It clears what an earlier test left there, so that none of it can pass for this run's.
func openTestFiles(ctx context.Context, folder, junit string, scenarios []delivery.Scenario) (*testFiles, error) {
	files := &testFiles{folder: folder, temporary: folder == ""}
	// The report may be in the folder, and is emptied even if the folder is refused.
	err := files.prepareFolder(ctx, scenarios)
	if junit != "" {
		var unwritable error
		if files.junit, unwritable = os.Create(junit); unwritable != nil && err == nil {
			err = badFlag("junit", unwritable)
		}
	}
	if err != nil {
		files.close()
		return nil, err
	}
	return files, nil
}

func (f *testFiles) prepareFolder(ctx context.Context, scenarios []delivery.Scenario) (err error) {
	if f.temporary {
		if f.folder, err = os.MkdirTemp("", "batchscope-test-"); err != nil {
			return fmt.Errorf("failed to create a folder for the recordings: %w. Choose one with --record", err)
		}
	} else if err := f.clearFolder(ctx, scenarios); err != nil {
		return badFlag("record", err)
	}
	return nil
}

// clearFolder removes the files of an earlier test, also those of the scenarios that are not run now.
// It removes nothing if another file is in the way.
func (f *testFiles) clearFolder(ctx context.Context, scenarios []delivery.Scenario) error {
	if err := os.MkdirAll(f.folder, 0o700); err != nil {
		return err
	}
	var earlier []string
	for _, scenario := range delivery.Scenarios {
		ours := isTestRecording(ctx, f.recording(scenario))
		// The output comes first, because only its recording shows whose it is.
		for _, path := range []string{f.output(scenario), f.recording(scenario)} {
			info, err := os.Lstat(path)
			switch {
			case err != nil:
			case ours && info.Mode().IsRegular():
				earlier = append(earlier, path)
			case slices.Contains(scenarios, scenario):
				return cmp.Or(ctx.Err(), fmt.Errorf("%s already exists, and is not from an earlier test; "+
					"remove it or choose another folder", path))
			}
		}
	}
	for _, path := range earlier {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return f.checkWritable(scenarios)
}

// isTestRecording tells a test's recording from the others: only a test records both a proxy and a topic.
func isTestRecording(ctx context.Context, path string) bool {
	opened, err := recording.Open(ctx, path)
	if err != nil {
		return false
	}
	defer io.Closer(opened).Close()
	return opened.Proxy && opened.Topic != ""
}

func (f *testFiles) checkWritable(scenarios []delivery.Scenario) error {
	for _, scenario := range scenarios {
		for _, path := range []string{f.recording(scenario), f.output(scenario)} {
			file, err := createPrivate(path)
			if err != nil {
				return err
			}
			if err := cmp.Or(file.Close(), os.Remove(path)); err != nil {
				return err
			}
		}
	}
	return nil
}

func createPrivate(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

func (f *testFiles) recording(scenario delivery.Scenario) string {
	return filepath.Join(f.folder, string(scenario)+".jsonl")
}

func (f *testFiles) output(scenario delivery.Scenario) string {
	return filepath.Join(f.folder, string(scenario)+".log")
}

// discardUnneeded removes the temporary files of a scenario that went well.
func (f *testFiles) discardUnneeded(o *outcome) {
	if !f.temporary || !o.Verdict.Good() {
		return
	}
	// A file that stays in the temporary folder does no harm.
	_, _ = os.Remove(o.recording), os.Remove(o.output)
	o.recording, o.output = "", ""
}

func (f *testFiles) close() {
	if f.junit != nil {
		io.Closer(f.junit).Close()
	}
	if f.temporary {
		// This fails if files were kept.
		_ = os.Remove(f.folder)
	}
}

// serviceLog saves what a service prints. Of long output it keeps the start and the end.
type serviceLog struct {
	file io.WriteCloser
	// room is how much more is written to the file at once. The last tailSize bytes of the rest follow at Close.
	room, tailSize int
	tail           []byte
	// beyond counts the bytes for which there was no room.
	beyond int64
	err    error
}

func createServiceLog(path string) (*serviceLog, error) {
	file, err := createPrivate(path)
	if err != nil {
		return nil, err
	}
	return &serviceLog{file: file, room: 8 << 20, tailSize: 1 << 20}, nil
}

// Write never fails, because a full disk must not change what the service does. Close reports the failure.
func (l *serviceLog) Write(data []byte) (int, error) {
	fits := min(l.room, len(data))
	l.room -= fits
	l.write(data[:fits])
	l.tail, l.beyond = append(l.tail, data[fits:]...), l.beyond+int64(len(data)-fits)
	if len(l.tail) > 2*l.tailSize {
		l.tail = append(l.tail[:0], l.tail[len(l.tail)-l.tailSize:]...)
	}
	return len(data), nil
}

func (l *serviceLog) write(data []byte) {
	if l.err == nil && len(data) > 0 {
		_, l.err = l.file.Write(data)
	}
}

func (l *serviceLog) Close() error {
	tail := l.tail[max(0, len(l.tail)-l.tailSize):]
	if cut := l.beyond - int64(len(tail)); cut > 0 {
		l.write(fmt.Appendf(nil, "\n[batchscope: the output is too long, so %d bytes are left out here]\n", cut))
	}
	l.write(tail)
	return cmp.Or(l.err, l.file.Close())
}
