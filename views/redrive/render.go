package redrive

import (
	"slices"
	"strings"

	"batchscope/kafka/reader"
	"batchscope/kafka/redrive"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/records"
	"batchscope/views/kit/widget"
)

func (v *view) Render(width, height int) []themes.Line {
	lang := v.env.Language
	lines := widget.Paragraph(themes.Strong, v.headline(), width)
	if v.preparing {
		return append(lines, feedback.Note(v.plan.Expression, width)...)
	}
	if v.expanded {
		all := slices.Concat(v.summary(width), []themes.Line{v.detailRule(width)}, v.detailLines(width, true))
		return append(lines, v.scroller.Render(lang, all, width, height-len(lines))...)
	}
	lines = append(lines, widget.Clip(lang, v.summary(width), max(2, height/2-len(lines)))...)
	const leastListRows = 3
	rows := min(len(v.entries)+1, max(leastListRows, (height-len(lines))*2/5))
	lines = slices.Concat(lines, v.table(width).Render(&v.cursor, width, rows), []themes.Line{v.detailRule(width)})
	detail, room := v.detailLines(width, false), max(1, height-len(lines))
	if len(detail) > room {
		more := lang.Tf(" … Press %s to see the rest.", v.env.Key(keymap.Open))
		detail = append(detail[:room-1:room-1], widget.Clickable(themes.Muted.Line(more), keymap.Open, 1))
	}
	return append(lines, detail...)
}

func (v *view) headline() string {
	lang, counts, yes := v.env.Language, v.counts, v.env.Key(keymap.Yes)
	due := counts[ready] + counts[failed]
	switch {
	case v.preparing:
		return lang.T("Running the expression…")
	case counts[underWay] > 0:
		return lang.Tf("Sending %s…", lang.Plural(counts[underWay], "record"))
	case v.waiting != nil:
		return lang.T("The records will be sent as soon as the check has found no copy of them.")
	case due > 0 && v.plan.Topic == "":
		return lang.Tf("Resend %s, each to its original topic? Press %s to send.", lang.Plural(due, "record"), yes)
	case due > 0:
		return lang.Tf("Resend %s to %s? Press %s to send.", lang.Plural(due, "record"), v.plan.Topic, yes)
	case counts[sent] > 0:
		return lang.Tf("Resent %s. Press %s to see where the selected one goes next.",
			lang.Plural(counts[sent], "record"), v.env.Key(keymap.ShowJourney))
	}
	return lang.T("Nothing will be sent.")
}

// summary has the warnings first, since a low screen cuts its end.
func (v *view) summary(width int) (lines []themes.Line) {
	lang, env := v.env.Language, v.env
	warn := func(count int64, phrase func(count string) string) {
		if count > 0 {
			share := lang.Tf("%s of %s", lang.Count(count), lang.Count(int64(len(v.entries))))
			lines = append(lines, feedback.Warning(phrase(share), width)...)
		}
	}
	var repeated, uncommitted, unmarked int64
	for i := range v.entries {
		if e := &v.entries[i]; e.status == ready || e.status == failed {
			outcome := v.target.Records[i].Batch.Outcome()
			repeated += countIf(e.forced)
			uncommitted += countIf(outcome == reader.Aborted || outcome == reader.Open)
			unmarked += countIf(!e.Marked && e.Changed())
		}
	}
	warn(v.counts[failed], func(n string) string { return lang.Tf("Sending failed for %s.", n) })
	warn(v.counts[alreadyResent], func(n string) string {
		key := env.Key(keymap.Mark)
		return lang.Tf("Skipping %s as already resent. Press %s on a record to send it anyway.", n, key)
	})
	warn(v.counts[blocked], func(n string) string { return lang.Tf("%s cannot be sent. Select a ✗ to see why.", n) })
	warn(repeated, func(n string) string { return lang.Tf("%s will be sent although already resent.", n) })
	warn(uncommitted, func(n string) string { return lang.Tf("%s not committed. Consumers will see the copies.", n) })
	warn(unmarked, func(n string) string {
		return lang.Tf("%s changed but without origin headers, so a later check may miss the copy.", n)
	})
	if v.counts[sent] == int64(len(v.entries)) {
		return lines
	}
	if v.counts[underWay] == 0 && len(v.unsettledTargets()) > 0 {
		unseen := lang.T("Records that you sent earlier are still on their way, and the check cannot see them.")
		lines = append(lines, feedback.Warning(unseen, width)...)
	}
	if v.plan.Expression != "" {
		expression := themes.Line{themes.Muted.Of(" jq "), themes.Accent.Of(v.plan.Expression)}
		lines = append(lines, widget.Cut(expression, width))
	}
	if len(v.findings.Targets) == 0 && !v.findings.Done {
		return append(lines, widget.Paragraph(themes.Muted, lang.T("Checking for earlier resends…"), width)...)
	}
	for _, finished := range []bool{false, true} {
		for _, target := range v.findings.Targets {
			if target.Finished == finished {
				lines = append(lines, v.checkLines(target, width)...)
			}
		}
	}
	return lines
}

func countIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

func (v *view) checkLines(target redrive.Target, width int) []themes.Line {
	lang := v.env.Language
	scanned, total := lang.Count(target.Scanned), lang.Count(target.Total)
	switch {
	case target.Missing():
		missing := lang.Tf("The topic %s does not exist, and will not be created. Press %s to choose another.",
			target.Topic, v.env.Key(keymap.ChooseTopic))
		return feedback.Warning(missing, width)
	case target.Err != nil:
		return feedback.Warning(lang.Tf("The check of %s stopped after %s of %s offsets: %s. Press %s to check again.",
			target.Topic, scanned, total, target.Err, v.env.Key(keymap.Filter)), width)
	case !target.Finished:
		progress := lang.Tf("Checking %s for earlier resends: %s of %s offsets…", target.Topic, scanned, total)
		return widget.Paragraph(themes.Muted, progress, width)
	}
	since, _, _ := strings.Cut(text.Clock(target.From), ".")
	checked := lang.Tf("Checked %s for earlier resends since %s: %s.",
		target.Topic, since, lang.Plural(target.Scanned, "offset"))
	if target.FromStart() {
		checked = lang.Tf("Checked all of %s for earlier resends: %s.", target.Topic, lang.Plural(target.Scanned, "offset"))
	}
	if target.Trimmed {
		checked += " " + lang.T("Its oldest records have been deleted, and a copy may be among them.")
		return feedback.Warning(checked, width)
	}
	return widget.Paragraph(themes.Muted, checked, width)
}

func (v *view) table(width int) widget.Table {
	lang := v.env.Language
	return widget.Table{
		Columns: []widget.Column{
			{},
			{Title: lang.T("from"), Least: 14},
			{Title: lang.T("offset"), Right: true},
			{Title: lang.T("key"), Least: 8},
			{Title: lang.T("to"), Least: 10},
			{Title: lang.T("status")},
		},
		Count: len(v.entries),
		Row: func(index int) widget.Row {
			e := &v.entries[index]
			key, _ := records.KeyAndValue(v.env, e.Source, width)
			role, sign, words := v.statusWords(e)
			return widget.Row{
				role.Line(sign), cells.Place(e.Source.TopicPartition), cells.Count(e.Source.Offset), key,
				themes.Plain.Line(e.Topic), role.Line(words),
			}
		},
	}
}

func (v *view) statusWords(e *entry) (role themes.Role, sign, words string) {
	lang := v.env.Language
	switch found, _ := v.copyOf(e); {
	case e.status == alreadyResent && found.Named:
		return themes.Warn, "!", lang.T("already resent")
	case e.status == alreadyResent:
		return themes.Warn, "!", lang.T("probably resent")
	case e.status == leftOut:
		return themes.Muted, "−", lang.T("skipped")
	case e.status == blocked:
		return themes.Bad, "✗", lang.T("cannot be sent")
	case e.status == failed && e.receipt.Outcome == event.Unknown:
		return themes.Bad, "?", lang.T("may be stored")
	case e.status == failed:
		return themes.Bad, "✗", lang.T("failed")
	case e.status == underWay:
		return themes.Accent, "→", lang.T("sending")
	case e.status == sent && e.receipt.Outcome == event.Unacknowledged:
		return themes.Good, "✓", lang.T("sent with acks=0")
	case e.status == sent:
		return themes.Good, "✓", lang.Tf("stored in p%d at %s", e.receipt.Partition, lang.Count(e.receipt.Offset))
	}
	return themes.Plain, "→", lang.T("will be sent")
}
