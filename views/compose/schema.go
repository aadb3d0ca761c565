package compose

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"batchscope/kafka/format/schema"
	"batchscope/kafka/format/serde"
	"batchscope/views"
	"batchscope/views/actions/browsing"
)

// pickSchema offers the registry's subjects, the topic's own first, and a local file.
func (v *view) pickSchema() views.Effect {
	f := v.focus
	pick := views.Pick{Title: "Schema of the " + strings.ToLower(labels[f])}
	other := []views.Option{{Label: "A local file", Detail: ".avsc, .proto, .json or a descriptor set", Run: func() views.Effect {
		return browsing.AskSchemaFile(v.ctx, v.env, func(chosen *schema.Schema) views.Effect { return v.useSchema(f, chosen) })
	}}}
	if v.record().Schema != (schema.Ref{}) {
		other = append(other, views.Option{Label: "No schema", Run: func() views.Effect {
			v.fieldOf(f).Schema = schema.Ref{}
			v.changed()
			return nil
		}})
	}
	var subjects []string
	return views.Await(v.ctx, func() (err error) {
		subjects, err = v.env.Schemas.Subjects(v.ctx)
		return err
	}, func(err error) views.Effect {
		for _, subject := range subjects {
			option := views.Option{Label: subject, Run: func() views.Effect { return v.pickVersion(f, subject) }}
			if subject == v.draft().Topic+"-"+strings.ToLower(labels[f]) {
				option.Detail = "this topic's"
				pick.Options = slices.Insert(pick.Options, 0, option)
			} else {
				pick.Options = append(pick.Options, option)
			}
		}
		pick.Options = append(pick.Options, other...)
		if err != nil {
			return views.All{pick, views.Notice{Text: err.Error()}}
		}
		return pick
	})
}

func (v *view) pickVersion(f field, subject string) views.Effect {
	return views.Try(v.ctx, func() ([]int, error) { return v.env.Schemas.Versions(v.ctx, subject) }, func(versions []int) views.Effect {
		var options []views.Option
		for _, version := range versions {
			options = append(options, views.Option{Label: fmt.Sprint("version ", version), Run: func() views.Effect {
				return browsing.ChooseSchema(v.ctx, v.env, schema.Ref{Subject: subject, Version: version}, func(chosen *schema.Schema) views.Effect { return v.useSchema(f, chosen) })
			}})
		}
		if len(options) == 1 {
			return options[0].Run()
		}
		return views.Pick{Title: "Version of " + subject, Options: options}
	})
}

// useSchema puts a sample in a field that is empty, and asks before it puts one over text that does not fit.
func (v *view) useSchema(f field, chosen *schema.Schema) views.Effect {
	field := v.fieldOf(f)
	field.Schema, field.Format = chosen.Ref, serde.JSON
	// A subject may have another id in the registry that a saved draft is next used with.
	field.Schema.ID = 0
	if len(field.Text) == 0 {
		v.putSample(f, chosen)
		return nil
	}
	v.changed()
	typed := field.Text
	return views.Await(v.ctx, func() error {
		_, err := chosen.Encode(typed)
		return err
	}, func(err error) views.Effect {
		if err == nil || !bytes.Equal(typed, field.Text) {
			return nil
		}
		return views.Confirm{Question: "Replace the text with a sample of " + chosen.Ref.String() + "?", Detail: "It does not fit: " + err.Error(), Yes: func() views.Effect {
			v.putSample(f, chosen)
			return nil
		}}
	})
}

func (v *view) putSample(f field, chosen *schema.Schema) {
	sample := chosen.Sample()
	if f == keyField {
		sample = bytes.Join(bytes.Fields(sample), []byte(" "))
	}
	v.focus = f
	v.editors[f].Replace(sample)
	v.edited()
}
