package redrive

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"batchscope/kafka/batch"
	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/reader"
	"batchscope/kafka/redrive"
	"batchscope/kafka/text"
	"batchscope/views"
	"batchscope/views/kit/cells"
)

// firstHeaders returns the first header of each name that the records have.
func firstHeaders(rows []reader.Row) (headers []batch.Header) {
	seen := map[string]bool{}
	for i := range rows {
		for _, header := range rows[i].Headers {
			if !seen[header.Key] {
				seen[header.Key] = true
				headers = append(headers, header)
			}
		}
	}
	return headers
}

func (v *view) pickHeader() views.Effect {
	lang := v.env.Language
	pick := views.Pick{Title: lang.T("Choose a header, or type NAME=VALUE to set one")}
	headers := firstHeaders(v.target.Records)
	for _, edit := range v.plan.Headers.Edits {
		if !slices.ContainsFunc(headers, func(header batch.Header) bool { return header.Key == edit.Name }) {
			headers = append(headers, batch.Header{Key: edit.Name})
		}
	}
	for _, header := range headers {
		detail := cmp.Or(deadletter.HeaderNumber(header), cells.Bytes(header.Value, "").String())
		switch edit, edited := v.plan.Headers.Find(header.Key); {
		case edited && !edit.Drop:
			detail = lang.Tf("set to %s", edit.Value)
		case edited || v.plan.Headers.DropFailures && deadletter.Bookkeeping(header.Key):
			detail = lang.T("dropped")
		}
		run := func() views.Effect { return v.pickEdit(header) }
		pick.Options = append(pick.Options, views.Option{Label: header.Key, Detail: detail, Run: run})
	}
	add := func() views.Effect { return v.askHeader("") }
	pick.Options = append(pick.Options, views.Option{Label: lang.T("Add a header…"), Aside: true, Run: add})
	if slices.ContainsFunc(v.entries, func(e entry) bool { return e.Marked }) {
		pick.Options = append(pick.Options, views.Option{
			Label: lang.T("Do not add the origin headers"), Detail: lang.T("a later check may then miss the copy"),
			Aside: true, Run: func() views.Effect { return v.mark(redrive.MarkNone) },
		})
	}
	pick.Other = func(typed string) views.Option {
		return views.Option{Label: typed, Detail: lang.T("set this header on every record"), Run: func() views.Effect {
			if effect, err := v.setTyped(typed); err == nil {
				return effect
			}
			return v.askHeader(typed + "=")
		}}
	}
	return pick
}

func (v *view) askHeader(initial string) views.Effect {
	lang := v.env.Language
	help := lang.T("Enter NAME=VALUE. The header is set on every record.")
	return views.Ask(lang.T("Add a header"), help, initial, v.setTyped)
}

func (v *view) setTyped(typed string) (views.Effect, error) {
	name, value, found := strings.Cut(typed, "=")
	if name = strings.TrimSpace(name); !found || name == "" {
		return nil, errors.New("expected NAME=VALUE, as in retry-count=0")
	}
	return v.editHeader(redrive.HeaderEdit{Name: name, Value: value}), nil
}

func (v *view) editHeader(edit redrive.HeaderEdit) views.Effect {
	return v.change(func(plan *redrive.Plan) { plan.Headers = plan.Headers.With(edit) })
}

func (v *view) pickEdit(header batch.Header) views.Effect {
	lang, name := v.env.Language, header.Key
	edit, edited := v.plan.Headers.Find(name)
	current := cmp.Or(edit.Value, deadletter.HeaderNumber(header), string(header.Value))
	if text.Safe(current) != current {
		current = ""
	}
	pick := views.Pick{Title: lang.Tf("The header %s", name), Options: []views.Option{
		{Label: lang.T("Change its value…"), Run: func() views.Effect {
			help := lang.T("The header is set on every record. A number that is stored in binary stays binary.")
			return views.Ask(lang.Tf("The header %s", name), help, current, func(typed string) (views.Effect, error) {
				return v.editHeader(redrive.HeaderEdit{Name: name, Value: typed}), nil
			})
		}},
		{Label: lang.T("Drop it"), Run: func() views.Effect {
			return v.editHeader(redrive.HeaderEdit{Name: name, Drop: true})
		}},
	}}
	if edited {
		pick.Options = append(pick.Options, views.Option{Label: lang.T("Undo the change"), Run: func() views.Effect {
			return v.change(func(plan *redrive.Plan) { plan.Headers = plan.Headers.Without(name) })
		}})
	}
	return pick
}
