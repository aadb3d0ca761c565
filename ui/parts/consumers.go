package parts

import (
	"cmp"
	"slices"

	"batchscope/kafka/consumers"
	"batchscope/kafka/settings"
	"batchscope/themes"
	"batchscope/ui/text"
	"batchscope/ui/widget"
)

// ConsumerPanel is our consumers' group, settings and counts, in two lines.
func ConsumerPanel(team consumers.Snapshot, right themes.Line, width int) []themes.Line {
	config := team.Settings.Consumer()
	assignor, commit := config.Assignor, "commit "+string(config.Commit)
	if config.ServerSide {
		assignor = "KIP-848 " + assignor
	}
	if config.Commit == settings.CommitInTransaction {
		commit = "transactions to " + config.OutputTopic
	}
	if team.Topic == team.Group {
		team.Topic = ""
	}
	counts := slices.Concat(themes.Line{widget.Space(1)}, figure("processed ", text.Count(team.Processed), false), counter("twice ", team.Twice), counter("never ", team.Never))
	if config.Commit == settings.CommitInTransaction || team.Aborted > 0 {
		counts = append(counts, counter("undone by aborts ", team.Aborted)...)
	}
	return []themes.Line{Title(Heading(cmp.Or(team.Group, "consumers"), assignor, commit, team.Topic), right, width), counts}
}
