package sandbox

import (
	"slices"
	"time"

	"batchscope/kafka/members"
	"batchscope/kafka/traffic/event"
	"batchscope/keymap"
	"batchscope/views"
	"batchscope/views/actions/membership"
	"batchscope/views/kit/boxes"
)

// paces are the times that a member can take to process a record. Each step is large enough to show in the picture.
var paces = []time.Duration{0, 250 * time.Millisecond, time.Second, 2 * time.Second, 5 * time.Second}

func (s sandbox) groupBindings(name string) []views.Binding {
	ours := s.env.RunningIn(name, s.topic)
	const noMembers = "batchscope runs no member of this group"
	return []views.Binding{
		s.acting(settingsBinding(ours)).Unless(ours == nil, noMembers),
		openGroup(name),
		openMembers(ours).Unless(!s.env.Live(), inReplay).Unless(ours == nil, noMembers),
	}
}

func settingsBinding(ours *members.Group) views.Binding {
	open := func() views.Effect { return views.OpenSettings{ForConsumers: true, Members: ours} }
	return views.Bind(keymap.Settings, open).Means("settings", "Change the settings of our consumers in this group")
}

func openGroup(name string) views.Binding {
	open := func() views.Effect { return views.OpenGroup{Name: name} }
	return views.Bind(keymap.ShowGroups, open).Means("group", "Open this group in Groups")
}

func openMembers(ours *members.Group) views.Binding {
	open := func() views.Effect { return views.OpenConsumers{Members: ours} }
	return views.Bind(keymap.Consumers, open).Means("our consumers", "Show what our consumers have processed").Quietly()
}

func (s sandbox) memberBindings(box boxes.Box) []views.Binding {
	for _, ours := range s.env.Groups() {
		group := ours.Snapshot()
		if member, found := group.Find(box.MemberID, box.Client.ID); found && group.Group == box.Group {
			return s.ourMemberBindings(ours, group.Group, member)
		}
	}
	bindings := []views.Binding{openGroup(box.Group)}
	if client, seen := s.clientOf(box); seen {
		bindings = slices.Concat(s.proxyFaults(client), bindings, s.openClient(client))
	}
	return append(bindings, s.unavailable(s.bindMember(nil, members.Member{}))...)
}

func (s sandbox) ourMemberBindings(ours *members.Group, group string, member members.Member) []views.Binding {
	opening := []views.Binding{openGroup(group), openMembers(ours)}
	return slices.Concat(s.bindMember(ours, member), opening, s.openClient(event.Client{ID: member.ClientID}))
}

// serviceBindings is for the member of a service, which is a producer in the pictures of the topics that it writes to.
// It is empty for any other client.
func (s sandbox) serviceBindings(client event.Client) []views.Binding {
	for _, ours := range s.env.Groups() {
		group := ours.Snapshot()
		for _, member := range group.Members {
			if group.IsService && client == (event.Client{ID: member.ClientID}) {
				return s.ourMemberBindings(ours, group.Group, member)
			}
		}
	}
	return nil
}

// clientOf finds a member among the clients whose requests have been seen. Several may share its client id.
func (s sandbox) clientOf(box boxes.Box) (client event.Client, seen bool) {
	var namesakes []event.Client
	for _, c := range s.env.Source.Snapshot().Clients {
		if c.ID != box.Client.ID || c.Instance.Ended != 0 {
			continue
		}
		for _, request := range c.Requests {
			if request.Member != nil && request.Member.ID == box.MemberID {
				return c.Client, true
			}
		}
		namesakes = append(namesakes, c.Client)
	}
	if len(namesakes) != 1 {
		return event.Client{}, false
	}
	return namesakes[0], true
}

func (s sandbox) bindMember(ours *members.Group, m members.Member) []views.Binding {
	running := func(action keymap.Action, run func()) views.Binding {
		return s.acting(views.Do(action, run)).Unless(m.Condition.Down(), isDown)
	}
	setPace := func(by int) func() {
		return func() { ours.SetWork(m.Name, membership.StepPace(paces, m.Work, by)) }
	}
	toggle := running(keymap.Traffic, func() { ours.SetPaused(m.Name, !m.Paused) })
	switch {
	case m.Condition.Down():
		restart := views.Bind(keymap.Traffic, func() views.Effect { return s.restartMember(ours, m.Name) })
		toggle = s.acting(restart).Means("start again", "Start this member again")
	case m.Paused:
		toggle = toggle.Means("resume", "Resume this member")
	default:
		toggle = toggle.Means("pause", "Pause this member, as if it hung")
	}
	return []views.Binding{
		toggle,
		running(keymap.Slower, setPace(1)).Means("slower", "Make this member process records more slowly").
			Unless(m.Work >= paces[len(paces)-1], "it is already as slow as it can be"),
		running(keymap.Crash, func() { ours.Crash(m.Name) }).
			Means("crash", "Crash this member: it neither commits nor leaves"),
		running(keymap.Delete, func() { ours.Remove(m.Name) }).
			Means("remove", "Make this member commit and leave the group"),
		running(keymap.Faster, setPace(-1)).Means("faster", "Make this member process records faster").
			Unless(m.Work == 0, "it already takes no time for a record"),
		s.acting(settingsBinding(ours)),
	}
}
