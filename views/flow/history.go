package flow

import (
	"cmp"
	"slices"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// frame is all that the lanes show at one moment.
type frame struct {
	at     event.Time
	client *ledger.Client
	poll   *event.TopicPoll
	groups []event.GroupPoll
}

// frameOf leaves out the lists of batches and requests, which would take much memory.
func frameOf(at event.Time, client *ledger.Client, topic *ledger.Topic) frame {
	brief := *client
	brief.Batches, brief.Requests, brief.Waits = nil, nil, nil
	return frame{at, &brief, topic.Latest().Poll, topic.Readers()}
}

// history keeps the latest frames, so that the lanes can be wound back.
type history struct {
	frames []frame
	// back counts from the latest frame to the one that is shown.
	back int
	// beyond means that an earlier moment was asked for than is kept.
	beyond bool
}

func (f *history) add(next frame) {
	// A minute's worth, or less where so many lanes would take much memory.
	const mostFrames, mostLanes = 600, 60_000
	// A frame from before the first poll has no lanes to wind back to.
	if len(f.frames) == 1 && len(f.frames[0].poll.Partitions) == 0 {
		f.frames = nil
	}
	// A recording's clock can be set back.
	if len(f.frames) > 0 && next.at < f.frames[len(f.frames)-1].at {
		f.frames = nil
	}
	f.back = 0
	kept := min(mostFrames, 1+mostLanes/(1+len(next.client.Partitions)+len(next.poll.Partitions)))
	f.frames = append(f.frames[max(0, len(f.frames)+1-kept):], next)
}

func (f *history) shown() frame { return f.frames[len(f.frames)-1-f.back] }

func (f *history) rewind(back int) {
	f.back, f.beyond = max(0, min(back, len(f.frames)-1)), back >= len(f.frames)
}

// seek shows the last frame before a moment.
func (f *history) seek(moment event.Time) {
	after, _ := slices.BinarySearchFunc(f.frames, moment, func(fr frame, t event.Time) int { return cmp.Compare(fr.at, t) })
	f.rewind(len(f.frames) - after)
}
