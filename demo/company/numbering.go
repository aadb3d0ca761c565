package company

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"batchscope/demo/cluster"
)

// numbersInBlock is how many numbers are reserved with one write to the folder.
const numbersInBlock = 1000

// numbering keeps the numbers in ids such as order-7 from repeating when the cluster starts again from its folder.
// A file there holds a number that no id has exceeded, and the next run counts on from it.
type numbering struct {
	// path is "" if there is no folder.
	path string
	// start is the number before the first of this run.
	start int

	mu       sync.Mutex
	reserved int
}

func openNumbering(dir string, brokers *cluster.Brokers) (*numbering, error) {
	if dir == "" {
		return &numbering{}, nil
	}
	n := &numbering{path: filepath.Join(dir, "last-id.txt")}
	stored, err := os.ReadFile(n.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if n.start, err = strconv.Atoi(strings.TrimSpace(string(stored))); err != nil || n.start < 0 {
		// The folder has no usable number. Each id that it holds took at least one offset.
		offsets := 0
		for _, topic := range []string{orders, payments, deliveries} {
			for _, partition := range brokers.Fake.PartitionInfos(topic) {
				offsets += int(partition.HighWatermark)
			}
		}
		n.start = endOfBlock(offsets)
	}
	return n, nil
}

func endOfBlock(number int) int {
	return (number + numbersInBlock - 1) / numbersInBlock * numbersInBlock
}

// reserve makes sure that no later run uses a number.
func (n *numbering) reserve(number int) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.path == "" || number <= n.reserved {
		return nil
	}
	last, draft := endOfBlock(number), n.path+".new"
	if err := os.WriteFile(draft, fmt.Appendln(nil, last), 0o600); err != nil {
		return err
	}
	if err := os.Rename(draft, n.path); err != nil {
		return err
	}
	n.reserved = last
	return nil
}

// counter numbers the records of one producer.
type counter struct {
	numbering *numbering
	last      int
}

func (n *numbering) counter() *counter { return &counter{n, n.start} }

func (c *counter) next() (int, error) {
	c.last++
	return c.last, c.numbering.reserve(c.last)
}
