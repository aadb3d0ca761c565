package picture

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
	"batchscope/themes"
	"batchscope/views/kit/tokens"
)

// narrator puts steps into words. Its timeline is the one on screen, which may be later than a step's own.
type narrator struct {
	lang text.Language
	*Timeline
	// now is the time on the picture's clock.
	now event.Time
}

func (f Frame) narrator() narrator { return narrator{f.lang, f.Timeline, f.now} }

// Sentence is something that the narrator says.
type Sentence struct {
	Role themes.Role
	Text string
	// Urgent means that it matters more than an earlier problem.
	Urgent bool
}

// Caption says what has just happened, or else why a partition is held up. Its text is "" if nothing has happened.
func (f Frame) Caption() Sentence {
	s := f.told
	fresh := s != nil && s.weight() == turn && f.now.Sub(s.at) < 3*readingTime
	ownWords := fresh || s != nil && f.paused && !s.repeats()
	if holdup := f.holdup(); holdup.Text != "" && !ownWords {
		return holdup
	}
	switch {
	case s == nil:
		return Sentence{}
	case !f.paused && s.writes() && s.Batch != nil && !troubled(s.Batch):
		return Sentence{Text: f.story(s)}
	}
	return Sentence{Role: s.role(), Text: f.narrator().sentence(s), Urgent: fresh}
}

// story tells how far a batch has come. It grows with each step, since those pass faster than a sentence can be read.
func (f Frame) story(of *Step) string {
	n, lang := f.narrator(), f.lang
	sent := of.writer.place(of.Batch.Attempts[0].Sent, send, of.Batch, 0)
	told := []string{lang.Tf("%s sends %s to p%d.", n.subject(of.writer), n.label(of), of.partition)}
	var copiedTo []int32
	copyClause := 0
	for i := f.upTo(sent); i < f.upTo(f.cursor); i++ {
		switch s := &f.steps[i]; {
		case s.batchID() != of.batchID():
		case s.kind == store:
			told = append(told, lang.Tf("Broker %d stores it at offset %s.", s.entry.broker, lang.Count(s.entry.base)))
		case s.kind == replicate:
			if copyClause == 0 {
				copyClause, told = len(told), append(told, "")
			}
			copiedTo = append(copiedTo, s.copying.brokers...)
			told[copyClause] = lang.Tf("It is copied to %s%s.", n.brokers(copiedTo), n.source(s.copying))
		case s.kind == advance:
			told = append(told, lang.T("The high watermark ┃ moves."))
		case s.kind == ack:
			told = append(told, lang.T("The ack returns."))
		}
	}
	return strings.Join(told, " ")
}

// Problem describes the last thing that went wrong. Its text is "" if the caption does that, or if it was dismissed.
func (f Frame) Problem() Sentence {
	s, n := f.problem, f.narrator()
	if s == nil || f.Caption().Text == n.sentence(s) {
		return Sentence{}
	}
	words := n.sentence(s)
	if s.crosses() {
		words = n.setback(s)
	}
	return Sentence{Role: s.role(), Text: s.at.Local().Format(time.TimeOnly) + " " + words}
}

func (s *Step) role() themes.Role {
	switch {
	case !s.wrong():
		return themes.Plain
	case s.kind == recognize:
		return themes.Good
	case s.weight() == harm || s.kind == lose:
		return themes.Bad
	}
	return themes.Warn
}

// holdup explains why the writes to some partition do not go through. Its text is "" if they do.
func (f Frame) holdup() Sentence {
	var awaiting string
	var short *lane
	for l := range f.eventfulLanes() {
		switch {
		case l.Leader == ledger.NoBroker:
			return Sentence{themes.Bad, f.narrator().leaderless(l.partition), true}
		case f.lacksReplicas(l) && (short == nil || len(short.kept) == 0 && len(l.kept) > 0):
			short = l
		case awaiting == "":
			awaiting = cmp.Or(f.heldBack(l), f.awaitedFollowers(l))
		}
	}
	if short == nil {
		return Sentence{Role: themes.Warn, Text: awaiting}
	}
	words := f.lang.Tf("Writes with acks=all have stopped: min.insync.replicas requires %d copies, but partition %d has only %d in sync. They resume when another broker is back.",
		min(f.poll.MinInSync, len(short.Replicas)), short.partition, len(short.ISR))
	return Sentence{themes.Bad, words, true}
}

// eventfulLanes passes over the partitions that are in sync and in which nothing has happened.
func (f Frame) eventfulLanes() iter.Seq[*lane] {
	return func(yield func(*lane) bool) {
		for i, p := range f.poll.Partitions {
			quiet := f.replicas[int32(i)] == nil && f.lanes[int32(i)] == nil &&
				len(p.ISR) == len(p.Replicas) && p.Leader != ledger.NoBroker
			if !quiet && !yield(f.lane(int32(i))) {
				return
			}
		}
	}
}

// ShowsOutage reports whether the picture has, or is about to have, a broker that is down or paused.
func (f Frame) ShowsOutage() bool {
	latest := map[int32]event.RunState{}
	for _, change := range f.snapshot.Conditions {
		latest[change.Broker] = change.After.State
	}
	for l := range f.eventfulLanes() {
		for _, broker := range l.Replicas {
			if state := latest[broker]; f.isDown(l, broker) || state != "" && state != event.Running {
				return true
			}
		}
	}
	return false
}

// awaitedFollowers explains an ack that is waiting for a follower, or returns "".
func (f Frame) awaitedFollowers(l *lane) string {
	s := l.inFlight()
	if s == nil || s.Batch.Acks != "all" || s.kind != store || f.now.Sub(s.try().Sent) < ledger.SlowAck {
		return ""
	}
	awaited := f.awaited(l, s.entry)
	if len(awaited) == 0 {
		return ""
	}
	return f.lang.Tf("The leader has %s, but acks=all waits until every in-sync replica has it. After %s, it has not reached %s, still counted as in sync.",
		f.narrator().label(s), f.lang.Duration(f.now.Sub(s.try().Sent)), f.narrator().brokers(awaited))
}

func (n narrator) sentence(s *Step) string {
	switch s.kind {
	case intervene:
		return n.intervened(s)
	case reassign:
		return n.reassigned(s)
	case strand:
		return n.stranded(s)
	case truncate:
		return n.truncated(s)
	case gather:
		return n.speaker(s) + n.gathered(s)
	case send:
		return n.speaker(s) + n.sent(s)
	case store, recognize:
		return n.stored(s)
	case replicate:
		return n.copied(s)
	case advance:
		return n.advanced(s)
	case appear:
		return n.appeared(s)
	case fetch, commit:
		return n.consumed(s)
	case rebalance:
		return n.rebalanced(s.group)
	case inject:
		return n.injected(s.injection)
	}
	return n.speaker(s) + n.answered(s)
}

// subject names a producer at the start of a sentence.
func (n narrator) subject(w *writer) string {
	if w.Client.Client == n.Own {
		return n.lang.T("Our producer")
	}
	return w.name
}

// speaker names the producer that a sentence is about, if there is more than one.
func (n narrator) speaker(s *Step) string {
	if slices.ContainsFunc(n.writers, func(w *writer) bool { return w.who != s.writer.who && len(w.batches) > 0 }) {
		return n.subject(s.writer) + ": "
	}
	return ""
}

// records returns those of a batch that a tapped client sent.
func (t *Timeline) records(w *writer, b *ledger.Batch) tokens.Records {
	return w.marks.Batch(b).Among(t.labelled)
}

func (t *Timeline) recordsOf(e *entry, partition int32) tokens.Records {
	if e.batch != nil {
		return t.records(e.writer, e.batch)
	}
	return t.Marks.Polled(partition, e.base, e.records, e.keys).Among(t.labelled)
}

// label is what a sentence calls a step's batch.
func (n narrator) label(s *Step) string { return n.records(s.writer, s.Batch).Line(n.lang).String() }

func (n narrator) offsets(first, last int64) string {
	if first == last {
		return n.lang.T("offset ") + n.lang.Count(first)
	}
	return n.lang.T("offsets ") + n.lang.Offsets(first, last)
}

func (n narrator) brokers(ids []int32) string {
	if len(ids) == 1 {
		return n.lang.Tf("broker %d", ids[0])
	}
	names := strings.Fields(text.IDs("", slices.Sorted(slices.Values(ids))))
	last := len(names) - 1
	return n.lang.Tf("brokers %s and %s", strings.Join(names[:last], ", "), names[last])
}
