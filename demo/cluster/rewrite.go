package cluster

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"batchscope/kafka"
)

// kfake compacts a partition by deleting its files and then writing new ones. While it does, backupFolder holds a copy
// of the old files, and no write is acknowledged. A start that finds the folder puts the copy back, so its name must
// not change. A copy that is incomplete, or no longer needed, is in scratchFolder.
const backupFolder, scratchFolder = "before-rewrite", "before-rewrite.tmp"

// step is one change to the folder. The process may be killed between any two, or during one.
type step func() error

func runSteps(steps []step) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// rewriteSteps keeps a copy of the partitions for as long as rewrite runs.
func rewriteSteps(dir string, partitions []kafka.TopicPartition, rewrite step) []step {
	if len(partitions) == 0 {
		return []step{rewrite}
	}
	backup, scratch := filepath.Join(dir, backupFolder), filepath.Join(dir, scratchFolder)
	var steps []step
	for _, at := range partitions {
		live := partitionDir(dir, at)
		steps = append(steps, func() error { return copyFiles(live, filepath.Join(scratch, filepath.Base(live))) })
	}
	return append(steps,
		func() error { return os.Rename(scratch, backup) },
		rewrite,
		func() error { return os.Rename(backup, scratch) },
		func() error { return os.RemoveAll(scratch) })
}

// undoRewrite puts back the partitions whose rewrite was cut short. It is called before anything reads the folder.
func undoRewrite(dir string) error {
	steps, err := undoSteps(dir)
	if err != nil {
		return err
	}
	return runSteps(steps)
}

func undoSteps(dir string) ([]step, error) {
	backup := filepath.Join(dir, backupFolder)
	copies, err := os.ReadDir(backup)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var steps []step
	for _, copied := range copies {
		live := filepath.Join(partitionsDir(dir), copied.Name())
		steps = append(steps,
			func() error { return os.RemoveAll(live) },
			func() error { return os.Rename(filepath.Join(backup, copied.Name()), live) })
	}
	return append(steps,
		func() error { return os.RemoveAll(backup) },
		func() error { return os.RemoveAll(filepath.Join(dir, scratchFolder)) }), nil
}

// copyFiles waits for the disk, so that a power failure cannot leave an empty copy to be put back.
func copyFiles(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(to, 0o700); err != nil {
		return err
	}
	for _, entry := range entries {
		if err := copyFile(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer io.Closer(source).Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Sync(), target.Close())
}
