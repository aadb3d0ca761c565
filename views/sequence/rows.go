package sequence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
	"batchscope/themes"
	"batchscope/views/kit/tokens"
	"batchscope/views/words/report"
)

// row is one arrow: a request, or its reply.
type row struct {
	at      event.Time
	client  *ledger.Client
	request *ledger.Request
	reply   bool
	// batches are those to the topic that the request carried.
	batches []*ledger.Batch
	// labelled is how many of the topic's records have been numbered.
	labelled int64
}

func (r row) compare(other row) int {
	rank := func(r row) int64 {
		if r.reply {
			return 2*r.request.Number + 1
		}
		return 2 * r.request.Number
	}
	return cmp.Or(cmp.Compare(r.at, other.at), cmp.Compare(r.client.Host, other.client.Host), cmp.Compare(r.client.ID, other.client.ID), cmp.Compare(rank(r), rank(other)))
}

// rowsOf lists the arrows of the clients that write to a topic or read it. Unless all is set, routine ones are only counted.
// The clients that read one of the inputs are listed too.
func rowsOf(snapshot ledger.Snapshot, topic string, all bool, inputs ...string) (rows []row, routine int) {
	labelled := snapshot.Labelled(topic)
	for _, c := range snapshot.Clients {
		reads := slices.ContainsFunc(c.Reads, func(read string) bool {
			return read == topic || slices.Contains(inputs, read)
		})
		// A reader with no group is a tool that looks at the log, as batchscope's own screens do.
		if !c.Writes(topic) && (!reads || c.Group == "" && !all && !c.Usage.Connections.Proxied) {
			continue
		}
		carried := map[int64][]*ledger.Batch{}
		for _, b := range c.Batches {
			for i := range b.Attempts {
				if number := b.Attempts[i].RequestNumber; b.Topic == topic {
					carried[number] = append(carried[number], b)
				}
			}
		}
		for _, request := range c.Requests {
			asks, answers := worthShowing(request, topic)
			if asks || all {
				rows = append(rows, row{request.Sent, c, request, false, carried[request.Number], labelled})
			}
			if (answers || all) && request.Ended != 0 && !request.NoReply() && !request.Reply.Discarded {
				rows = append(rows, row{request.Ended, c, request, true, carried[request.Number], labelled})
			}
			if !asks && !answers && !all {
				routine++
			}
		}
	}
	slices.SortFunc(rows, row.compare)
	return rows, routine
}

// worthShowing leaves out heartbeats, empty fetches and a connection's set-up, unless they fail.
func worthShowing(r *ledger.Request, topic string) (request, reply bool) {
	switch {
	case r.Produce != nil:
		here := slices.ContainsFunc(r.Batches(), func(b event.Batch) bool { return b.Topic == topic })
		return here, here
	case r.Fetch != nil || r.API == event.APIShareFetch:
		return !r.Fault.Idle(), r.Reply != nil && (r.Reply.Error != "" || !r.Fault.Idle() || slices.ContainsFunc(r.Reply.Partitions, func(p event.PartitionReply) bool { return p.Topic == topic }))
	case r.API == "PushTelemetry":
		return false, false
	case r.Error() != "" || !r.Fault.Idle() || r.Reply != nil && r.Reply.Member != nil && r.Reply.Member.Assigns:
		return true, true
	}
	return slices.Contains([]string{event.APICommit, event.APIEndTxn, "TxnOffsetCommit", "JoinGroup", "LeaveGroup"}, r.API), false
}

// lost reports whether the arrow never reached its end.
func (r row) lost() bool {
	if r.reply {
		return r.request.Reply.Lost != ""
	}
	return r.discarded() || r.request.Withheld && r.request.Fault.Kind == event.DropRequest
}

func (r row) discarded() bool { return r.request.Reply != nil && r.request.Reply.Discarded }

// faultNote says what the faults hold, rebalance and redeliver did at a request. Its text is "" for any other.
func (r row) faultNote(lang text.Language) themes.Span {
	switch kind := r.request.Fault.Kind; {
	case r.discarded():
		return themes.Bad.Of(lang.T("held, then discarded (injected)"))
	case kind == event.Hold:
		return themes.Warn.Of(lang.T("held back (injected)"))
	case kind == event.Rebalance:
		return themes.Warn.Of(lang.T("rebalance begins (injected)"))
	case kind == event.Redeliver:
		return themes.Warn.Of(lang.T("member removed (injected)"))
	}
	return themes.Span{}
}

// words are what stands on the arrow, and what follows it where there is room.
func (r row) words(lang text.Language, topic string, marks tokens.Marks) (label themes.Line, note themes.Span) {
	request, here := r.request, strings.NewReplacer(topic+" p", "p")
	if !r.reply {
		return r.requestWords(lang, here, marks)
	}
	took := report.RoundTrip(lang, request)
	switch {
	case r.lost():
		if stored := report.Answer(lang, request); stored != "" && request.Produce != nil {
			return themes.Bad.Line(lang.T("ack lost")),
				themes.Bad.Of(text.Dots(lang.T("it is stored: ")+stored, injected(lang, request)))
		}
		if request.IsUnheardCommit() {
			return themes.Bad.Line(lang.T("ack lost")),
				themes.Bad.Of(text.Dots(lang.T("the commit is stored"), injected(lang, request)))
		}
		return themes.Bad.Line(lang.T("no reply")),
			themes.Bad.Of(text.Dots(injected(lang, request), lang.Cause(request.Error())))
	case request.Error() == "REBALANCE_IN_PROGRESS":
		return themes.Warn.Line(lang.T("rejoin")),
			themes.Warn.Of(text.Dots(request.Error(), injected(lang, request), took))
	case request.Error() != "":
		return themes.Warn.Line(lang.T("error")),
			themes.Warn.Of(text.Dots(request.Error(), injected(lang, request), took))
	case request.Produce != nil:
		note = themes.Muted.Of(text.Dots(took, injected(lang, request), report.Throttled(lang, request.Reply.Throttle)))
		for _, b := range r.batches {
			if copies := report.Copies(lang, b); copies != "" && b.Last().RequestNumber == request.Number {
				note = themes.Warn.Of(text.Dots(copies, note.Text))
			}
		}
		return themes.Good.Line("ack " + report.Answer(lang, request)), note
	case len(request.Reply.Corrupted) > 0:
		return themes.Warn.Line("Fetch: " + here.Replace(report.Answer(lang, request))),
			themes.Warn.Of(here.Replace(report.Corrupted(lang, request.Reply)))
	case request.Fetch != nil || request.API == event.APIShareFetch:
		return themes.Accent.Line("Fetch: " + here.Replace(report.Answer(lang, request))), themes.Muted.Of(took)
	case request.Reply.Metadata != nil:
		if topics := request.Reply.Metadata.Topics; len(topics) == 1 && topics[0].Topic == topic {
			return themes.Plain.Line(report.Leaders(lang, topics[0].Leaders)), themes.Muted.Of(took)
		}
	}
	return themes.Plain.Line(cmp.Or(here.Replace(report.Answer(lang, request)), lang.T("ok"))), themes.Muted.Of(took)
}

func (r row) requestWords(lang text.Language, here *strings.Replacer, marks tokens.Marks) (label themes.Line, note themes.Span) {
	request := r.request
	if len(r.batches) == 0 {
		return themes.Plain.Line(strings.TrimSpace(request.API + " " + here.Replace(report.Carried(lang, request)))),
			r.faultNote(lang)
	}
	label = themes.Plain.Line(request.API)
	for _, b := range r.batches {
		label = slices.Concat(label, themes.Plain.Line(fmt.Sprint(" p", b.Partition, " ")),
			marks.Batch(b).Among(r.labelled).Line(lang))
		if first := &b.Attempts[0]; first.RequestNumber != request.Number {
			note = themes.Warn.Of(lang.T("a retry, ") + lang.Duration(request.Sent.Sub(first.Sent)) +
				lang.T(" after the first try"))
		}
	}
	if fault := r.faultNote(lang); fault.Text != "" {
		note = fault
	} else if r.lost() {
		note = themes.Bad.Of(lang.T("never arrived (injected)"))
	}
	return label, note
}

func injected(lang text.Language, request *ledger.Request) string {
	if request.Fault.Idle() {
		return ""
	}
	return lang.T("injected")
}

// matches reports whether each word is in the row's client id, request type, broker or content.
func (r row) matches(lang text.Language, words []string) bool {
	all := strings.ToLower(text.Dots(r.client.ID, r.request.API, report.Peer(r.request.Peer),
		report.Exchange(lang, r.request)))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all, word) })
}
