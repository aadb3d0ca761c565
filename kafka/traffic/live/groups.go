package live

import (
	"context"
	"reflect"
	"slices"
	"time"

	"batchscope/kafka/admin/groups"
	"batchscope/kafka/traffic/event"
)

// Groups describes the groups in an observer's scope, which must not leave out any of their partitions.
func (p *Polls) Groups(ctx context.Context, observer *groups.Observer) (groups.Listing, error) {
	return p.observe(ctx, observer.Scope(), observer.Observe)
}

// GroupsWhenReady is Groups for a caller that asks once. It waits for coordinators that are not ready yet.
func (p *Polls) GroupsWhenReady(ctx context.Context, observer *groups.Observer) (groups.Listing, error) {
	return p.observe(ctx, observer.Scope(), observer.ObserveWhenReady)
}

// OutlinedGroups polls some of the groups that a survey has found.
func (p *Polls) OutlinedGroups(
	ctx context.Context, observer *groups.Observer, outlines []event.GroupOutline,
) (groups.Listing, error) {
	return p.observe(ctx, observer.Scope(), func(ctx context.Context) (groups.Listing, error) {
		described, err := observer.DescribeOutlined(ctx, outlines)
		return groups.Listing{Groups: described}, err
	})
}

func (p *Polls) observe(
	ctx context.Context, scope groups.Scope, read func(context.Context) (groups.Listing, error),
) (groups.Listing, error) {
	began := time.Now()
	listing, err := read(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	switch {
	case ctx.Err() != nil:
	case groups.IsUnknown(err) && !p.groups[scope.Group].overtakes(began):
		if p.groups[scope.Group].value.Description != nil {
			p.tellGroups(now, event.GroupListing{Gone: []string{event.Text(scope.Group)}})
		}
		absent := event.GroupUpdate{Absent: event.TimeOf(began)}
		p.groups[scope.Group] = told[event.GroupUpdate]{value: absent, wantedAt: now}
	case err == nil:
		p.tellGroups(now, event.GroupListing{
			Topic:      event.Text(scope.Topic),
			Incomplete: listing.Incomplete != nil,
			Groups:     p.changedGroups(began, now, listing.Groups),
		})
		for _, g := range listing.Groups {
			if !g.OnlyListed {
				want(p.groups, g.Name, now)
			}
		}
	}
	return listing, err
}

func (p *Polls) tellGroups(now time.Time, listing event.GroupListing) {
	if listing.Topic != "" || len(listing.Groups)+len(listing.Gone) > 0 {
		p.journal.Append(event.Event{At: event.TimeOf(now), GroupListing: &listing})
	}
}

// changedGroups leaves out of each group the parts that are the same as before.
func (p *Polls) changedGroups(began, now time.Time, described []groups.Group) (updates []event.GroupUpdate) {
	for _, g := range described {
		if g.OnlyListed {
			continue
		}
		last := p.groups[g.Name]
		if last.overtakes(began) {
			updates = append(updates, event.GroupUpdate{Name: event.Text(g.Name)})
			continue
		}
		whole := g.Update()
		update := whole
		if last.value.Description == nil {
			update.Absent = max(last.value.Absent, p.absentAt(g.Name))
		}
		if last.needsRepeating(now) {
			last.wholeAt = now
		} else {
			if reflect.DeepEqual(whole.Description, last.value.Description) {
				update.Description = nil
			}
			if reflect.DeepEqual(whole.Places, last.value.Places) {
				update.Places = nil
			}
		}
		last.value = whole
		last.at = now
		p.groups[g.Name] = last
		updates = append(updates, update)
	}
	return updates
}

// absentAt is the time of the last complete list of groups if that lacked a name, and otherwise zero.
func (p *Polls) absentAt(name string) event.Time {
	if _, listed := slices.BinarySearch(p.roster.Names, name); listed {
		return 0
	}
	return event.TimeOf(p.roster.At)
}

// takeRoster returns the groups that the journal was told of and that no longer exist.
func (p *Polls) takeRoster(roster groups.Roster) (gone []string) {
	if roster.Incomplete {
		return nil
	}
	p.roster = roster
	for name, last := range p.groups {
		if last.value.Description == nil || p.absentAt(name) == 0 || last.overtakes(roster.At) {
			continue
		}
		// A group whose coordinator is down, and has no successor, is in no broker's list.
		coordinator := last.value.Description.Coordinator
		if coordinator < 0 || p.brokers.at.IsZero() || slices.Contains(p.brokers.value, coordinator) {
			gone = append(gone, event.Text(name))
			delete(p.groups, name)
		}
	}
	slices.Sort(gone)
	return gone
}
