package infer

import (
	"cmp"
	"math"
	"slices"
)

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func count[T any](items []T, counts func(T) bool) (n int) {
	for _, item := range items {
		n += oneIf(counts(item))
	}
	return n
}

// share is the part of the items for which a condition holds. It is 0 if there are none.
func share[T any](items []T, counts func(T) bool) float64 {
	return float64(count(items, counts)) / float64(max(len(items), 1))
}

// figures are times or delays.
type figures []int64

func measure[T any](items []T, of func(T) int64) figures {
	measured := make(figures, len(items))
	for i, item := range items {
		measured[i] = of(item)
	}
	return measured
}

func (f figures) quantile(q float64) int64 {
	if len(f) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(f))[int(q*float64(len(f)-1)+0.5)]
}

func (f figures) median() int64 { return f.quantile(0.5) }

// spread is the interquartile range.
func (f figures) spread() int64 { return f.quantile(0.75) - f.quantile(0.25) }

// centredRanks gives equal figures the mean of their ranks, and shifts all so that they add up to zero.
func (f figures) centredRanks() []float64 {
	sorted := slices.Sorted(slices.Values(f))
	ranks := make([]float64, len(f))
	for i, figure := range f {
		first, _ := slices.BinarySearch(sorted, figure)
		end, _ := slices.BinarySearch(sorted, figure+1)
		ranks[i] = float64(first+end-len(f)) / 2
	}
	return ranks
}

// correlation gives Spearman's coefficient, and by how many standard errors it differs from zero.
func correlation(a, b figures) (rho, errors float64) {
	var ab, aa, bb float64
	others := b.centredRanks()
	for i, rank := range a.centredRanks() {
		ab, aa, bb = ab+rank*others[i], aa+rank*rank, bb+others[i]*others[i]
	}
	if aa == 0 || bb == 0 {
		return 0, 0
	}
	rho = ab / math.Sqrt(aa*bb)
	return rho, rho * math.Sqrt(float64(len(a)-1))
}

// thin returns at most so many of the items, evenly spaced.
func thin[T any](items []T, most int) []T {
	if len(items) <= most {
		return items
	}
	some := make([]T, most)
	for i := range some {
		some[i] = items[i*len(items)/most]
	}
	return some
}

// best returns the items that have the highest score.
func best[T any, S cmp.Ordered](items []T, score func(T) S) (top []T) {
	var highest S
	for _, item := range items {
		if s := score(item); len(top) == 0 || s > highest {
			top, highest = []T{item}, s
		} else if s == highest {
			top = append(top, item)
		}
	}
	return top
}

// keep returns the items for which a condition holds, in a new slice.
func keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}
