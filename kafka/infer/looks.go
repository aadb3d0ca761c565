package infer

import (
	"cmp"
	"context"
	"slices"
	"time"

	"batchscope/kafka/reader"
)

// read takes the newest records of each topic. These need not be from the same time, so it then looks where the
// consumers that lag are reading, and at the times of the newest records of the quiet topics.
func (s *sampler) read(ctx context.Context) error {
	const lot = 10
	done := 0
	s.report(done)
	for some := range slices.Chunk(s.sources, lot) {
		for _, one := range some {
			if s.Decoder != nil {
				one.decoder = s.Decoder(one.name)
				one.decoder.NonBlocking = false
			}
		}
		if err := s.look(ctx, some, s.newest); err != nil {
			return err
		}
		done += len(some)
		s.report(done)
	}
	moments := s.quietMoments()
	lagging, err := s.lookAtCommits(ctx)
	if err != nil {
		return err
	}
	if err := s.lookAtMoments(ctx, slices.Concat(lagging, moments)); err != nil {
		return err
	}
	s.noteGrowth(ctx)
	return nil
}

func (s *sampler) report(done int) {
	if s.Progress != nil {
		s.Progress(done, len(s.sources))
	}
}

// part divides a number of records among a topic's partitions by their sizes, so that each spans about the same time.
func (one *source) part(log *partitionLog, records int) int64 {
	const least = 8
	var all int64
	for _, other := range one.logs {
		all += other.size()
	}
	return max(least, int64(float64(records)*float64(log.size())/float64(max(all, 1)))+1)
}

func (s *sampler) newest(one *source, log *partitionLog) reader.Range {
	return reader.Range{From: log.Stable - one.part(log, s.limits.newest), Until: log.Stable}
}

// around is mostly before an offset, since a cause comes before its effect.
func (one *source) around(log *partitionLog, offset int64, records int) reader.Range {
	part := one.part(log, records)
	return reader.Range{From: offset - part, Until: offset + part/3}
}

// lookAtCommits reads the records that lagging groups have just handled, and returns the times of those records.
func (s *sampler) lookAtCommits(ctx context.Context) (moments []int64, err error) {
	const mostLooks = 4
	for range mostLooks {
		places := map[*partitionLog]int64{}
		err := s.look(ctx, s.sources, func(one *source, log *partitionLog) reader.Range {
			behind := keep(s.commits[log.TopicPartition], func(commit int64) bool {
				const enough = 4
				before := log.unread(reader.Range{From: commit - enough, Until: commit})
				return before.From < before.Until
			})
			if len(behind) == 0 {
				return reader.Range{}
			}
			places[log] = slices.Max(behind)
			return one.around(log, places[log], s.limits.newest/2)
		})
		if err != nil || len(places) == 0 {
			return moments, err
		}
		for _, one := range s.sources {
			var times figures
			for _, r := range one.records {
				commit, looked := places[one.logs[r.partition]]
				if looked && commit-2 <= r.offset && r.offset < commit {
					times = append(times, r.at)
				}
			}
			if len(times) > 0 {
				moments = append(moments, times.median())
			}
		}
	}
	return moments, nil
}

// quietMoments are the times of each topic's newest record, and of a few more in the topics that have only a few.
func (s *sampler) quietMoments() []int64 {
	var newest, earlier []int64
	for _, one := range s.sources {
		times := measure(one.records, func(r *record) int64 { return r.at })
		slices.SortFunc(times, func(a, b int64) int { return cmp.Compare(b, a) })
		for i, at := range times[:min(len(times), fewest+1)] {
			if i == 0 {
				newest = append(newest, at)
			} else if len(times) < s.limits.newest {
				earlier = append(earlier, at)
			}
		}
	}
	// What happened last matters most.
	slices.SortFunc(newest, func(a, b int64) int { return cmp.Compare(b, a) })
	slices.SortFunc(earlier, func(a, b int64) int { return cmp.Compare(b, a) })
	return slices.Concat(newest, earlier)
}

// lookAtMoments reads around each time in the topics whose sample does not cover it yet.
func (s *sampler) lookAtMoments(ctx context.Context, moments []int64) error {
	const mostLooks, recordsEach, margin = 24, 6000, 200
	var looked []int64
	for _, at := range moments {
		isNear := func(other int64) bool { return max(at-other, other-at) <= margin }
		if len(looked) == mostLooks || at <= 0 || slices.ContainsFunc(looked, isNear) {
			continue
		}
		missing := keep(s.sources, func(one *source) bool {
			one.findCoverage()
			return !one.covers(at-margin, at)
		})
		if len(missing) == 0 {
			continue
		}
		looked = append(looked, at)
		found := s.cluster.OffsetsAt(ctx, time.UnixMilli(at), described(missing)...)
		records := min(s.limits.newest/2, recordsEach/len(missing))
		err := s.look(ctx, missing, func(one *source, log *partitionLog) reader.Range {
			switch first := found[log.TopicPartition]; {
			case first.Err != nil:
				return reader.Range{}
			case first.Offset < 0:
				return one.around(log, log.Stable, records)
			default:
				return one.around(log, first.Offset, records)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// noteGrowth finds the partitions that were written to while the sample was taken. Another topic's sample may hold
// the effects of those records.
func (s *sampler) noteGrowth(ctx context.Context) {
	ends := s.cluster.Ends(ctx, described(s.sources)...)
	for _, one := range s.sources {
		for _, log := range one.logs {
			if end := ends[log.TopicPartition]; end.Err != nil || end.Offset > log.End {
				log.grewAfter = s.sample.takenAt
			}
		}
	}
}
