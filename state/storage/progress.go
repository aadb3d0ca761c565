package storage

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Progress is how far the user has come in a lesson. It is stored in this form, so its JSON names must not change.
type Progress struct {
	Version int `json:"version"`
	// Step is the one to go on from, counted from 0.
	Step int  `json:"step"`
	Done bool `json:"done"`
}

func (s *Store) progressPath(lesson string) string { return filepath.Join(s.lessons, lesson+".json") }

// Progress is the zero Progress for a lesson that has not been begun, or whose file cannot be read.
func (s *Store) Progress(lesson string) (progress Progress, err error) {
	data, err := os.ReadFile(s.progressPath(lesson))
	if errors.Is(err, fs.ErrNotExist) {
		return progress, nil
	}
	if err == nil && (json.Unmarshal(data, &progress) != nil || progress.Version != storeVersion || progress.Step < 0) {
		return Progress{}, fmt.Errorf("%s is damaged, or a newer batchscope wrote it", s.progressPath(lesson))
	}
	return progress, err
}

// SaveProgress keeps a lesson done once it has been.
func (s *Store) SaveProgress(lesson string, step int, done bool) error {
	if err := checkNotNewer(s.progressPath(lesson)); err != nil {
		return err
	}
	// A damaged file has been reported, and holds nothing that could be kept.
	before, _ := s.Progress(lesson)
	return write(s.progressPath(lesson), Progress{storeVersion, step, done || before.Done})
}
