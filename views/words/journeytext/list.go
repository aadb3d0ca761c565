package journeytext

import (
	"fmt"
	"strings"
	"time"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/journey"
	"batchscope/kafka/reader"
	"batchscope/kafka/text"
)

// Lines lists some of a journey's hops for a terminal, each with its groups below it. The columns fit all the hops.
func Lines(j journey.Journey, listed func(journey.Hop) bool) (lines []string) {
	if len(j.Hops) == 0 {
		return nil
	}
	start := text.Clock(time.UnixMilli(j.Hops[0].Timestamp))
	var topicWidth, placeWidth int
	for _, hop := range j.Hops {
		topicWidth, placeWidth = max(topicWidth, len(hop.Topic)), max(placeWidth, len(place(hop)))
	}
	for i, hop := range j.Hops {
		if !listed(hop) {
			continue
		}
		when := after(hop)
		if i == 0 {
			when = start
		}
		line := fmt.Sprintf("%*s  %-*s  %-*s  %s",
			len(start), when, topicWidth, hop.Topic, placeWidth, place(hop), remark(hop))
		lines = append(lines, text.Safe(strings.TrimRight(line, " ")))
		groups := Readers(text.English, hop)
		for n, clause := range groups {
			branch := "├"
			if n == len(groups)-1 {
				branch = "└"
			}
			lines = append(lines, fmt.Sprintf("%*s    %s %s", len(start), "", branch, text.Safe(clause)))
		}
	}
	return lines
}

func remark(hop journey.Hop) string {
	key, note := Key(hop), Note(text.English, hop)
	if key != "" {
		key = "key " + key
	}
	if hop.Role() == deadletter.DeadLetters || hop.Outcome == reader.Aborted {
		note = strings.TrimSpace("✗ " + note)
	}
	return text.Dots(key, note)
}
