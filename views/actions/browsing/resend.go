package browsing

import (
	"maps"
	"slices"
	"strings"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/reader"
	"batchscope/keymap"
	"batchscope/views"
	"batchscope/views/actions/topicadmin"
)

// Resend offers to send a record again.
func Resend(env *views.Env, row reader.Row, selected bool) views.Binding {
	resend := views.Bind(keymap.Resend, func() views.Effect {
		return AskResend(env, views.OpenRedrive{Records: []reader.Row{row.Copy()}})
	})
	return OnRecord(row, selected, resend.Means("resend", "Resend it to a topic"))[0]
}

// AskResend asks for the topic, and then opens the preview.
func AskResend(env *views.Env, preview views.OpenRedrive) views.Effect {
	return ConfirmUncommitted(preview.Records, func() views.Effect {
		return PickTarget(env, preview.Records, func(topic string) views.Effect {
			preview.Topic = topic
			return preview
		})
	})
}

// PickTarget asks where records are to be resent, and offers their original topic first. If they do not all have the
// same one, it offers to send each to its own, and then passes "" to take.
func PickTarget(env *views.Env, rows []reader.Row, take func(topic string) views.Effect) views.Effect {
	lang := env.Language
	pick := topicadmin.PickTopic(env, lang.Tf("Resend %s to", lang.Plural(int64(len(rows)), "record")), take)
	origins := map[string]bool{}
	for i := range rows {
		origins[deadletter.Origin(rows[i].Headers)] = true
	}
	named := slices.DeleteFunc(slices.Sorted(maps.Keys(origins)), func(topic string) bool { return topic == "" })
	if len(named) == 0 {
		return pick
	}
	first := views.Option{
		Label: lang.T("Each to its original topic"), Detail: strings.Join(named, ", "), Aside: true,
		Run: func() views.Effect { return take("") },
	}
	if topic := named[0]; len(origins) == 1 {
		first = views.Option{
			Label:  topic,
			Detail: lang.T("the original topic"),
			Run:    func() views.Effect { return take(topic) },
		}
		pick.Options = slices.DeleteFunc(pick.Options, func(option views.Option) bool { return option.Label == topic })
		known := env.Session.Cluster
		if _, listed := known.Value.Find(topic); !listed && !known.At.IsZero() {
			first.Detail = lang.T("the original topic, which the cluster does not list")
		}
	}
	pick.Options = slices.Insert(pick.Options, 0, first)
	return pick
}
