package maptext

import (
	"cmp"
	"slices"
	"strings"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/graph"
	"batchscope/kafka/traffic/ledger"
)

// Summary is a sentence that names the bottleneck, or says that there is none or that it is too early to tell.
// Further sentences may name a reader that is behind or has stopped, and say which readers the first one covers.
func Summary(lang text.Language, g *graph.Graph) string {
	if !g.Loaded {
		return lang.T("Asking the cluster for its topics and groups.")
	}
	sentences := []string{verdict(lang, g)}
	readers := g.Readers
	if g.Bottleneck == nil && !isTooEarly(readers) {
		sentences = append(sentences,
			cmp.Or(troubled(lang, readers.Troubled), doubtful(lang, readers.Doubtful)), stopped(lang, readers.Stopped))
	}
	if readers.Watched > 0 && readers.Watched < readers.Running {
		sentences = append(sentences, lang.Tf("Only %s of the %s running readers are being watched.",
			lang.Count(int64(readers.Watched)), lang.Count(int64(readers.Running))))
	}
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
}

func isTooEarly(readers graph.Readers) bool {
	return readers.Running > 0 && readers.Undecided == readers.Watched
}

func verdict(lang text.Language, g *graph.Graph) string {
	switch readers := g.Readers; {
	case g.Bottleneck != nil:
		return bottleneck(lang, g.Bottleneck)
	case readers.Running == 0 && len(g.Gaps) > 0:
		return lang.T("No running consumer group is known, so no bottleneck can be named.")
	case readers.Running == 0:
		return lang.T("No consumer group is running.")
	case isTooEarly(readers):
		return lang.T("It is too early to tell whether there is a bottleneck.")
	case readers.Undecided > 0:
		return lang.T("No bottleneck has been found so far.")
	case readers.Troubled != nil || readers.Watched < readers.Running || len(g.Gaps) > 0:
		return lang.T("No bottleneck has been found.")
	}
	return lang.T("There is no bottleneck: every running reader keeps up.")
}

func bottleneck(lang text.Language, b *graph.Bottleneck) string {
	service, topic := b.Arrow.To.Name, b.Arrow.From.Name
	switch b.Arrow.Verdict.Status {
	case ledger.LagFallingBehind:
	case ledger.LagStalled:
		return lang.Tf("%s is the bottleneck: it has stalled in %s, with a lag of %s.",
			service, topic, lang.Count(b.Arrow.Lag.Value))
	default:
		return lang.Tf("%s is the bottleneck: it has stopped, and records keep arriving in %s.", service, topic)
	}
	read, arriving := lang.Rate(b.Read.Value), lang.Rate(b.Arriving.Value)
	switch {
	case read == arriving:
		return lang.Tf("%s is the bottleneck: it reads %s slightly more slowly than records arrive.", service, topic)
	case b.Markers:
		return lang.Tf(
			"%s is the bottleneck: it reads %s of the %s records and transaction markers that arrive in %s each second.",
			service, read, arriving, topic)
	}
	return lang.Tf("%s is the bottleneck: it reads %s of the %s records that arrive in %s each second.",
		service, read, arriving, topic)
}

func troubled(lang text.Language, a *graph.Arrow) string {
	if a == nil {
		return ""
	}
	service, topic, lag := a.To.Name, a.From.Name, lang.Count(a.Lag.Value)
	switch status := a.Verdict.Status; {
	case status == ledger.LagCatchingUp:
		return lang.Tf("%s has a lag of %s in %s, and is catching up.", service, lag, topic)
	case status == ledger.LagHeld:
		return lang.Tf("%s waits for an open transaction in %s.", service, topic)
	case a.Lag.Value > 0:
		return lang.Tf("%s has a lag of %s in %s.", service, lag, topic)
	case status == ledger.LagNoCommit:
		return lang.Tf("%s has not committed in all partitions of %s, so its progress is not known.", service, topic)
	}
	return lang.Tf("The progress of %s in %s is not known (%s).", service, topic, lang.Cause(a.Verdict.Reason))
}

func doubtful(lang text.Language, a *graph.Arrow) string {
	if a == nil {
		return ""
	}
	return lang.Tf("It is too early to tell whether %s keeps up with %s.", a.To.Name, a.From.Name)
}

func stopped(lang text.Language, a *graph.Arrow) string {
	if a == nil {
		return ""
	}
	return lang.Tf("%s has stopped, with a lag of %s in %s.", a.To.Name, lang.Count(a.Lag.Value), a.From.Name)
}
