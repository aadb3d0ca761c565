package layout

// side is left or right, and indexes the pairs below.
type side int

const (
	left side = iota
	right
)

func (s side) opposite() side { return right - s }

// part is a connected part of the graph. Each step of Arrange fills in more of it.
type part struct {
	nodes  []*vertex
	routes []*route
	// layers has the vertices of each column from the top, and gaps[i] what lies between the columns i and i+1.
	layers [][]*vertex
	gaps   []gap

	columns       []column
	width, height int
}

type column struct{ x, width int }

// vertex is a node, or else a lane: the row in which a bundle passes through a column.
type vertex struct {
	Node
	// index is that of the node in the graph, or lane.
	index  int
	routes []*route
	// place is the vertex's index in its layer.
	layer, place int
	// pins has those of each side, from the top.
	pins [2][]*pin
	// bottom is the first row below the vertex.
	top, bottom row
}

const lane = -1

// route is an edge on its way from left to right.
type route struct {
	index int
	ends  [2]*vertex
	// reversed means that the edge closes a cycle, and so points to the left.
	reversed bool
	// apart is that of the Edge.
	apart bool
	// weight grows with the longest path through the edge, and is a little more for two edges that form a loop.
	// Heavy routes are made straight first.
	weight int
	// bundle is the index of the bundle's first edge.
	bundle int
	links  []*link
}

type gap struct {
	nets  []*net
	links []*link
}

// net is the piece of a bundle that lies in one gap. On one of its sides it has a single pin.
type net struct {
	bundle   int
	reversed bool
	pins     [2][]*pin
	// runs are its vertical lines from the left. A straight net has none.
	runs []*run
}

// pin is where a net meets a vertex.
type pin struct {
	vertex *vertex
	net    *net
	// place is the pin's index among those on its side of the vertex.
	place int
	row   row
}

// link is the way through a net from a pin on its left to one on its right.
type link struct {
	ends   [2]*pin
	weight int
}

func (l *link) net() *net { return l.ends[left].net }

// leaving returns the routes that leave a node on one side.
func (v *vertex) leaving(s side) []*route {
	var routes []*route
	for _, r := range v.routes {
		if r.ends[s.opposite()] == v {
			routes = append(routes, r)
		}
	}
	return routes
}
