package systemmap

import (
	"batchscope/kafka/traffic/graph"
	"batchscope/keymap"
	"batchscope/views"
	"batchscope/views/systemmap/picture"
)

// arrange lays the picture out if it has to be, and keeps the selection on something that it shows.
func (v *view) arrange() {
	if v.picture != nil || v.request.Width == 0 {
		return
	}
	v.picture = picture.New(v.graph, v.index, v.request)
	if v.picture.Has(v.selected) {
		return
	}
	v.selected = picture.Item{ID: v.selected.ID}
	if v.node(v.selected.ID) != nil && !v.picture.Has(v.selected) && v.request.Filter == "" {
		v.request.Centre = v.selected.ID
		v.picture = picture.New(v.graph, v.index, v.request)
	}
	if !v.picture.Has(v.selected) {
		v.selected = v.picture.First
	}
}

// ask changes what the picture shows.
func (v *view) ask(request picture.Request) {
	if request != v.request {
		v.request, v.picture = request, nil
	}
	v.arrange()
}

// node is nil if the graph has no such node.
func (v *view) node(id graph.ID) *graph.Node {
	if at, found := v.index.Find(id); found {
		return &v.graph.Nodes[at]
	}
	return nil
}

// settle chooses the selection until the user does, since the first graphs may lack much. It prefers the chosen topic,
// and then the first bottleneck. On the embedded cluster the program has chosen the topic, and the pipeline is not to
// be scrolled out of view for that.
func (v *view) settle() {
	if v.settled || v.picture == nil {
		return
	}
	if b := v.graph.Bottleneck; b != nil && v.node(v.firstBottleneck) == nil {
		v.firstBottleneck = b.Arrow.To
	}
	wanted := v.picture.First.ID
	chosen := graph.ID{Kind: graph.Topic, Name: v.openedOn}
	inView := v.picture.OnFirstScreen(picture.Item{ID: chosen}, v.request.Width, v.request.Height)
	switch {
	case v.node(chosen) != nil && (inView || v.picture.Around || !v.env.Sandbox):
		wanted = chosen
	case v.node(v.firstBottleneck) != nil:
		wanted = v.firstBottleneck
	case v.picture.Around:
		// Selecting the first item could move the neighbourhood, which would then have another first item.
		return
	}
	if wanted != v.selected.ID {
		v.goTo(wanted)
		v.settled, v.window = false, picture.Window{}
	}
}

// goTo selects a node wherever it is. It clears the filter if that hides the node.
func (v *view) goTo(id graph.ID) {
	item := picture.Item{ID: id}
	if v.picture != nil && v.picture.Has(item) {
		v.choose(item)
		return
	}
	v.selected, v.settled, v.window = item, true, picture.Window{}
	v.ask(picture.Request{Centre: id, Width: v.request.Width, Height: v.request.Height})
}

// choose selects an item on screen. On a large map, a node whose neighbours are not all shown becomes the centre.
func (v *view) choose(item picture.Item) {
	previous := v.selected
	v.selected, v.settled = item, true
	if !item.More && v.picture.Around && v.picture.HasMore(item.ID) && item.ID != v.request.Centre {
		request := v.request
		request.Centre, request.CameFrom = item.ID, previous.ID
		v.ask(request)
	}
}

// click selects an item of the last frame, which the picture may no longer have.
func (v *view) click(item picture.Item) {
	if v.picture != nil && v.picture.Has(item) {
		v.choose(item)
	}
}

func (v *view) setFilter(filter string) {
	if filter == v.request.Filter {
		return
	}
	request := v.request
	request.Filter = filter
	if filter == "" {
		request.Centre = v.selected.ID
	} else {
		// The closest match is selected instead.
		v.selected = picture.Item{}
	}
	v.settled, v.window = true, picture.Window{}
	v.ask(request)
	if v.table != nil {
		v.table.refill(v.graph, filter)
	}
}

func (v *view) goToBottleneck() views.Effect {
	v.table = nil
	v.goTo(v.graph.Bottleneck.Arrow.To)
	return nil
}

// Retarget implements views.Retargeter. Choosing a topic selects it.
func (v *view) Retarget() views.Effect {
	id := graph.ID{Kind: graph.Topic, Name: v.env.Session.Topic}
	if v.node(id) == nil {
		return views.Notice{Text: v.env.Language.Tf("The map does not have the topic %s.", id.Name)}
	}
	v.table = nil
	v.goTo(id)
	return nil
}

func (v *view) pictureBindings() []views.Binding {
	move := func(action keymap.Action, to func(*picture.Picture) picture.Item) views.Binding {
		return views.Do(action, func() {
			if v.picture != nil && !v.picture.Empty() {
				v.choose(to(v.picture))
			}
		}).Quietly()
	}
	step := func(action keymap.Action, step picture.Step) views.Binding {
		return move(action, func(p *picture.Picture) picture.Item { return p.Next(v.selected, step) })
	}
	page := func(action keymap.Action, step picture.Step) views.Binding {
		return move(action, func(p *picture.Picture) picture.Item { return p.Page(v.selected, step, v.request.Height) })
	}
	right := step(keymap.More, picture.Right).Means("select", "Select the next thing to the right")
	empty := len(v.graph.Nodes) == 0
	right.Quiet = empty
	return []views.Binding{
		right,
		v.enterBinding(),
		views.Do(keymap.Next, v.openTable).Means("table", "List the arrows in a table").
			Unless(empty, "the map is empty"),
		step(keymap.Less, picture.Left).Means("select", "Select the next thing to the left"),
		step(keymap.Up, picture.Up), step(keymap.Down, picture.Down),
		page(keymap.PageUp, picture.Up), page(keymap.PageDown, picture.Down),
		move(keymap.Top, func(p *picture.Picture) picture.Item { return p.End(false) }),
		move(keymap.Bottom, func(p *picture.Picture) picture.Item { return p.End(true) }),
	}
}

// Selection implements views.Selector.
func (v *view) Selection() string {
	lang := v.env.Language
	if v.table != nil {
		if arrow := v.table.selected(v.graph); arrow != nil {
			return lang.Tf("Arrow from %s to %s", arrow.From.Name, arrow.To.Name)
		}
		return ""
	}
	switch id := v.selected.ID; {
	case v.selected.More || v.node(id) == nil:
		return ""
	case id.Kind == graph.Topic:
		return lang.Tf("Topic %s", id.Name)
	default:
		return lang.Tf("Service %s", id.Name)
	}
}
