package graph

import (
	"cmp"
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

const (
	// The figures of a survey are shown for this long. In a replay, the next survey may never come.
	tallyHolds   = 10 * time.Minute
	mostSuspects = 20
)

// tallied is a skeleton with the figures that the latest surveys give for every topic and group.
type tallied struct {
	from   tallySources
	nodes  []Node
	arrows []Arrow
	logs   map[string]event.LogTally
	// suspects are as in Readers.
	suspects []string
}

// tallySources is what a tallied is made from. latest is nil if there is no tally, and earlier if there is no rate.
type tallySources struct {
	skeleton        *skeleton
	latest, earlier *event.Tally
	between         time.Duration
}

func tallySourcesOf(s *skeleton, survey *ledger.Survey, now event.Time) tallySources {
	from := tallySources{skeleton: s}
	if len(survey.Tallies) == 0 || now.Sub(survey.Tallied()) > tallyHolds {
		return from
	}
	from.latest = survey.Tally
	if between := survey.Tallied().Sub(survey.Tallies[0].At); between >= time.Second && between < tallyHolds {
		from.earlier, from.between = survey.Tallies[0].Poll, between
	}
	return from
}

func indexTally(tally *event.Tally) (map[string]event.LogTally, map[read]event.CommitTally) {
	if tally == nil {
		return nil, nil
	}
	logs := make(map[string]event.LogTally, len(tally.Logs))
	for _, log := range tally.Logs {
		logs[log.Topic] = log
	}
	commits := make(map[read]event.CommitTally, len(tally.Commits))
	for _, commit := range tally.Commits {
		commits[read{commit.Topic, commit.Group}] = commit
	}
	return logs, commits
}

func newTallied(from tallySources) *tallied {
	logs, commits := indexTally(from.latest)
	earlierLogs, earlierCommits := indexTally(from.earlier)
	t := &tallied{from: from, logs: logs}
	t.nodes, t.arrows = slices.Clone(from.skeleton.nodes), slices.Clone(from.skeleton.arrows)
	for i := range t.nodes {
		n := &t.nodes[i]
		if log, counted := logs[n.Name]; counted && n.Kind == Topic {
			n.Records = known(log.End - log.Start)
			if before, counted := earlierLogs[n.Name]; counted && before.End <= log.End {
				n.Rate = known(float64(log.End-before.End) / from.between.Seconds())
			}
		}
	}
	t.findCommitters(commits, earlierCommits)
	var suspects []suspect
	for i := range t.arrows {
		a := &t.arrows[i]
		key, stopped := read{a.From.Name, a.Group}, t.nodes[from.skeleton.targets[i]].Stopped
		commit, counted := commits[key]
		if !counted || a.Group == "" || from.skeleton.replaced[i] {
			continue
		}
		a.Lag = known(commit.Lag)
		behind := suspect{group: a.Group, lag: commit.Lag}
		if before, counted := earlierCommits[key]; counted && before.Committed <= commit.Committed {
			moved := commit.Committed - before.Committed
			behind.rise = commit.Lag - before.Lag
			// Over a short time, the rate depends too much on when the group happened to commit.
			interval := from.skeleton.commitInterval(a.Group)
			if from.between >= 3*interval && !stopped || moved == 0 && (commit.Lag == 0 || stopped) {
				a.Rate = known(float64(moved) / from.between.Seconds())
			}
		}
		if commit.Lag > 0 && !stopped {
			suspects = append(suspects, behind)
		}
	}
	t.suspects = worstGroups(suspects)
	return t
}

// findCommitters takes a service that is known only as a group to be running if its commits have moved between two
// surveys in which it had no members.
func (t *tallied) findCommitters(latest, earlier map[read]event.CommitTally) {
	for i := range t.arrows {
		a, n := &t.arrows[i], &t.nodes[t.from.skeleton.targets[i]]
		if !n.Stopped || n.HasClient || a.Source == FromConnect {
			continue
		}
		key := read{a.From.Name, a.Group}
		before, counted := earlier[key]
		if now := latest[key]; counted && now.Committed > before.Committed && now.Members+before.Members == 0 {
			n.Stopped = false
		}
	}
}

// suspect is a running group that is behind in a topic.
type suspect struct {
	group     string
	lag, rise int64
}

// worstGroups names the groups whose lag has risen most between the surveys, or else is the largest.
func worstGroups(suspects []suspect) (groups []string) {
	slices.SortFunc(suspects, func(a, b suspect) int {
		return cmp.Or(cmp.Compare(b.rise, a.rise), cmp.Compare(b.lag, a.lag), cmp.Compare(a.group, b.group))
	})
	for _, s := range suspects {
		if len(groups) < mostSuspects && !slices.Contains(groups, s.group) {
			groups = append(groups, s.group)
		}
	}
	return groups
}
