package filter

import (
	"bytes"
	"context"
	"slices"
	"strings"
)

// Result is what a filter made of one record.
type Result struct {
	Matched bool
	// Judged is set if the expression gave a result that says whether it suits the topic. Almost any path works on a
	// tombstone, so one that does not match says nothing.
	Judged bool
	// Opaque is set if a Word was not found in a key or a value that is binary, and that nothing decodes.
	Opaque bool
	// Err is the expression's failure on the record, an UndecidedError, or an error that EndsSearch.
	Err error
}

func judged(record *Record, matched bool) Result {
	return Result{Matched: matched, Judged: matched || record.Value != nil}
}

// Matcher applies a Filter. It serves one goroutine.
type Matcher struct {
	*Filter
	ctx context.Context
	// buffer is reused for unescaped text.
	buffer []byte
	tree   Tree
	// pickKey and pickValue may be nil.
	pickKey, pickValue Picker

	results []Result
	// request holds the inputs that wait to be sent to a child.
	request []byte
	waiting []waitingRecord
}

// waitingRecord is a record whose result is to come from a child.
type waitingRecord struct {
	record *Record
	// index is the place of its result, and start and end enclose its input in the request.
	index, start, end int
}

// NewMatcher prepares to match until ctx ends, which also ends any child process that the matcher started.
func (f *Filter) NewMatcher(ctx context.Context) *Matcher {
	m := &Matcher{Filter: f, ctx: ctx}
	if f.spec.NewPickers != nil {
		m.pickKey, m.pickValue = f.spec.NewPickers()
	}
	return m
}

// RulesOut reports whether no record can match in a batch whose decompressed bytes are raw.
func (m *Matcher) RulesOut(raw []byte) bool {
	if !m.soughtMayBeIn(raw) && (!m.spec.decodes() || m.spec.PlainBatch != nil && m.spec.PlainBatch(raw)) {
		return true
	}
	return len(m.spec.TopicKeys) == 0 && !bytes.Contains(raw, m.spec.Key)
}

func (m *Matcher) soughtMayBeIn(raw []byte) bool {
	if m.spec.Word != "" {
		return m.word.mayBeIn(raw)
	}
	return m.text.mayBeIn(raw)
}

// Match gives a result for each record, or stops after the first result whose error EndsSearch. The results last until
// the next call. Pass many records at once, since those that need gojq then share one request to a child.
func (m *Matcher) Match(records []Record) []Result {
	// Decoded records can be much larger than the stored ones, by which the caller chose their number.
	const requestBytes = 256 << 10
	m.results = slices.Grow(m.results[:0], len(records))
	for i := range records {
		result, decided := m.decide(&records[i])
		if !decided {
			result.Err = m.enqueue(&records[i], i)
		}
		m.results = append(m.results, result)
		if len(m.waiting) > 0 && (len(m.request) >= requestBytes || i == len(records)-1) {
			searchEnds := m.runWaiting(m.waiting)
			m.request = m.request[:0]
			m.waiting = m.waiting[:0]
			if searchEnds {
				break
			}
		}
	}
	return m.results
}

func (m *Matcher) hasKey(record *Record) bool {
	key, own := m.spec.TopicKeys[record.Topic]
	if !own {
		key = m.spec.Key
	}
	return key != nil && record.Key != nil && bytes.Equal(record.Key, key)
}

// decide tries all that needs no child.
func (m *Matcher) decide(record *Record) (result Result, decided bool) {
	if m.spec.Key != nil && !m.hasKey(record) {
		return Result{}, true
	}
	if m.spec.Word != "" {
		return m.findWord(record, nil), true
	}
	if m.spec.Text != "" {
		if found, err := m.holdsText(record); !found {
			return Result{Err: err}, true
		}
	}
	if m.spec.JQ == "" {
		return Result{Matched: true}, true
	}
	if matched, sure := m.tryShortcut(record); sure {
		return judged(record, matched), true
	}
	return Result{}, false
}

// enqueue adds a record to the next request. Its error is a decoder's.
func (m *Matcher) enqueue(record *Record, index int) error {
	in, err := m.input(record)
	if err != nil {
		return err
	}
	start := len(m.request)
	m.request = appendInput(m.request, &in)
	m.waiting = append(m.waiting, waitingRecord{record, index, start, len(m.request)})
	return nil
}

// runWaiting fills in the results of some of the records that wait. If the child fails, the record that it was working
// on gets the error, and the later results are dropped.
func (m *Matcher) runWaiting(waiting []waitingRecord) (searchEnds bool) {
	replies, err := m.runInChild(m.request[waiting[0].start:waiting[len(waiting)-1].end], len(waiting))
	for i, reply := range replies {
		if reply.failure != nil {
			m.results[waiting[i].index] = Result{Err: reply.failure}
		} else {
			m.results[waiting[i].index] = judged(waiting[i].record, reply.matched)
		}
	}
	unanswered := waiting[len(replies):]
	if len(unanswered) == 1 {
		m.results = append(m.results[:unanswered[0].index], Result{Err: err})
		return true
	}
	// A child that ends loses the replies that it has not sent yet. One request for each record finds the one at fault.
	for i := range unanswered {
		if m.runWaiting(unanswered[i : i+1]) {
			return true
		}
	}
	return false
}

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
