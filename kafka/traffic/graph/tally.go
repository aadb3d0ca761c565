package graph

import (
	"time"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// tallied has the figures that the latest surveys give for every topic and group.
type tallied struct {
	of, earlier *event.Tally
	logs        map[string]talliedLog
	commits     map[read]talliedCommit
}

type talliedLog struct {
	start, end int64
	rate       Figure[float64]
}

type talliedCommit struct {
	lag  int64
	rate Figure[float64]
	// growth is how fast the lag has risen between the surveys.
	growth float64
}

func (t *tallied) update(survey ledger.Survey) {
	if len(survey.Tallies) == 0 {
		*t = tallied{}
		return
	}
	earliest := survey.Tallies[0]
	if t.of == survey.Tally && t.earlier == earliest.Poll {
		return
	}
	*t = tallied{of: survey.Tally, earlier: earliest.Poll}
	t.logs = make(map[string]talliedLog, len(t.of.Logs))
	for _, log := range t.of.Logs {
		t.logs[log.Topic] = talliedLog{start: log.Start, end: log.End}
	}
	t.commits = make(map[read]talliedCommit, len(t.of.Commits))
	for _, commit := range t.of.Commits {
		t.commits[read{commit.Topic, commit.Group}] = talliedCommit{lag: commit.Lag}
	}
	if elapsed := survey.Tallied().Sub(earliest.At); elapsed >= time.Second && elapsed < tallyHolds {
		t.addRates(elapsed.Seconds())
	}
}

func (t *tallied) addRates(seconds float64) {
	for _, before := range t.earlier.Logs {
		if log, still := t.logs[before.Topic]; still && log.end >= before.End {
			log.rate = known(float64(log.end-before.End) / seconds)
			t.logs[before.Topic] = log
		}
	}
	committed := make(map[read]int64, len(t.of.Commits))
	for _, commit := range t.of.Commits {
		committed[read{commit.Topic, commit.Group}] = commit.Committed
	}
	for _, before := range t.earlier.Commits {
		key := read{before.Topic, before.Group}
		commit, still := t.commits[key]
		if moved := committed[key] - before.Committed; still && moved >= 0 {
			commit.growth = float64(commit.lag-before.Lag) / seconds
			// Over a short time, the rate depends too much on when the group happened to commit.
			if seconds >= ledger.TallySpan.Seconds() || moved == 0 && commit.lag == 0 {
				commit.rate = known(float64(moved) / seconds)
			}
			t.commits[key] = commit
		}
	}
}
