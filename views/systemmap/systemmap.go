// Package systemmap shows the map of services and topics, as a picture and as a table of arrows.
package systemmap

import (
	"context"
	"slices"

	"batchscope/kafka/format/decode"
	"batchscope/kafka/traffic/graph"
	"batchscope/kafka/traffic/survey"
	"batchscope/keymap"
	"batchscope/views"
	"batchscope/views/actions/prompts"
	"batchscope/views/systemmap/picture"
	"batchscope/views/words/hints"
)

// watcher is what the view asks of a survey.Watcher, besides its graphs.
type watcher interface {
	Focus([]graph.ID)
	Infer(ctx context.Context, decoder func(topic string) decode.Decoder)
}

type view struct {
	env     *views.Env
	ctx     context.Context
	watcher watcher
	// openedOn is the topic that was chosen when the view was opened.
	openedOn string

	// graph is the one on screen. It is older than latest during a pause.
	graph, latest *graph.Graph
	index         *picture.Index

	// picture is nil until the size is known, and whenever it has to be laid out again. request is what it shows.
	picture *picture.Picture
	request picture.Request
	window  picture.Window
	// settled means that the user has chosen or used what is selected.
	selected        picture.Item
	settled         bool
	firstBottleneck graph.ID

	// table is set while the arrows are listed in place of the picture.
	table *table
	// focus is what the watcher was last told.
	focus []graph.ID
	// awaitsLinks means that the user has asked for inferred arrows, and has not been told the result.
	awaitsLinks bool
	inferring   views.Request
}

// New makes the view.
func New(env *views.Env) views.View {
	empty := &graph.Graph{}
	return &view{env: env, openedOn: env.Session.Topic, graph: empty, latest: empty, index: picture.NewIndex(empty)}
}

func (v *view) Start(ctx context.Context) views.Effect {
	env := v.env
	watcher := survey.Watch(ctx, survey.Sources{
		Snapshots: env.Source, Own: env.Own, Cluster: env.Cluster, Polls: env.Polls, Connect: env.Connect,
	})
	v.ctx, v.watcher = ctx, watcher
	return views.React(ctx, watcher.Feed, v.take)
}

func (v *view) take(g *graph.Graph) views.Effect {
	before := v.latest.Inference
	v.latest = g
	v.catchUp()
	return v.tellInference(before, g.Inference)
}

// catchUp shows the latest graph. In a pause the polls go on, so it then takes a graph only if the clock has moved.
func (v *view) catchUp() {
	old, g := v.graph, v.latest
	held := v.env.Live() && v.env.Source.Paused() && old.Loaded && !old.Pending && g.At == old.At
	if g == old || held {
		return
	}
	v.graph = g
	if g.Shape != old.Shape || len(old.Nodes) == 0 {
		v.index, v.picture = picture.NewIndex(g), nil
		if v.table != nil {
			v.table.refill(g, v.request.Filter)
		}
	} else if v.picture != nil && v.picture.Outdated(g) {
		v.picture = nil
	}
	v.arrange()
	v.settle()
}

func (v *view) Bindings() []views.Binding {
	own := v.pictureBindings
	if v.table != nil {
		own = v.tableBindings
	}
	var back []views.Binding
	switch {
	case v.latest.Inference.Running:
		back = append(back, views.Bind(keymap.Back, v.stopInferring).Means("stop", "Stop reading records"))
	case v.request.Filter != "":
		back = append(back, views.Do(keymap.Back, func() { v.setFilter("") }).Means("clear filter", "Clear the filter"))
	case v.table != nil:
		back = append(back, views.Do(keymap.Back, v.closeTable).Means("back", "Show the picture"))
	}
	return slices.Concat(v.clockBindings(true), own(), []views.Binding{
		v.inferBinding(),
		v.filterBinding(),
		views.Bind(keymap.LastProblem, v.goToBottleneck).Means("bottleneck", "Go to the bottleneck").
			Unless(v.graph.Bottleneck == nil, "no bottleneck is known"),
	}, v.openBindings(), v.clockBindings(false), v.savingBindings(), back)
}

func (v *view) filterBinding() views.Binding {
	ask := func() views.Effect { return prompts.Filter("the map", v.request.Filter, v.setFilter) }
	return views.Bind(keymap.Filter, ask).Means("filter", "Filter the map by name")
}

// clockBindings returns those that lead the hints, or else the others. The end of a pause leads them.
func (v *view) clockBindings(leading bool) []views.Binding {
	paused := v.env.Source.Paused()
	pause := views.Do(keymap.Pause, func() {
		v.env.Source.SetPaused(!paused)
		v.catchUp()
	})
	switch {
	case leading && paused:
		return []views.Binding{pause.Means(hints.Resume(v.env), "End the pause")}
	case leading:
		return nil
	case v.env.Live():
		return []views.Binding{pause.Means("pause", "Pause the figures")}
	default:
		return []views.Binding{
			pause.Means("pause", "Pause the figures"),
			views.Mention(keymap.Seek), views.Mention(keymap.Faster), views.Mention(keymap.Slower),
		}
	}
}

// tellFocus names the nodes whose figures are on screen.
func (v *view) tellFocus(ids []graph.ID) {
	if !slices.Equal(ids, v.focus) {
		v.focus = ids
		v.watcher.Focus(ids)
	}
}
