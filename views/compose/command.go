package compose

import (
	"time"

	"batchscope/views"
	"batchscope/views/actions/command"
)

// copyCommand refuses a draft that could not be sent.
func (v *view) copyCommand() views.Effect {
	typed := *v.draft()
	return views.Try(v.ctx, func() (command.Draft, error) {
		t := v.try(&typed)
		built, _ := v.build(typed, time.Now())
		return command.Draft{Typed: typed, Key: t.key.bytes, Value: t.value.bytes, Headers: built.Headers, Partition: built.Partition}, t.err
	}, func(draft command.Draft) views.Effect { return command.CopyDraft(v.env, draft) })
}
