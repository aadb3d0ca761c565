// Package consumers shows our own group members, and lets the user add, slow, pause and crash them.
package consumers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/members"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/views"
	"batchscope/views/actions/membership"
	"batchscope/views/actions/sending"
	"batchscope/views/kit/timeline"
	"batchscope/views/kit/widget"
)

// paces are the times that a member can take over a record.
var paces = []time.Duration{
	0, time.Millisecond, 10 * time.Millisecond, 50 * time.Millisecond, 200 * time.Millisecond, 500 * time.Millisecond, time.Second, 2 * time.Second, 5 * time.Second,
}

const firstPace = 50 * time.Millisecond

type view struct {
	env *views.Env
	ctx context.Context
	// wanted is the group that the view was opened on, if any, and topic what new members would read.
	wanted, topic string
	ourGroup      members.Snapshot
	// reading is of the group that watched names.
	reading  kafka.Reading[groups.Listing]
	watched  string
	watching views.Request
	cursor   widget.Cursor
	timeline timeline.Timeline
}

// New makes the view.
func New(env *views.Env, target views.OpenConsumers) views.View {
	return &view{env: env, wanted: target.Group, topic: env.Session.Topic}
}

func (v *view) Start(ctx context.Context) views.Effect {
	v.ctx = ctx
	return views.All{v.look(), views.Redraw(ctx, 100*time.Millisecond, v.look)}
}

// look takes the group's state, and follows it to another group.
func (v *view) look() views.Effect {
	v.ourGroup = v.env.Consumers.Snapshot()
	if v.ourGroup.Group == v.watched {
		return nil
	}
	v.watched, v.reading = v.ourGroup.Group, kafka.Reading[groups.Listing]{}
	return membership.WatchGroup(v.watching.Renew(v.ctx), v.env, groups.Scope{Group: v.watched}, 250*time.Millisecond, &v.reading)
}

// aimed reports whether another member joins the group's group, rather than one that the user has yet to name.
func (v *view) aimed() bool {
	return v.ourGroup.Running() > 0 || v.ourGroup.Group != "" && v.ourGroup.Topic == v.topic && (v.wanted == "" || v.wanted == v.ourGroup.Group)
}

func (v *view) Bindings() []views.Binding {
	if v.timeline.Whole {
		return v.timeline.Bindings()
	}
	ourGroup, add := v.env.Consumers, v.askGroup
	if v.aimed() {
		add = v.add
	}
	var member members.Member
	v.cursor.Set(v.cursor.Index, len(v.ourGroup.Members))
	if len(v.ourGroup.Members) > 0 {
		member = v.ourGroup.Members[v.cursor.Index]
	}
	onMember := func(action keymap.Action, hint, help string, run func()) views.Binding {
		return views.Bind(action, func() views.Effect {
			run()
			return v.look()
		}).Means(hint, help).Unless(member.Name == "" || !member.Ended.IsZero(), "no running member is selected")
	}
	pause := "pause"
	if member.Paused {
		pause = "resume"
	}
	pace := slices.Index(paces, member.Work)
	return slices.Concat(v.answerBindings(member), []views.Binding{
		views.Bind(keymap.Add, add).Means("add", "Add a member").Writing().Unless(v.topic == "" && !v.aimed(), "choose a topic first"),
		onMember(keymap.Delete, "remove", "Have the member commit and leave", func() { v.remove(member.Name) }),
		onMember(keymap.Crash, "crash", "", func() { ourGroup.Crash(member.Name) }),
		onMember(keymap.Pause, pause, "Pause the member as if it hung, or resume it", func() { ourGroup.SetPaused(member.Name, !member.Paused) }),
		onMember(keymap.Slower, "slower", "Make the member take longer over a record", func() { ourGroup.SetWork(member.Name, paces[min(pace+1, len(paces)-1)]) }),
		onMember(keymap.Faster, "faster", "Make the member quicker", func() { ourGroup.SetWork(member.Name, paces[max(pace-1, 0)]) }).Quietly(),
		views.Bind(keymap.Settings, func() views.Effect { return views.Open{View: views.ConsumerSettings} }).Means("settings", "Change the consumers' settings"),
		sending.TrafficBindings(v.env, cmp.Or(v.ourGroup.Topic, v.topic))[0],
		views.Bind(keymap.Open, v.askGroup).Means("other group", "Start afresh, in this group or another").Writing().
			Unless(v.ourGroup.Group == "", "no group is chosen yet").Unless(v.ourGroup.Running() > 0, "remove the members first").Unless(v.topic == "", "choose a topic first"),
		v.timeline.Offer(v.ourGroup.Group != ""),
	}, views.Moves(func(action keymap.Action) { v.cursor.Move(action, len(v.ourGroup.Members)) }))
}

func (v *view) add() views.Effect {
	if _, err := v.env.Consumers.Add(firstPace); err != nil {
		return views.Fail(err)
	}
	watch := v.look()
	v.cursor.Index = len(v.ourGroup.Members) - 1
	return watch
}

// remove moves the cursor up to the next running member, and round, so that the same key removes them all.
func (v *view) remove(name string) {
	v.env.Consumers.Remove(name)
	for count, step := len(v.ourGroup.Members), 1; step < count; step++ {
		if at := (v.cursor.Index - step + count) % count; v.ourGroup.Members[at].Ended.IsZero() {
			v.cursor.Index = at
			return
		}
	}
}

func (v *view) askGroup() views.Effect {
	name := cmp.Or(v.wanted, v.env.Cluster.Config().Settings.Value(settings.GroupID), members.ClientPrefix+"readers")
	help := "Our members read " + v.topic + " and commit as this group. A new name makes a new group."
	if v.shares() {
		help = "Our members read " + v.topic + " in this share group. A new name makes a new group."
	}
	return views.Ask("Group to join", help, name, func(typed string) (views.Effect, error) {
		name = strings.TrimSpace(typed)
		if name == "" {
			return nil, errors.New("give the group a name")
		}
		return views.Try(v.ctx, func() (*groups.Group, error) { return v.find(name) }, func(g *groups.Group) views.Effect {
			if g == nil {
				return v.join(name)
			}
			return v.confirmJoining(g)
		}), nil
	})
}

// confirmJoining makes our members of the group's kind.
func (v *view) confirmJoining(g *groups.Group) views.Effect {
	detail := "Its partitions will move to our members, which commit what they read. The group's own application will never get those records."
	var change []string
	switch {
	case g.Protocol == groups.Streams:
		return views.Fail(fmt.Errorf("%s is a Streams group, which only its own application can join", g.Name))
	case g.Protocol == groups.Share:
		detail = "It is a share group. Its own application will never get the records that our members accept or reject."
		change = []string{settings.GroupProtocol + "=share"}
	case v.shares() && g.Protocol == groups.Consumer:
		change = []string{settings.GroupProtocol + "=consumer"}
	case v.shares():
		change = []string{settings.GroupProtocol + "="}
	}
	return views.Confirm{
		Question: fmt.Sprintf("Group %s exists, with %s. Join it?", g.Name, text.Plural(len(g.Members), "member")), Detail: detail,
		Yes: func() views.Effect {
			if err := v.env.Consumers.Configure(change...); err != nil {
				return views.Fail(err)
			}
			return v.join(g.Name)
		},
	}
}

// find gives nil for a group that does not exist, and an error if that cannot be told.
// The ledger learns of the answer too, so it shows our first member joining.
func (v *view) find(name string) (*groups.Group, error) {
	if _, err := v.env.Cluster.Topic(v.ctx, v.topic); err != nil {
		return nil, err
	}
	listing, err := v.env.Polls.GroupsWhenReady(v.ctx, groups.NewObserver(v.env.Cluster, groups.Scope{Group: name}))
	switch {
	case groups.IsUnknown(err):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return &listing.Groups[0], nil
}

func (v *view) join(name string) views.Effect {
	if err := v.env.Consumers.SetTarget(name, v.topic); err != nil {
		return views.Fail(err)
	}
	v.wanted = name
	return v.add()
}
