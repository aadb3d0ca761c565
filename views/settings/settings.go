// Package settings is the panel on which the producer's settings, or our consumers', are changed while they run.
package settings

import (
	"context"
	"slices"
	"strconv"

	"batchscope/kafka/config/settings"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/widget"
)

type view struct {
	subject
	env     *views.Env
	catalog []settings.Setting
	cursor  widget.Cursor
	// detailed adds where our client differs from Java's. A lesson leaves that out.
	detailed bool
}

func newView(env *views.Env, of subject, catalog []settings.Setting, target views.OpenSettings) views.View {
	v := &view{subject: of, env: env, catalog: catalog, detailed: env.Session.Lesson.Topic == ""}
	v.cursor.Set(slices.IndexFunc(catalog, func(s settings.Setting) bool { return s.Name == target.Setting }), len(catalog))
	return v
}

func (v *view) Start(ctx context.Context) views.Effect { return v.start(ctx) }

func (v *view) Setting() string { return v.catalog[v.cursor.Index].Name }

func (v *view) Bindings() []views.Binding {
	lang := v.env.Language
	setting := v.catalog[v.cursor.Index]
	const typed = "this one takes text: press enter"
	return slices.Concat([]views.Binding{
		views.Bind(keymap.Less, func() views.Effect { return v.step(setting, -1) }).Unless(setting.Steps == nil, typed),
		views.Bind(keymap.More, func() views.Effect { return v.step(setting, 1) }).Unless(setting.Steps == nil, typed),
		views.Bind(keymap.Open, func() views.Effect {
			now := shown(lang, v.current().Value(setting.Name))
			help := lang.Tf("Now %s. Leave it empty for the default, %s. ", now, shown(lang, setting.Default))
			help += lang.T(setting.Help)
			if setting.Differs != "" && v.detailed {
				help += " Unlike Java: " + setting.Differs
			}
			return views.Ask(setting.Name, help, "",
				func(value string) (views.Effect, error) { return v.change(setting.Name + "=" + value) })
		}).As("type a value"),
	}, v.bindings(), views.Moves(func(action keymap.Action) { v.cursor.Move(action, len(v.catalog)) }))
}

func shown(lang text.Language, value string) string {
	if value == "" {
		return lang.T("none")
	}
	return value
}

// step takes the next value worth trying, on either side of the present one.
func (v *view) step(setting settings.Setting, by int) views.Effect {
	value := v.current().Value(setting.Name)
	at := slices.Index(setting.Steps, value) + by
	if number, err := strconv.Atoi(value); err == nil && !slices.Contains(setting.Steps, value) {
		at = slices.IndexFunc(setting.Steps, func(step string) bool {
			n, _ := strconv.Atoi(step)
			return n > number
		})
		if at < 0 {
			at = len(setting.Steps)
		}
		at += min(by, 0)
	}
	if onOrOff := len(setting.Steps) == 2; onOrOff {
		at = (at + 2) % 2
	}
	if at < 0 || at >= len(setting.Steps) {
		return nil
	}
	// Back at the default, a setting is left unset, so that Java's rules may adjust it again.
	pair := setting.Name + "="
	if unset, err := v.current().With(pair); err != nil || unset.Value(setting.Name) != setting.Steps[at] {
		pair += setting.Steps[at]
	}
	effect, err := v.change(pair)
	return views.All{effect, views.Fail(err)}
}

func (v *view) Render(width, height int) []themes.Line {
	setting := v.catalog[v.cursor.Index]
	title := themes.Line{themes.Strong.Of(setting.Name), v.remark()}
	foot := append([]themes.Line{widget.Rule(title, width)}, widget.Paragraph(themes.Plain, setting.Help, width)...)
	if setting.Differs != "" {
		foot = append(foot, widget.Paragraph(themes.Muted, "Unlike Java: "+setting.Differs, width)...)
	}
	// The foot keeps one height, so that the list does not jump as the selection moves.
	foot = widget.Pad(foot, max(len(foot), 6))
	lines := append(v.panel(width), nil)
	rows := min(len(v.catalog), height-len(lines)-len(foot))
	list := v.table().Render(&v.cursor, width, max(2, rows+1))[1:]
	if rows < len(v.catalog) {
		lines[len(lines)-1] = cells.Title(nil, themes.Muted.Line(strconv.Itoa(v.cursor.Index+1)+" of "+strconv.Itoa(len(v.catalog))), width)
	}
	return slices.Concat(lines, list, foot)
}

func (v *view) table() widget.Table {
	lang := v.env.Language
	chosen := v.current()
	return widget.Table{
		Columns: []widget.Column{{}, {Least: 12}, {Least: 8}, {Least: 70, Spare: 1}},
		Count:   len(v.catalog),
		Row: func(index int) widget.Row {
			s := v.catalog[index]
			value := chosen.Value(s.Name)
			help := themes.Muted.Line(lang.T(s.Help))
			row := widget.Row{themes.Plain.Line(s.Name), themes.Plain.Line(shown(lang, value)), nil, help}
			if value != s.Default {
				row[1] = themes.Accent.Line(shown(lang, value))
				row[2] = themes.Muted.Line(lang.T("default ") + shown(lang, s.Default))
			}
			if value != s.Default && !chosen.Chosen(s.Name) {
				row[2] = themes.Muted.Line(lang.T("follows from the others"))
			}
			if s.Name == settings.Partitioner && chosen.KeyRefusal() != nil {
				row[2] = themes.Warn.Line("choose one to send keys")
			}
			return row
		},
	}
}

// RenderSheet keeps one height, so that the picture above does not jump as the selection moves.
func (v *view) RenderSheet(width int) []themes.Line {
	lang := v.env.Language
	const rows, helpRows = 3, 2
	setting := v.catalog[v.cursor.Index]
	place := lang.Tf("%s of %s", lang.Count(int64(v.cursor.Index+1)), lang.Count(int64(len(v.catalog))))
	help := widget.Paragraph(themes.Muted, lang.T(setting.Help), width)
	if len(help) > helpRows || setting.Differs != "" && v.detailed {
		help = append(help[:min(len(help), helpRows)], nil)[:helpRows]
		help[helpRows-1] = widget.Spread(help[helpRows-1], themes.Muted.Line("(more when typing a value)"), width)
	}
	table := v.table()
	table.Columns[len(table.Columns)-1].Least = width
	heading := widget.Rule(append(cells.Heading(lang.T(v.title()), place), v.remark()), width)
	return slices.Concat([]themes.Line{heading}, table.Render(&v.cursor, width, rows+1)[1:], widget.Pad(help, helpRows))
}
