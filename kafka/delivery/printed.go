package delivery

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
)

// printed passes on what the service's instances print, and keeps the end of it.
type printed struct {
	mu   sync.Mutex
	to   io.Writer
	tail []byte
	// midLine means that the last write did not end its line.
	midLine bool
}

// Write never fails, since the service must not be affected by what becomes of its output.
func (p *printed) Write(data []byte) (int, error) {
	const keptBytes = 4 << 10
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(data) > 0 {
		p.midLine = data[len(data)-1] != '\n'
	}
	p.tail = append(p.tail, data[max(0, len(data)-keptBytes):]...)
	p.tail = p.tail[max(0, len(p.tail)-keptBytes):]
	_, _ = p.to.Write(data)
	return len(data), nil
}

// note adds a line of the test's own.
func (p *printed) note(sentence string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.midLine {
		fmt.Fprintln(p.to)
	}
	p.midLine = false
	fmt.Fprintln(p.to, "[batchscope]", sentence)
}

// lastLines leaves out empty lines, the frames of Java and JavaScript stack traces, which follow the message, and the
// line that librdkafka prints when the proxy asks for its metrics.
func (p *printed) lastLines() []string {
	const most = 5
	p.mu.Lock()
	defer p.mu.Unlock()
	lines := slices.DeleteFunc(strings.Split(string(p.tail), "\n"), func(line string) bool {
		trimmed := strings.TrimSpace(line)
		return trimmed == "" || trimmed != line && strings.HasPrefix(trimmed, "at ") ||
			strings.Contains(line, "|GETSUBSCRIPTIONS|")
	})
	return lines[max(0, len(lines)-most):]
}
