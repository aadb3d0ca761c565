// Package filter chooses records by text, by key, or by a jq expression.
//
// Common forms of expression are decided by a shortcut, whose work is bounded by the size of the record. All else is
// run by gojq in a child process, which is ended if it takes too much time or memory.
package filter

import (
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
	// TopicKeys replaces Key for the topics that encode it in another way. Nil means that the topic cannot have it.
	TopicKeys map[string][]byte
	// Text is looked for in the key, the value, and the headers' names and values. In JSON it is found however it is escaped.
	Text string
	// Word is looked for as a whole word in the key, the value and the headers' values: 4701 is in order-4701, and
	// not in pay-4701dcda. A field that is decoded is searched as it decodes. Word cannot be set beside Text or JQ.
	Word string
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
	word wordSearch
	// shortcut is nil unless the expression has a common form.
	shortcut *shortcut
	// children run the expression on the records that the shortcut does not decide.
	children children
	// needs is the fields of the record that the expression can reach; nil means all.
	needs map[string]bool
}

// New checks spec. It returns nil for a spec that every record meets.
func New(spec Spec) (*Filter, error) {
	f := &Filter{spec: spec, text: newTextSearch(spec.Text)}
	if spec.Word != "" {
		if spec.Text != "" || spec.JQ != "" {
			return nil, errors.New("a search for a word cannot be combined with text or an expression")
		}
		f.word = newWordSearch(spec.Word)
		return f, nil
	}
	if strings.TrimSpace(spec.JQ) == "" {
		if spec.Key == nil && spec.Text == "" {
			return nil, nil
		}
		f.spec.JQ = ""
		return f, nil
	}
	if len(spec.JQ) > longestExpression {
		return nil, fmt.Errorf("jq: the expression exceeds the limit of %d KiB", longestExpression>>10)
	}
	query, err := gojq.Parse(spec.JQ)
	if syntax, ok := errors.AsType[*gojq.ParseError](err); ok {
		column := len([]rune(spec.JQ[:max(0, syntax.Offset-len(syntax.Token))])) + 1
		return nil, fmt.Errorf("jq: %w at column %d", err, column)
	}
	if err == nil {
		_, err = gojq.Compile(query)
	}
	if err != nil {
		return nil, fmt.Errorf(`jq: %w; expected an expression such as .value.id == "a1"`, err)
	}
	f.children = newChildren()
	f.needs = map[string]bool{}
	if !collectNeeds(query, f.needs) {
		f.needs = nil
	}
	f.shortcut = f.findShortcut(query)
	return f, nil
}
