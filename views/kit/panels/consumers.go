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
func Consumers(lang text.Language, ourGroup members.Snapshot, right themes.Line, width int) []themes.Line {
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
		counts := slices.Concat(themes.Line{widget.Space(1)}, cells.Figure("accepted ", lang.Count(ourGroup.Accepted), false),
			cells.Counter(lang, "released ", ourGroup.Released), cells.Counter(lang, "rejected ", ourGroup.Rejected),
			cells.Counter(lang, "delivered again ", ourGroup.Redelivered))
		return []themes.Line{cells.Title(cells.Heading(cmp.Or(ourGroup.Group, "consumers"), "share group", "acknowledge "+string(config.Acknowledge), ourGroup.Topic), right, width), counts}
	}
	counts := slices.Concat(themes.Line{widget.Space(1)}, cells.Figure("processed ", lang.Count(ourGroup.Processed), false),
		cells.Counter(lang, "twice ", ourGroup.Twice), cells.Counter(lang, "never ", ourGroup.Never))
	if config.Commit == settings.CommitInTransaction || ourGroup.Aborted > 0 {
		counts = append(counts, cells.Counter(lang, "undone by aborts ", ourGroup.Aborted)...)
	}
	return []themes.Line{cells.Title(cells.Heading(cmp.Or(ourGroup.Group, "consumers"), assignor, commit, ourGroup.Topic), right, width), counts}
}
