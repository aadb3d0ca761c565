package systemmap

import (
	"context"
	"slices"
	"strings"
	"testing"

	"batchscope/kafka"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/traffic/graph"
	"batchscope/kafka/traffic/ledger"
	"batchscope/keymap"
	"batchscope/views"
	"batchscope/views/kit/viewtest"
)

// rig is the view with a watcher and a clock that only note what they are told.
type rig struct {
	*view
	views.Source
	t             *testing.T
	width, height int
	focused       []graph.ID
	sampling      context.Context
	paused        bool
}

func (r *rig) Focus(ids []graph.ID)                                     { r.focused = ids }
func (r *rig) Infer(ctx context.Context, _ func(string) decode.Decoder) { r.sampling = ctx }
func (r *rig) Paused() bool                                             { return r.paused }
func (r *rig) SetPaused(paused bool)                                    { r.paused = paused }

// open shows a graph of a live cluster, at 80×24.
func open(t *testing.T, topic string, g *graph.Graph) *rig {
	env := viewtest.Replay(ledger.Snapshot{})
	r := &rig{Source: env.Source, t: t, width: 80, height: 20}
	env.Source, env.Cluster, env.Session.Topic = r, &kafka.Cluster{}, topic
	r.view, _ = New(env).(*view)
	r.ctx, r.watcher = t.Context(), r
	r.take(g)
	r.screen()
	return r
}

func (r *rig) screen() string {
	var all strings.Builder
	for _, line := range r.Render(r.width, r.height) {
		all.WriteString(line.String() + "\n")
	}
	return all.String()
}

func (r *rig) want(texts ...string) {
	r.t.Helper()
	viewtest.WantShown(r.t, r.view, r.width, r.height, texts...)
}

func (r *rig) press(actions ...keymap.Action) (effect views.Effect) {
	r.t.Helper()
	for _, action := range actions {
		bindings := r.Bindings()
		at := slices.IndexFunc(bindings, func(b views.Binding) bool { return b.Action == action })
		if at < 0 || bindings[at].Off != "" {
			r.t.Fatalf("%s is not offered on:\n%s", action, r.screen())
		}
		effect = bindings[at].Run()
		r.screen()
	}
	return effect
}

func (r *rig) wantSelected(name string) {
	r.t.Helper()
	if got := r.Selection(); got != name {
		r.t.Fatalf("%q is selected, want %q:\n%s", got, name, r.screen())
	}
}
