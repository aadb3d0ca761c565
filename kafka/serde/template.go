package serde

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/brianvoe/gofakeit/v7"
)

// Template is text with {{placeholders}}, filled anew for each record.
type Template struct{ parts []part }

// Filling is what the placeholders of one record draw on.
type Filling struct {
	counter int64
	fake    *gofakeit.Faker
}

// NewFilling starts before the first record. The same seed gives the same draws; 0 gives new ones each time.
func NewFilling(seed uint64) *Filling { return &Filling{fake: gofakeit.New(seed)} }

// Advance moves on to the next record.
func (f *Filling) Advance() { f.counter++ }

type part func(*Filling) string

// Placeholders says what a template may hold.
const Placeholders = "{{counter}} {{uuid}} {{now}} {{now ms}} {{pick a b c}} {{int 1 100}} {{float 0 1}} {{fake name}}"

var fakes = map[string]func(*gofakeit.Faker) string{
	"name":    (*gofakeit.Faker).Name,
	"email":   (*gofakeit.Faker).Email,
	"phone":   (*gofakeit.Faker).Phone,
	"street":  (*gofakeit.Faker).Street,
	"city":    (*gofakeit.Faker).City,
	"country": (*gofakeit.Faker).Country,
	"company": (*gofakeit.Faker).Company,
	"product": (*gofakeit.Faker).ProductName,
	"word":    (*gofakeit.Faker).Noun,
}

// The body excludes braces so that a placeholder can stand right beside JSON's own.
var placeholder = regexp.MustCompile(`\{\{([^{}]*)\}\}`)

var errUnclosed = errors.New("a placeholder opened with {{ is not closed with }}")

// ParseTemplate checks text and prepares it for filling.
func ParseTemplate(text string) (Template, error) {
	var template Template
	done := 0
	for _, at := range placeholder.FindAllStringSubmatchIndex(text, -1) {
		if strings.Contains(text[done:at[0]], "{{") {
			return Template{}, errUnclosed
		}
		fill, err := parsePlaceholder(strings.Fields(text[at[2]:at[3]]))
		if err != nil {
			return Template{}, fmt.Errorf("%s: %w", text[at[0]:at[1]], err)
		}
		template.parts = append(template.parts, literal(text[done:at[0]]), fill)
		done = at[1]
	}
	if strings.Contains(text[done:], "{{") {
		return Template{}, errUnclosed
	}
	template.parts = append(template.parts, literal(text[done:]))
	return template, nil
}

// Fill gives the text for one record.
func (t Template) Fill(f *Filling) []byte {
	text := []byte{}
	for _, fill := range t.parts {
		text = append(text, fill(f)...)
	}
	return text
}

func literal(text string) part { return func(*Filling) string { return text } }

func parsePlaceholder(words []string) (part, error) {
	switch strings.Join(words, " ") {
	case "counter":
		return func(f *Filling) string { return strconv.FormatInt(f.counter, 10) }, nil
	case "uuid":
		return func(f *Filling) string { return f.fake.UUID() }, nil
	case "now":
		return func(*Filling) string { return time.Now().UTC().Format("2006-01-02T15:04:05.000Z") }, nil
	case "now ms":
		return func(*Filling) string { return strconv.FormatInt(time.Now().UnixMilli(), 10) }, nil
	}
	if len(words) > 1 {
		switch args := words[1:]; words[0] {
		case "pick":
			return func(f *Filling) string { return f.fake.RandomString(args) }, nil
		case "int", "float":
			return parseRange(words[0] == "int", args)
		case "fake":
			fake, ok := fakes[strings.Join(args, " ")]
			if !ok {
				return nil, fmt.Errorf("fake takes one of %s", strings.Join(slices.Sorted(maps.Keys(fakes)), ", "))
			}
			return func(f *Filling) string { return fake(f.fake) }, nil
		}
	}
	return nil, fmt.Errorf("not a placeholder; use %s", Placeholders)
}

func parseRange(whole bool, args []string) (part, error) {
	// Beyond this a float64 no longer holds every whole number.
	const largest = 1e15
	var ends []float64
	for _, arg := range args {
		if n, err := strconv.ParseFloat(arg, 64); err == nil && math.Abs(n) <= largest && (!whole || n == math.Trunc(n)) {
			ends = append(ends, n)
		}
	}
	if len(args) != 2 || len(ends) != 2 || ends[0] > ends[1] {
		return nil, fmt.Errorf("give two numbers within ±%g, the lower first", largest)
	}
	if whole {
		return func(f *Filling) string { return strconv.Itoa(f.fake.IntRange(int(ends[0]), int(ends[1]))) }, nil
	}
	return func(f *Filling) string { return strconv.FormatFloat(f.fake.Float64Range(ends[0], ends[1]), 'f', 4, 64) }, nil
}
