package survey

import (
	"cmp"
	"context"
	"slices"

	"batchscope/kafka"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/infer"
	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/graph"
)

// Infer samples records to find arrows between topics, beginning with the topics in focus. Ending ctx stops that.
// decoder may be called on any goroutine. Infer does nothing in a replay, or while an earlier call is still at work.
func (w *Watcher) Infer(ctx context.Context, decoder func(topic string) decode.Decoder) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.isLive() || w.inference.Running {
		return
	}
	w.inference = graph.Inference{Asked: true, Running: true}
	w.changed.call()
	task.Go(func() {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(w.life, cancel)()
		problem := ""
		if err := w.sample(ctx, decoder); ctx.Err() == nil {
			problem = kafka.ProblemOf(err).String()
		}
		w.changeInference(func(i *graph.Inference) { i.Running, i.Problem = false, problem })
	})
}

func (w *Watcher) changeInference(change func(*graph.Inference)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(&w.inference)
	w.changed.call()
}

func (w *Watcher) sample(ctx context.Context, decoder func(topic string) decode.Decoder) error {
	g, focus := w.awaitLoaded(ctx)
	if g == nil {
		return ctx.Err()
	}
	request := requestFor(g, focus)
	request.Decoder = decoder
	request.Progress = func(sampled, of int) {
		w.changeInference(func(i *graph.Inference) { i.Sampled, i.Topics = sampled, of })
	}
	links, err := infer.Links(ctx, w.sources.Cluster, request)
	if err == nil && ctx.Err() == nil {
		w.tell(event.Survey{Links: &links})
	}
	return err
}

// requestFor puts the topics in focus first, then those that are busiest, and last those that are known to be empty.
func requestFor(g *graph.Graph, focus []graph.ID) infer.Request {
	inFocus := map[graph.ID]bool{}
	for _, id := range focus {
		inFocus[id] = true
	}
	var topics []*graph.Node
	for i := range g.Nodes {
		if n := &g.Nodes[i]; n.Kind == graph.Topic {
			topics = append(topics, n)
		}
	}
	rank := func(n *graph.Node) int {
		switch {
		case inFocus[n.ID]:
			return 0
		case n.Records.Known && n.Records.Value == 0:
			return 2
		}
		return 1
	}
	slices.SortStableFunc(topics, func(a, b *graph.Node) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(b.Rate.Value, a.Rate.Value))
	})
	request := infer.Request{Readers: map[string][]string{}, Groups: map[string][]string{}}
	request.Stopped = map[string]bool{}
	for _, n := range topics {
		request.Topics = append(request.Topics, n.Name)
		// A topic is marked as unread only if all groups are known.
		request.AllGroupsKnown = request.AllGroupsKnown || n.Unread
	}
	for i := range g.Arrows {
		a := &g.Arrows[i]
		topic := a.From.Name
		if a.To.Kind == graph.Service && !slices.Contains(request.Readers[topic], a.To.Name) {
			request.Readers[topic] = append(request.Readers[topic], a.To.Name)
			request.Stopped[a.To.Name] = g.Node(a.To).Stopped
		}
		if a.Group != "" && !slices.Contains(request.Groups[topic], a.Group) {
			request.Groups[topic] = append(request.Groups[topic], a.Group)
		}
	}
	return request
}
