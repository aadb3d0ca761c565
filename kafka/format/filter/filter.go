// Package filter chooses records by text, by key, or by a jq expression.
package filter

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/itchyny/gojq"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Record is what a filter looks at.
type Record struct {
	Topic      string
	Partition  int32
	Offset     int64
	Timestamp  int64
	Key, Value []byte
	Headers    []kmsg.Header
}

// Decoder turns a record's key or value into JSON, or gives nil to leave it as its bytes. Its error may be an UndecidedError.
type Decoder func(*Record) ([]byte, error)

// Picker adds to a Tree what its Decoder's JSON would add, without making that JSON. In any doubt it reports false.
type Picker func(*Record, *Tree) bool

// Spec says what to look for. A record must meet every part that is set.
type Spec struct {
	// Key, if not nil, is the exact key.
	Key []byte
	// Text is looked for in the key, the value, and the headers' names and values. In JSON it is found however it is escaped.
	Text string
	// JQ matches when any of its results is neither false nor null.
	JQ string
	// DecodeKey and DecodeValue, if set, make what JQ sees. Text is looked for in that too.
	DecodeKey, DecodeValue Decoder
	// NewPickers, if set, makes quicker forms of the two decoders, for one goroutine.
	NewPickers func() (key, value Picker)
	// Plain, if set, tells a record that the decoders would leave as it is.
	Plain func(*Record) bool
	// PlainBatch, if set, tells that of all the records in a batch's decompressed bytes.
	PlainBatch func(raw []byte) bool
}

func (s Spec) decodes() bool { return s.DecodeKey != nil || s.DecodeValue != nil }

// Filter is a checked Spec, safe to share.
type Filter struct {
	spec Spec
	text textSearch
	// shortcut is nil unless the expression has a common form.
	shortcut *shortcut
	// code runs in this process, on inputs of up to largestInProcess bytes. Any other input goes to one of the children.
	code             *gojq.Code
	largestInProcess int
	children         children
	// needs is the fields of the record that the expression can reach; nil means all.
	needs map[string]bool
}

// New checks spec. It returns nil for a spec that every record meets.
func New(spec Spec) (*Filter, error) {
	f := &Filter{spec: spec, text: newTextSearch(spec.Text)}
	if strings.TrimSpace(spec.JQ) == "" {
		if spec.Key == nil && spec.Text == "" {
			return nil, nil
		}
		return f, nil
	}
	if len(spec.JQ) > longestExpression {
		return nil, fmt.Errorf("jq: the expression is longer than the limit of %d KiB", longestExpression>>10)
	}
	query, err := gojq.Parse(spec.JQ)
	if syntax, ok := errors.AsType[*gojq.ParseError](err); ok {
		column := len([]rune(spec.JQ[:max(0, syntax.Offset-len(syntax.Token))])) + 1
		return nil, fmt.Errorf("jq: %w at column %d", err, column)
	}
	if err == nil {
		f.code, f.largestInProcess, err = compileBounded(spec.JQ)
	}
	if err != nil {
		return nil, fmt.Errorf(`jq: %w; an expression looks like .value.id == "a1"`, err)
	}
	f.children, f.needs = newChildren(), map[string]bool{}
	if !collectNeeds(query, f.needs) {
		f.needs = nil
	}
	f.shortcut = f.findShortcut(query)
	return f, nil
}

// Matcher applies a Filter. It serves one goroutine.
type Matcher struct {
	*Filter
	ctx      context.Context
	watchdog *watchdog
	// buffer is reused for unescaped text and for requests to a child.
	buffer []byte
	tree   Tree
	// pickKey and pickValue may be nil.
	pickKey, pickValue Picker
	judged             int64
}

// NewMatcher prepares to match until ctx ends, which also ends any child process that the matcher started.
func (f *Filter) NewMatcher(ctx context.Context) *Matcher {
	ctx, cancel := context.WithCancelCause(ctx)
	m := &Matcher{Filter: f, ctx: ctx, watchdog: newWatchdog(recordTimeLimit, func(expired bool) {
		if expired {
			cancel(ErrTooSlow)
		}
	})}
	if f.spec.NewPickers != nil {
		m.pickKey, m.pickValue = f.spec.NewPickers()
	}
	return m
}

// RulesOut reports whether no record can match in a batch whose decompressed bytes are raw.
func (m *Matcher) RulesOut(raw []byte) bool {
	return !m.text.mayBeIn(raw) && (!m.spec.decodes() || m.spec.PlainBatch != nil && m.spec.PlainBatch(raw)) || !bytes.Contains(raw, m.spec.Key)
}

// Match tests one record. An error is the expression's failure on it, an UndecidedError, or one that EndsSearch.
func (m *Matcher) Match(record *Record) (bool, error) {
	if m.spec.Key != nil && (record.Key == nil || !bytes.Equal(record.Key, m.spec.Key)) {
		return false, nil
	}
	if m.spec.Text != "" {
		if found, err := m.holdsText(record); !found {
			return false, err
		}
	}
	if m.code == nil {
		return true, nil
	}
	matched, sure := m.tryShortcut(record)
	if !sure {
		var err error
		if matched, err = m.run(record); err != nil {
			return false, err
		}
	}
	// Almost any path works on a tombstone, which says nothing about whether the expression suits the topic.
	if matched || record.Value != nil {
		m.judged++
	}
	return matched, nil
}

// Judged counts the records for which the expression has given a result, apart from tombstones that did not match.
func (m *Matcher) Judged() int64 { return m.judged }

func (m *Matcher) holdsText(record *Record) (found bool, undecided error) {
	if m.text.isIn(record.Value, &m.buffer) || m.text.isIn(record.Key, &m.buffer) {
		return true, nil
	}
	for _, header := range record.Headers {
		if m.text.isIn(header.Value, &m.buffer) || strings.Contains(header.Key, m.spec.Text) {
			return true, nil
		}
	}
	if m.spec.Plain != nil && m.spec.Plain(record) {
		return false, nil
	}
	for _, decoder := range [...]Decoder{m.spec.DecodeValue, m.spec.DecodeKey} {
		if decoder == nil {
			continue
		}
		decoded, err := decoder(record)
		if m.text.isIn(decoded, &m.buffer) {
			return true, nil
		}
		if err != nil && Undecided(err) {
			undecided = err
		}
	}
	return false, undecided
}

func (m *Matcher) run(record *Record) (bool, error) {
	in, err := m.input(record)
	if err != nil {
		return false, err
	}
	if in.size() > m.largestInProcess || hasLongNumber(in.Key) || hasLongNumber(in.Value) {
		return m.runInChild(&in)
	}
	object := in.object()
	m.watchdog.start()
	matched, err := evaluate(m.ctx, m.code, object)
	m.watchdog.stop()
	switch {
	case err == nil:
		return matched, nil
	case m.ctx.Err() != nil:
		return false, context.Cause(m.ctx)
	case errors.Is(err, errUnboundedOperand):
		return m.runInChild(&in)
	}
	return false, shortened(err)
}

func evaluate(ctx context.Context, code *gojq.Code, object jqValue) (matched bool, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			matched, err = false, fmt.Errorf("the jq library failed: %v", cause)
		}
	}()
	for results := code.RunWithContext(ctx, object); ; {
		result, ok := results.Next()
		if err, failed := result.(error); failed {
			return false, err
		}
		if !ok || result != nil && result != false {
			return ok, nil
		}
	}
}

// shortened is for jq's error(), whose message can be a whole value.
func shortened(err error) error {
	const longest = 1000
	if message := err.Error(); len(message) > longest {
		return errors.New(strings.ToValidUTF8(message[:longest], "") + "…")
	}
	return err
}
