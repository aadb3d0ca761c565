package state

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// LargestInput is the limit on a value or an input line.
const LargestInput = 64 << 20

// ErrTooLarge refuses what is past LargestInput.
var ErrTooLarge = fmt.Errorf("larger than the limit of %d MiB", LargestInput>>20)

// ReadValueFile reads a value, byte for byte.
func ReadValueFile(path string) ([]byte, error) {
	file, err := os.Open(expandHome(path))
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, LargestInput+1))
	if len(data) > LargestInput {
		err = fmt.Errorf("%s is %w", path, ErrTooLarge)
	}
	return data, errors.Join(err, file.Close())
}

// CreateFile makes a file for records that only the user can read. It never writes over one.
func CreateFile(path string) (*os.File, error) {
	file, err := os.OpenFile(expandHome(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s exists, and was left as it is: choose another name", path)
	}
	return file, err
}

// expandHome does for a path typed in the UI what a shell would have done.
func expandHome(path string) string {
	rest, ok := strings.CutPrefix(path, "~/")
	if home, err := os.UserHomeDir(); ok && err == nil {
		return filepath.Join(home, rest)
	}
	return path
}
