package text

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

type integer interface {
	~int | ~int16 | ~int32 | ~int64
}

// Count is Language.Count in English.
func Count[N integer](n N) string { return English.Count(int64(n)) }

// Plural is Language.Plural in English.
func Plural[N integer](n N, noun string) string { return English.Plural(int64(n), noun) }

// Size is Language.Size in English.
func Size[N integer](bytes N) string { return English.Size(int64(bytes)) }

// Rate is Language.Rate in English.
func Rate(n float64) string { return English.Rate(n) }

// Duration is Language.Duration in English.
func Duration(d time.Duration) string { return English.Duration(d) }

// Offsets is Language.Offsets in English.
func Offsets(first, last int64) string { return English.Offsets(first, last) }

// Count writes n with thousands separators.
func (l Language) Count(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + l.thousandsSeparator() + digits[at:]
	}
	return digits
}

// Plural writes n and its noun: "1 record", "2 batches".
func (l Language) Plural(n int64, noun string) string { return l.Count(n) + " " + l.noun(n, noun) }

// Size writes a number of bytes with its unit.
func (l Language) Size(bytes int64) string {
	size := float64(bytes)
	if size < 1024 {
		return l.Count(bytes) + l.T(" B")
	}
	unit := 0
	for size /= 1024; size >= 1024 && unit < 3; size /= 1024 {
		unit++
	}
	return l.Rate(size) + " " + l.T([...]string{"KiB", "MiB", "GiB", "TiB"}[unit])
}

// Rate writes a measured quantity: one decimal below ten, none above.
func (l Language) Rate(n float64) string {
	if n != 0 && math.Abs(n) < 9.95 {
		return strconv.FormatFloat(n, 'f', 1, 64)
	}
	return l.Count(int64(math.Round(n)))
}

// Duration writes d to about two figures.
func (l Language) Duration(d time.Duration) string {
	millis := float64(d) / float64(time.Millisecond)
	switch {
	case d == 0:
		return l.T("0 ms")
	case d < 10*time.Microsecond:
		return l.T("<0.01 ms")
	case d < time.Millisecond:
		return l.Tf("%.2f ms", millis)
	case d.Round(time.Millisecond) < time.Second:
		return l.Rate(millis) + l.T(" ms")
	case d < 100*time.Second:
		return l.Rate(d.Seconds()) + l.T(" s")
	case d < 100*time.Minute:
		return l.Rate(d.Minutes()) + l.T(" min")
	case d < 48*time.Hour:
		return l.Rate(d.Hours()) + " h"
	default:
		return l.Rate(d.Hours()/24) + " days"
	}
}

// Offsets writes a range of offsets, both ends included.
func (l Language) Offsets(first, last int64) string {
	if first == last {
		return l.Count(first)
	}
	return l.Count(first) + "–" + l.Count(last)
}

// Percent writes a share of one.
func Percent(share float64) string {
	if share > 0 && share < 0.005 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", share*100)
}

// IDs writes broker or partition numbers, each after prefix.
func IDs(prefix string, ids []int32) string {
	words := make([]string, len(ids))
	for i, id := range ids {
		words[i] = prefix + strconv.Itoa(int(id))
	}
	return strings.Join(words, " ")
}

// Dots joins the phrases that are not empty with a middle dot.
func Dots(phrases ...string) string {
	var kept []string
	for _, phrase := range phrases {
		if phrase != "" {
			kept = append(kept, phrase)
		}
	}
	return strings.Join(kept, " · ")
}
