package ledger

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"batchscope/kafka/traffic/event"
)

// describeInstances names each client's service and instance, and says how the instance ended.
func describeInstances(clients []*Client) {
	type process struct {
		host string
		event.Process
	}
	together := map[process][]*Client{}
	for _, c := range clients {
		c.nameInstance()
		if c.PID != 0 && c.Instance.Count == 1 {
			key := process{c.Host, c.Process}
			together[key] = append(together[key], c)
		} else {
			describeEnd([]*Client{c})
		}
	}
	for _, ofProcess := range together {
		describeEnd(ofProcess)
		introduceSiblings(ofProcess)
	}
	splitServices(slices.Collect(maps.Values(together)))
	latest := map[string]event.Time{}
	for _, c := range clients {
		latest[c.Instance.Service] = max(latest[c.Instance.Service], c.Usage.FirstSeen)
	}
	for _, c := range clients {
		c.Instance.Restarted = c.Instance.Ended != 0 && latest[c.Instance.Service] >= c.Instance.Ended
	}
}

// withoutStrays leaves out the connections that a process closed before it could be looked up. Clients open some that
// they never use. Each would otherwise count as a client of its own, from an unknown program.
func withoutStrays(clients []*Client) []*Client {
	identified := map[event.Client]bool{}
	for _, c := range clients {
		if c.PID != 0 {
			identified[event.Client{ID: c.ID, Host: c.Host}] = true
		}
	}
	return slices.DeleteFunc(clients, func(c *Client) bool { return identified[c.Client] && c.mayBeStray() })
}

// mayBeStray reports whether a client has closed its connections and has done nothing to report.
func (c *Client) mayBeStray() bool {
	use := &c.Usage
	if use.Connections.Open > 0 || use.Sent.Requests > 0 || len(c.Reads) > 0 || len(use.Membership.Groups) > 0 {
		return false
	}
	// The proxy looks a process up before it passes on the first reply, so a stray never gets to see an error.
	const connectAndRequest = 2
	return len(use.Errors) == 0 || int64(len(c.Requests)) <= connectAndRequest*use.Connections.Opened
}

// splitServices is given the clients of each process. One program that runs in different groups at the same time, as
// a script with arguments may, is taken for several services.
func splitServices(processes [][]*Client) {
	type life struct {
		program, groups string
		began, ended    event.Time
	}
	lives := make([]life, len(processes))
	for i, clients := range processes {
		var groups []string
		lives[i] = life{program: clients[0].Program, began: math.MaxInt64, ended: cmp.Or(clients[0].Instance.Ended, math.MaxInt64)}
		for _, c := range clients {
			groups = append(groups, c.Usage.Membership.Groups...)
			lives[i].began = min(lives[i].began, c.Usage.FirstSeen)
		}
		lives[i].groups = strings.Join(slices.Compact(slices.Sorted(slices.Values(groups))), ", ")
	}
	split := map[string]bool{}
	for _, a := range lives {
		split[a.program] = split[a.program] || a.groups != "" && slices.ContainsFunc(lives, func(b life) bool {
			return a.program == b.program && b.groups != "" && a.groups != b.groups && a.began < b.ended && b.began < a.ended
		})
	}
	for i, clients := range processes {
		for _, c := range clients {
			if split[c.Program] && lives[i].groups != "" {
				c.Instance.Service = c.Program + " (" + lives[i].groups + ")"
			}
		}
	}
}

func (c *Client) nameInstance() {
	i := &c.Instance
	i.Service, i.Name = c.Name(), c.Host
	if groups := c.Usage.Membership.Groups; len(groups) == 1 && c.Host != "" && c.HasDefaultID() {
		i.Service = groups[0]
	}
	i.Service = cmp.Or(c.Program, i.Service)
	switch {
	case i.Count > 1:
		i.Name = fmt.Sprintf("%d earlier runs", i.Count)
	case c.PID != 0:
		i.Name = fmt.Sprint("pid ", c.PID)
	case i.run > 1:
		i.Name = fmt.Sprint(c.Host, " run ", i.run)
	}
}

// describeEnd is given the clients of one instance.
func describeEnd(clients []*Client) {
	var ended event.Time
	abrupt := false
	for _, c := range clients {
		if c.Usage.Connections.Left == 0 {
			return
		}
		ended = max(ended, c.Usage.Connections.Left)
		abrupt = abrupt || c.Usage.Membership.InGroup || len(c.Usage.Transactions) > 0
	}
	for _, c := range clients {
		c.Instance.Ended, c.Instance.Abrupt = ended, abrupt && c.Instance.Count == 1
	}
}

// Title names a client by its service, and by its client id if that says more.
func (c *Client) Title() string {
	if c.Program == "" || c.HasDefaultID() {
		return cmp.Or(c.Instance.Service, c.Name())
	}
	return c.Instance.Service + " " + c.ID
}

// Latest finds the client that has taken over from one whose instance has ended. It returns the client itself if there is none.
func (s Snapshot) Latest(name event.Client) *Client {
	c := s.Client(name)
	if c.Instance.Ended == 0 && c.LastSeen != 0 {
		return c
	}
	for _, other := range slices.Backward(s.Clients) {
		if other.InAnyInstance() == name.InAnyInstance() {
			return other
		}
	}
	return c
}
