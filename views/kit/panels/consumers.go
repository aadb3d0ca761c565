package panels

import (
	"cmp"
	"slices"

	"batchscope/kafka/config/settings"
	"batchscope/kafka/members"
	"batchscope/kafka/text"
	"batchscope/themes"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/widget"
)

// Consumers is our consumers' group, settings and counts, in two lines.
func Consumers(ourGroup members.Snapshot, right themes.Line, width int) []themes.Line {
	config := ourGroup.Settings.Consumer()
	assignor, commit := config.Assignor, "commit "+string(config.Commit)
	if config.ServerSide {
		assignor = "KIP-848 " + assignor
	}
	if config.Commit == settings.CommitInTransaction {
		commit = "transactions to " + config.OutputTopic
	}
	if ourGroup.Topic == ourGroup.Group {
		ourGroup.Topic = ""
	}
	if config.Share {
		counts := slices.Concat(themes.Line{widget.Space(1)}, cells.Figure("accepted ", text.Count(ourGroup.Accepted), false),
			cells.Counter("released ", ourGroup.Released), cells.Counter("rejected ", ourGroup.Rejected), cells.Counter("delivered again ", ourGroup.Redelivered))
		return []themes.Line{cells.Title(cells.Heading(cmp.Or(ourGroup.Group, "consumers"), "share group", "acknowledge "+string(config.Acknowledge), ourGroup.Topic), right, width), counts}
	}
	counts := slices.Concat(themes.Line{widget.Space(1)}, cells.Figure("processed ", text.Count(ourGroup.Processed), false), cells.Counter("twice ", ourGroup.Twice), cells.Counter("never ", ourGroup.Never))
	if config.Commit == settings.CommitInTransaction || ourGroup.Aborted > 0 {
		counts = append(counts, cells.Counter("undone by aborts ", ourGroup.Aborted)...)
	}
	return []themes.Line{cells.Title(cells.Heading(cmp.Or(ourGroup.Group, "consumers"), assignor, commit, ourGroup.Topic), right, width), counts}
}
