// Package browsing follows a log, and offers the actions on its records and batches.
package browsing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/reader"
	"batchscope/kafka/text"
	"batchscope/keymap"
	"batchscope/themes"
	"batchscope/views"
	"batchscope/views/actions/prompts"
	"batchscope/views/kit/cells"
	"batchscope/views/kit/feedback"
	"batchscope/views/kit/widget"
	"batchscope/views/words/hints"
	"batchscope/views/words/report"
)

const (
	// A list opens on at most this number of the newest items.
	openingItems = 200
	// A page is read when the selection comes this near to either end of the loaded items.
	readAhead = 100
)

// Follower is a list on a window of the log: it follows the end, pauses, pages and seeks.
type Follower[T reader.Item] struct {
	Query  reader.Query
	Page   reader.Page[T]
	Cursor widget.Cursor
	// OnLoad, if set, runs when the first page from a new position has arrived.
	OnLoad func()

	env       *views.Env
	open      func(context.Context, *kafka.Cluster, reader.Query, int) *reader.Window[T]
	ctx       context.Context
	request   views.Request
	window    *reader.Window[T]
	following bool
	askedAt   time.Time
}

// NewFollower makes a list on the place that target names, or else on the chosen topic's newest items.
func NewFollower[T reader.Item](env *views.Env, target views.OpenLog, open func(context.Context, *kafka.Cluster, reader.Query, int) *reader.Window[T]) *Follower[T] {
	query := reader.Query{Topics: []string{env.Session.Topic}, From: reader.End}
	if target.At != nil {
		query.Topics, query.Partitions = []string{target.At.Topic}, []int32{target.At.Partition}
	}
	if target.Offset != nil {
		query.From = reader.AtOffset(*target.Offset)
	}
	return &Follower[T]{env: env, open: open, Query: query}
}

// Start opens the window, for as long as ctx lasts.
func (f *Follower[T]) Start(ctx context.Context) views.Effect {
	f.ctx = ctx
	return f.Reopen()
}

// Reopen reads again, after Query has changed.
func (f *Follower[T]) Reopen() views.Effect { return f.seek(f.Query.From, openingItems) }

func (f *Follower[T]) seek(from reader.Position, last int) views.Effect {
	ctx := f.request.Renew(f.ctx)
	f.Query.From, f.following = from, from == reader.End
	f.Page, f.Cursor = reader.Page[T]{}, widget.Cursor{}
	f.window = f.open(ctx, f.env.Cluster, f.Query, last)
	return views.Subscribe(ctx, f.window.Feed, f.take)
}

func (f *Follower[T]) take(page reader.Page[T]) {
	if page.Seen != f.Page.Seen {
		f.askedAt = time.Time{}
	}
	if f.Page.Loaded {
		f.Cursor.Shift(int(f.Page.First - page.First))
	} else if exact := reader.FindIn(page.Items, f.Query.From); exact >= 0 {
		// Kafka finds the first record that is late enough, which is not the one sought if that was backdated.
		f.Cursor.Land(exact)
	} else {
		f.Cursor.Land(int(-page.First))
	}
	first := page.Loaded && !f.Page.Loaded
	f.Page = page
	if f.following {
		f.Cursor.Index = len(page.Items) - 1
	}
	f.Cursor.Set(f.Cursor.Index, len(page.Items))
	if first && f.OnLoad != nil {
		f.OnLoad()
	}
}

// Selected is the item under the cursor.
func (f *Follower[T]) Selected() (item T, ok bool) {
	if !f.Page.Loaded || len(f.Page.Items) == 0 {
		return item, false
	}
	return f.Page.Items[f.Cursor.Index], true
}

// Following reports whether new items are being added.
func (f *Follower[T]) Following() bool { return f.following }

// Follow follows the end again, or pauses.
func (f *Follower[T]) Follow(on bool) {
	switch {
	case on == f.following:
	case on:
		f.window.Follow()
		f.Cursor.Set(len(f.Page.Items), len(f.Page.Items))
	default:
		f.window.Pause()
	}
	f.following = on
}

// Move moves the selection, pausing and reading pages as it needs.
func (f *Follower[T]) Move(action keymap.Action) views.Effect {
	count := len(f.Page.Items)
	distance := f.Cursor.Distance(action, count)
	switch {
	case action == keymap.Top:
		return f.seek(reader.Position{}, 0)
	case f.following && (action == keymap.Bottom || distance > 0):
	case action == keymap.Bottom:
		return f.seek(reader.End, openingItems)
	case !f.Page.Loaded:
	case distance > 0 && f.Cursor.Index >= count-1 && f.Page.Newer == 0:
		f.Follow(true)
	default:
		f.Follow(false)
		f.Cursor.Move(action, count)
		if distance < 0 && f.Cursor.Index < readAhead && f.Page.Older > 0 {
			f.askForPage(f.window.Older)
		} else if distance > 0 && f.Cursor.Index >= count-readAhead && f.Page.Newer > 0 {
			f.askForPage(f.window.Newer)
		}
	}
	return nil
}

// askForPage asks once, however long a key is held, until the page comes or has had its time.
func (f *Follower[T]) askForPage(ask func()) {
	if time.Since(f.askedAt) > time.Second {
		f.askedAt = time.Now()
		ask()
	}
}

// Bindings offers pausing, seeking, moving and the choice of partitions.
func (f *Follower[T]) Bindings() []views.Binding {
	pause := views.Do(keymap.Pause, func() { f.Follow(!f.following) }).Means("pause", "Pause the list")
	if !f.following {
		pause = pause.Means("follow", "Follow the end of the log again")
	}
	bindings := []views.Binding{
		pause,
		views.Bind(keymap.Seek, f.askWhere).Means("go to", "Go to an offset or a time"),
		views.Bind(keymap.NextPartition, func() views.Effect { return f.stepPartition(1) }).
			Means("partition", "Show only the next partition"),
		views.Bind(keymap.PrevPartition, func() views.Effect { return f.stepPartition(-1) }).
			Means("partition", "Show only the previous partition").Quietly(),
		views.Bind(keymap.ChoosePartitions, f.askPartitions).
			Means("partitions", "Choose partitions by number").Quietly(),
	}
	for _, action := range views.Movements {
		bindings = append(bindings, views.Bind(action, func() views.Effect { return f.Move(action) }).Quietly())
	}
	return bindings
}

func (f *Follower[T]) askWhere() views.Effect {
	help := `Enter an offset, "start", "end", "last 500", or a time: ` + text.TimeForms
	return views.Ask("Go to", help, "", func(typed string) (views.Effect, error) {
		if count, ok := strings.CutPrefix(strings.TrimSpace(typed), "last"); ok {
			last, err := strconv.Atoi(strings.ReplaceAll(strings.TrimSpace(count), ",", ""))
			if err != nil || last < 1 {
				return nil, errors.New(`expected a count of at least 1, as in "last 500"`)
			}
			return f.seek(reader.End, last), nil
		}
		from, err := report.ParsePosition(typed, time.Now())
		if err != nil {
			return nil, err
		}
		return views.All{f.seek(from, openingItems), prompts.TimeNotice(typed)}, nil
	})
}

// partitionCount is how many partitions all the topics have.
func (f *Follower[T]) partitionCount() (count int32) {
	for _, topic := range f.env.Session.Cluster.Value.Topics {
		if f.Query.Has(topic.Name) && (count == 0 || topic.Count() < count) {
			count = topic.Count()
		}
	}
	return count
}

// stepPartition goes round: all, then each alone.
func (f *Follower[T]) stepPartition(by int32) views.Effect {
	stops, at := f.partitionCount()+1, int32(0)
	if len(f.Query.Partitions) > 0 {
		at = f.Query.Partitions[0] + 1
	}
	f.Query.Partitions = nil
	at = (at + by + stops) % stops
	if at > 0 {
		f.Query.Partitions = []int32{at - 1}
	}
	return f.Reopen()
}

func (f *Follower[T]) askPartitions() views.Effect {
	const help = "Enter partition numbers, such as 0 2 5. Leave it empty to show all partitions."
	return views.Ask("Partitions", help, text.IDs("", f.Query.Partitions), func(typed string) (views.Effect, error) {
		var chosen []int32
		for word := range strings.FieldsSeq(strings.ReplaceAll(typed, ",", " ")) {
			id, err := strconv.ParseUint(strings.TrimPrefix(word, "p"), 10, 31)
			if count := f.partitionCount(); err != nil || count > 0 && int32(id) >= count {
				return nil, fmt.Errorf("%q is not one of the %s, which are numbered from 0",
					word, text.Plural(count, "partition"))
			}
			chosen = append(chosen, int32(id))
		}
		slices.Sort(chosen)
		f.Query.Partitions = slices.Compact(chosen)
		return f.Reopen(), nil
	})
}

// Header says what the list covers and what it lacks.
func (f *Follower[T]) Header(width int, facts ...string) []themes.Line {
	page := f.Page
	scope := ""
	if len(f.Query.Partitions) > 0 {
		scope = "only " + text.IDs("p", f.Query.Partitions)
	} else if len(page.Bounds) > 0 {
		scope = text.Plural(len(page.Bounds), "partition")
	}
	heading := cells.Heading(f.Query.Title(), append([]string{scope}, facts...)...)
	lines := []themes.Line{cells.Title(heading, f.extent(), width)}
	if page.Loaded && page.Err != nil {
		return append(lines, feedback.Warning("The list may be out of date: "+page.Err.Error(), width)...)
	}
	return append(lines, feedback.Coverage(page.Coverage, len(page.Bounds), width)...)
}

func (f *Follower[T]) extent() themes.Line {
	page := f.Page
	if !page.Loaded {
		return nil
	}
	if !f.following {
		extent := text.Dots(text.Count(len(page.Items))+" loaded", text.Plural(page.Newer, "newer offset"))
		return themes.Line{themes.Warn.Of("paused"), themes.Muted.Of(" · " + extent)}
	}
	extent := " · " + text.Count(page.Seen) + " seen"
	if kept := int64(len(page.Items)); kept < page.Seen {
		extent += " · newest " + text.Count(kept) + " kept"
	}
	return themes.Line{themes.Good.Of("following"), themes.Muted.Of(extent)}
}

// Unready is what to show in place of the items while there are none, and nil after.
func (f *Follower[T]) Unready(things string, width int) []themes.Line {
	switch page := f.Page; {
	case !page.Loaded && page.Err != nil:
		return feedback.Failure(f.env, page.Err, width)
	case !page.Loaded:
		return feedback.Note("Reading "+things+" from "+f.env.Cluster.Address()+"…", width)
	case len(page.Items) > 0:
		return nil
	case !page.Whole():
		return feedback.Note("No "+things+" could be read.", width)
	case f.following:
		return feedback.Note("No "+things+" yet. They will appear here as they arrive."+hints.Invitation(f.env), width)
	default:
		return feedback.Note("There are no "+things+" at this position. Press "+f.env.Key(keymap.Pause)+
			" to follow the end of the log.", width)
	}
}
