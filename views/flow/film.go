package flow

import (
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/groups"
	"batchscope/kafka/produce"
)

// frame is all that the lanes show at one moment.
type frame struct {
	producer produce.Snapshot
	survey   kafka.Survey
	groups   []groups.Group
}

// film keeps the latest frames, so that the lanes can be wound back.
type film struct {
	frames []frame
	// back counts from the latest frame to the one that is shown.
	back int
	// beyond means that an earlier moment was asked for than is kept.
	beyond bool
}

func (f *film) add(next frame) {
	// A minute's worth, or less where so many lanes would take much memory.
	const mostFrames, mostLanes = 600, 60_000
	// A frame from before the first survey has no lanes to wind back to.
	if len(f.frames) == 1 && len(f.frames[0].survey.Topics) == 0 {
		f.frames = nil
	}
	kept := min(mostFrames, 1+mostLanes/(1+len(next.producer.Lanes)+len(next.survey.Bounds)))
	f.frames = append(f.frames[max(0, len(f.frames)+1-kept):], next)
}

func (f *film) shown() frame { return f.frames[len(f.frames)-1-f.back] }

func (f *film) rewind(back int) {
	f.back, f.beyond = max(0, min(back, len(f.frames)-1)), back >= len(f.frames)
}

// seek shows the last frame before a moment.
func (f *film) seek(moment time.Time) {
	after, _ := slices.BinarySearchFunc(f.frames, moment, func(fr frame, t time.Time) int { return fr.producer.At.Compare(t) })
	f.rewind(len(f.frames) - after)
}
