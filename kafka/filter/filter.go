// Package filter chooses records by text, by key, or by a jq expression.
package filter

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/itchyny/gojq"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const recordTimeLimit = time.Second

// ErrTooSlow ends a search, since an expression that is this slow on one record would never finish a topic.
var ErrTooSlow = fmt.Errorf("the filter ran for more than the limit of %s on one record", recordTimeLimit)

// Record is what a filter looks at.
type Record struct {
	Topic      string
	Partition  int32
	Offset     int64
	Timestamp  int64
	Key, Value []byte
	Headers    []kmsg.Header
}

// Decoder turns a record's key or value into JSON, or gives nil to leave it as its bytes.
type Decoder func(*Record) ([]byte, error)

// Spec says what to look for. A record must meet every part that is set.
type Spec struct {
	// Key, if not nil, is the exact key.
	Key []byte
	// Text is looked for in the key, the value, and the headers' names and values.
	Text string
	// JQ matches when any of its results is neither false nor null.
	JQ string
	// DecodeKey and DecodeValue, if set, make what JQ sees. Text is looked for in that too.
	DecodeKey, DecodeValue Decoder
	// Plain, if set, tells a record that the decoders would leave as it is.
	Plain func(*Record) bool
}

func (s Spec) decodes() bool { return s.DecodeKey != nil || s.DecodeValue != nil }

// Filter is a checked Spec, safe to share.
type Filter struct {
	spec     Spec
	text     []byte
	code     *gojq.Code
	shortcut shortcut
	// needs is the fields of the record that the expression can reach; nil means all.
	needs map[string]bool
}

// New checks spec. It returns nil for a spec that every record meets.
func New(spec Spec) (*Filter, error) {
	f := &Filter{spec: spec, text: []byte(spec.Text)}
	if strings.TrimSpace(spec.JQ) == "" {
		if spec.Key == nil && spec.Text == "" {
			return nil, nil
		}
		return f, nil
	}
	query, err := gojq.Parse(spec.JQ)
	if syntax, ok := errors.AsType[*gojq.ParseError](err); ok {
		column := len([]rune(spec.JQ[:max(0, syntax.Offset-len(syntax.Token))])) + 1
		return nil, fmt.Errorf("jq: %w at column %d", err, column)
	}
	if err == nil {
		f.code, err = gojq.Compile(query)
	}
	if err != nil {
		return nil, fmt.Errorf(`jq: %w; an expression looks like .value.id == "a1"`, err)
	}
	if f.needs = map[string]bool{}; !collectNeeds(query, f.needs) {
		f.needs = nil
	}
	if !spec.decodes() || spec.Plain != nil {
		f.shortcut = findShortcut(query)
	}
	return f, nil
}

// Matcher applies a Filter. It serves one goroutine.
type Matcher struct {
	*Filter
	ctx context.Context
	// One timer, set again for each record, costs far less than a context for each.
	watchdog *time.Timer
}

// NewMatcher prepares to match until ctx ends.
func (f *Filter) NewMatcher(ctx context.Context) *Matcher {
	ctx, cancel := context.WithCancelCause(ctx)
	watchdog := time.AfterFunc(time.Hour, func() { cancel(ErrTooSlow) })
	watchdog.Stop()
	return &Matcher{Filter: f, ctx: ctx, watchdog: watchdog}
}

// RulesOut reports whether no record can match in a batch whose decompressed bytes are raw.
func (m *Matcher) RulesOut(raw []byte) bool {
	return !m.spec.decodes() && !bytes.Contains(raw, m.text) || !bytes.Contains(raw, m.spec.Key)
}

// Match tests one record. An error is the expression's failure on it, ErrTooSlow, or the context's.
func (m *Matcher) Match(record *Record) (bool, error) {
	if m.spec.Key != nil && (record.Key == nil || !bytes.Equal(record.Key, m.spec.Key)) || !m.holdsText(record) {
		return false, nil
	}
	if m.code == nil {
		return true, nil
	}
	if m.shortcut != nil && (m.spec.Plain == nil || m.spec.Plain(record)) && m.shortcut(record) {
		return false, nil
	}
	return m.run(record)
}

func (m *Matcher) holdsText(record *Record) bool {
	if bytes.Contains(record.Value, m.text) || bytes.Contains(record.Key, m.text) {
		return true
	}
	for _, header := range record.Headers {
		if bytes.Contains(header.Value, m.text) || strings.Contains(header.Key, m.spec.Text) {
			return true
		}
	}
	return m.decodedHoldsText(m.spec.DecodeValue, record) || m.decodedHoldsText(m.spec.DecodeKey, record)
}

func (m *Matcher) decodedHoldsText(decoder Decoder, record *Record) bool {
	if decoder == nil {
		return false
	}
	// What cannot be decoded has been searched as its bytes.
	decoded, _ := decoder(record)
	return bytes.Contains(decoded, m.text)
}

func (m *Matcher) run(record *Record) (bool, error) {
	input, err := m.input(record)
	if err != nil {
		return false, err
	}
	m.watchdog.Reset(recordTimeLimit)
	defer m.watchdog.Stop()
	for results := m.code.RunWithContext(m.ctx, input); ; {
		result, ok := results.Next()
		if err, failed := result.(error); failed {
			if m.ctx.Err() != nil {
				return false, context.Cause(m.ctx)
			}
			return false, err
		}
		if !ok || result != nil && result != false {
			return ok, nil
		}
	}
}
