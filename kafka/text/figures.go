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

// Count writes n with thousands separators.
func Count[N integer](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return separated(digits)
}

// Plural writes n and its noun: "1 record", "2 batches".
func Plural[N integer](n N, noun string) string {
	if InRussian() {
		if form, known := russianNoun(int64(n), noun); known {
			return Count(n) + " " + form
		}
	}
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ch"):
		noun += "es"
	case strings.HasSuffix(noun, "ry"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Size writes a number of bytes with its unit.
func Size[N integer](bytes N) string {
	size := float64(bytes)
	if size < 1024 {
		return Count(bytes) + T(" B")
	}
	unit := 0
	for size /= 1024; size >= 1024 && unit < 3; size /= 1024 {
		unit++
	}
	return Rate(size) + " " + T([...]string{"KiB", "MiB", "GiB", "TiB"}[unit])
}

// Rate writes a measured quantity: one decimal below ten, none above.
func Rate(n float64) string {
	if n != 0 && math.Abs(n) < 9.95 {
		return strconv.FormatFloat(n, 'f', 1, 64)
	}
	return Count(int64(math.Round(n)))
}

// Duration writes d to about two figures.
func Duration(d time.Duration) string {
	millis := float64(d) / float64(time.Millisecond)
	switch {
	case d == 0:
		return T("0 ms")
	case d < 10*time.Microsecond:
		return T("<0.01 ms")
	case d < time.Millisecond:
		return Tf("%.2f ms", millis)
	case d.Round(time.Millisecond) < time.Second:
		return Rate(millis) + T(" ms")
	case d < 100*time.Second:
		return Rate(d.Seconds()) + T(" s")
	case d < 100*time.Minute:
		return Rate(d.Minutes()) + T(" min")
	case d < 48*time.Hour:
		return Rate(d.Hours()) + " h"
	default:
		return Rate(d.Hours()/24) + " days"
	}
}

// Percent writes a share of one.
func Percent(share float64) string {
	if share > 0 && share < 0.005 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", share*100)
}

// Offsets writes a range of offsets, both ends included.
func Offsets(first, last int64) string {
	if first == last {
		return Count(first)
	}
	return Count(first) + "–" + Count(last)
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
