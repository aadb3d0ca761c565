package picture

import (
	"slices"
	"strconv"

	"github.com/charmbracelet/x/ansi"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/graph"
	"batchscope/kafka/traffic/ledger"
	"batchscope/themes"
	"batchscope/views/kit/cells"
)

// IsBottleneck reports whether an arrow is the one by which the graph's bottleneck reads.
func IsBottleneck(g *graph.Graph, arrow *graph.Arrow) bool {
	b := g.Bottleneck
	return b != nil && b.Arrow.From == arrow.From && b.Arrow.To == arrow.To && b.Arrow.Group == arrow.Group
}

// total adds up a figure over several arrows.
type total struct {
	sum            float64
	known, unknown bool
}

func (t *total) add(value float64, known bool) {
	if known {
		t.sum += value
	}
	t.known = t.known || known
	t.unknown = t.unknown || !known
}

// sign says so if the sum lacks some of the arrows.
func (t total) sign() string {
	if t.unknown {
		return "≥"
	}
	return ""
}

// load is the sum of the arrows on one side of a service.
type load struct {
	rate, lag total
	// status is the worst of their verdicts.
	status ledger.LagStatus
}

func loadOf(g *graph.Graph, arrows []int) (l load) {
	for _, index := range arrows {
		arrow := &g.Arrows[index]
		l.rate.add(arrow.Rate.Value, arrow.Rate.Known)
		if arrow.Group != "" {
			l.lag.add(float64(arrow.Lag.Value), arrow.Lag.Known)
		}
		if status := arrow.Verdict.Status; l.status == "" || severity(statusRole(status)) > severity(statusRole(l.status)) {
			l.status = status
		}
	}
	return l
}

// statusRole is the colour of a verdict. One that has not been reached yet is no cause for alarm on a map.
func statusRole(status ledger.LagStatus) themes.Role {
	if status == "" || status == ledger.LagUnknown {
		return themes.Plain
	}
	return cells.Status(status).Role
}

func severity(role themes.Role) int {
	return slices.Index([]themes.Role{themes.Plain, themes.Good, themes.Warn, themes.Bad}, role)
}

// rateForms writes a rate in full and then briefly, each after the prefix. It returns none if the rate is not known.
func rateForms(lang text.Language, prefix string, rate total) []string {
	if !rate.known {
		return nil
	}
	short := lang.Rate(rate.sum)
	if rate.sum >= 999.5 {
		short = brief(rate.sum)
	}
	prefix += rate.sign()
	return []string{prefix + lang.Tf("%s/s", lang.Rate(rate.sum)), prefix + lang.Tf("%s/s", short)}
}

// lagForms writes a lag, with the way that it is going, ever more briefly.
func lagForms(lang text.Language, l load) []string {
	if !l.lag.known {
		return nil
	}
	trend := map[ledger.LagStatus]string{ledger.LagFallingBehind: "↑", ledger.LagCatchingUp: "↓"}[l.status]
	word, short := lang.T("lag"), l.lag.sign()+brief(l.lag.sum)
	full := l.lag.sign() + lang.Count(int64(l.lag.sum))
	return []string{word + " " + full + trend, word + " " + short + trend, word + trend + short, short + trend}
}

// brief writes a count in at most four cells, such as 999, 1.2k or 120M.
func brief(n float64) string {
	if n < 999.5 {
		return strconv.FormatFloat(n, 'f', 0, 64)
	}
	const units = "kMGTPE"
	unit := 0
	for n /= 1000; n >= 999.5 && unit < len(units)-1; n /= 1000 {
		unit++
	}
	decimals := 0
	if n < 9.95 {
		decimals = 1
	}
	return strconv.FormatFloat(n, 'f', decimals, 64) + units[unit:unit+1]
}

// fitting returns the first text that fits. If none does, it returns the last one cut, or "" if there is none.
func fitting(cells int, texts ...string) string {
	for _, candidate := range texts {
		if ansi.StringWidth(candidate) <= cells {
			return candidate
		}
	}
	if len(texts) == 0 {
		return ""
	}
	return ansi.Truncate(texts[len(texts)-1], cells, "…")
}
