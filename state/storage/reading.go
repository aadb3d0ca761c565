package storage

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"batchscope/kafka/format/schema"
	"batchscope/kafka/format/serde"
)

// Reading is how the user has chosen to see a topic's records. It is stored in this form, so its JSON names must not change.
type Reading struct {
	Version     int          `json:"version"`
	Topic       string       `json:"topic"`
	KeyFormat   serde.Format `json:"key_format,omitempty"`
	ValueFormat serde.Format `json:"value_format,omitempty"`
	KeySchema   schema.Ref   `json:"key_schema,omitzero"`
	ValueSchema schema.Ref   `json:"value_schema,omitzero"`
	// Columns has the path of each field that lists show.
	Columns [][]string `json:"columns,omitempty"`
}

// SaveReading stores a topic's choices. It removes the file when nothing is chosen.
func (s *Store) SaveReading(reading Reading) error {
	path := hashedPath(s.readings, reading.Topic)
	if err := checkNotNewer(path); err != nil {
		return err
	}
	if reading.KeyFormat+reading.ValueFormat+serde.Format(reading.KeySchema.File+reading.ValueSchema.File) != "" || len(reading.Columns) > 0 {
		reading.Version = storeVersion
		return write(path, reading)
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Readings lists every topic's choices. With an error, it lists those that it could read.
func (s *Store) Readings() (all []Reading, err error) {
	paths, err := list(s.readings)
	for _, path := range paths {
		var reading Reading
		data, failure := os.ReadFile(path)
		if failure == nil && (json.Unmarshal(data, &reading) != nil || reading.Version != storeVersion || !readable(reading.KeyFormat) || !readable(reading.ValueFormat)) {
			failure = fmt.Errorf("%s is damaged, or a newer batchscope wrote it", path)
		}
		if failure == nil {
			all = append(all, reading)
		} else if !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	return all, err
}

func readable(format serde.Format) bool {
	parsed, _ := serde.ParseReadingFormat(string(format))
	return parsed == format
}
