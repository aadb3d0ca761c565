package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"batchscope/kafka/admin/groups"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/members"
	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
	"batchscope/views"
	"batchscope/views/actions/membership"
)

// consumerOptions offers the topic's groups, the chosen one first, then a new group, and then the members that are down.
func (s sandbox) consumerOptions(chosen string) (options []views.Option) {
	lang := s.env.Language
	for _, name := range s.groupNames(chosen) {
		options = append(options, views.Option{
			Label: lang.Tf("A consumer in group %s", name), Detail: lang.T("shares the partitions with the others"),
			Run: func() views.Effect { return s.addConsumer(name) },
		})
	}
	// A lesson deletes only its own group afterwards.
	if !s.env.Session.IsLessonTopic(s.topic) {
		options = append(options, views.Option{
			Label: lang.T("A consumer in a new group"), Detail: lang.T("reads all partitions by itself"),
			Run: s.addGroup,
		})
	}
	return append(options, s.memberRestarts()...)
}

// groupNames lists the groups that are known to read the topic.
func (s sandbox) groupNames(first string) (names []string) {
	add := func(name string) {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	add(first)
	for _, ours := range s.env.Groups() {
		group := ours.Snapshot()
		if group.Reads(s.topic) && (group.Running() > 0 || s.env.Session.IsLessonTopic(s.topic)) {
			add(group.Group)
		}
	}
	for _, reader := range s.env.Source.Snapshot().Topic(s.topic).Readers() {
		add(reader.Name)
	}
	return names
}

// memberRestarts offers the members that are down, whose boxes leave the picture when their group removes them.
func (s sandbox) memberRestarts() (options []views.Option) {
	for _, ours := range s.env.Groups() {
		group := ours.Snapshot()
		for _, m := range group.Members {
			// A consumer that was added and removed is as good as a new one. The company's have names of their own.
			worthOffering := m.Condition.State == event.Crashed || m.Name == m.ClientID
			if group.Reads(s.topic) && !m.Ended.IsZero() && worthOffering {
				start := func() views.Effect { return s.restartMember(ours, m.Name) }
				options = append(options, s.restartOption(m.Name, m.Condition.State, start))
			}
		}
	}
	return options
}

func (s sandbox) addFirstConsumer() views.Effect {
	if s.env.Session.IsLessonTopic(s.topic) {
		return s.addMember(s.env.Consumers)
	}
	return s.addGroup()
}

func (s sandbox) addGroup() views.Effect {
	lang := s.env.Language
	name := s.newGroupName()
	question := lang.Tf("Add a consumer that reads %s in the new group %s?", s.topic, name)
	detail := lang.T("It reads new records and commits its offsets. Other groups are not affected.") + " " +
		lang.T("The group stays on the cluster until you delete it or it expires.")
	return s.env.Confirmed(s.topic, question, detail, func() views.Effect { return s.join(name, nil) })
}

// newGroupName is short on the embedded cluster. Elsewhere it says whose the group is, and cannot be an existing one's.
func (s sandbox) newGroupName() string {
	if !s.env.Sandbox {
		return settings.UniqueID()
	}
	taken := map[string]bool{}
	for _, group := range s.env.History().Groups() {
		taken[group.Name] = true
	}
	for _, ours := range s.env.Groups() {
		taken[ours.Snapshot().Group] = true
	}
	name := "readers"
	for n := 2; taken[name]; n++ {
		name = fmt.Sprint("readers-", n)
	}
	return name
}

// addConsumer adds a member to a group that exists, or has existed.
func (s sandbox) addConsumer(name string) views.Effect {
	ours := cmp.Or(s.env.RunningIn(name, s.topic), s.serviceIn(name))
	if s.env.Session.IsLessonTopic(s.topic) && s.env.Consumers.Snapshot().Group == name {
		ours = s.env.Consumers
	}
	if ours != nil {
		return membership.ConfirmJoining(s.env.Life, s.env, name, func() views.Effect { return s.addMember(ours) })
	}
	return membership.LookUp(s.env.Life, s.env, name, func(g *groups.Group) views.Effect {
		pairs, err := membership.SettingsToJoin(g)
		if err != nil {
			return views.Fail(err)
		}
		join := func() views.Effect { return s.join(name, pairs) }
		if membership.IsPrivate(s.env, name) {
			return join()
		}
		return membership.AskToJoin(s.env.Language, g, join)
	})
}

// serviceIn finds the service that reads the topic in a group, even if it has no member left. A plain consumer in its
// group would commit records without writing their output.
func (s sandbox) serviceIn(name string) *members.Group {
	for _, ours := range s.env.Groups() {
		if group := ours.Snapshot(); group.IsService && group.Group == name && group.Reads(s.topic) {
			return ours
		}
	}
	return nil
}

// join starts the first of our members in a group.
func (s sandbox) join(name string, pairs []string) views.Effect {
	// Another may have been started while the group was being looked up.
	if ours := s.env.RunningIn(name, s.topic); ours != nil {
		return s.addMember(ours)
	}
	// On a shared cluster, reading a large topic from its start would be a heavy load.
	if membership.IsPrivate(s.env, name) {
		pairs = append(pairs, settings.OffsetReset+"=earliest")
	}
	ours, err := s.env.Fleet.AddGroup(name, s.topic, members.Options{}, pairs...)
	if err != nil {
		return views.Fail(err)
	}
	return s.addMember(ours)
}

// addMember gives the new member the pace of the group's fastest.
func (s sandbox) addMember(ours *members.Group) views.Effect {
	var paces []time.Duration
	for _, m := range ours.Snapshot().Members {
		paces = append(paces, m.Work)
	}
	var work time.Duration
	if len(paces) > 0 {
		work = slices.Min(paces)
	}
	name, err := ours.Add(work)
	if err != nil {
		return views.Fail(err)
	}
	return s.watchJoining(ours, name)
}

func (s sandbox) restartMember(ours *members.Group, name string) views.Effect {
	return membership.ConfirmJoining(s.env.Life, s.env, ours.Snapshot().Group, func() views.Effect {
		if err := ours.Restart(name); err != nil {
			return views.Fail(err)
		}
		return s.watchJoining(ours, name)
	})
}

// watchJoining reports a member that fails to join, since it then never gets a box in the picture.
func (s sandbox) watchJoining(ours *members.Group, name string) views.Effect {
	const patience = time.Minute
	return s.reportFailure(func() error {
		ctx, cancel := context.WithTimeout(s.env.Life, patience)
		defer cancel()
		for task.Pause(ctx, 100*time.Millisecond) {
			group := ours.Snapshot()
			at := slices.IndexFunc(group.Members, func(m members.Member) bool { return m.Name == name })
			switch {
			case at < 0:
				return nil
			case group.Members[at].Trouble != nil:
				return fmt.Errorf("%s in group %s: %w", name, group.Group, group.Members[at].Trouble)
			case group.Members[at].State != members.Joining:
				return nil
			}
		}
		return nil
	})
}
